"""Everything that is worked out from one participant's recordings in one setting.

Only small tables leave here, so that memory does not grow with the number of participants.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from gazerange.analysis.dwells import dwell_table, time_tables
from gazerange.analysis.samples import describe_features, labelled_samples, z_scores
from gazerange.analysis.settings import RunRecording
from gazerange.analysis.vergence import find_thresholds, time_transitions
from gazerange.analysis.windows import cut_windows
from gazerange.errors import InputError, explain
from gazerange.labels import are_distances
from gazerange.runs.label_sets import labels_of
from gazerange.summaries.dwells import NOTHING, TimedFrames, find_dwells, timed_frames
from gazerange.summaries.settings import LabelColumn, saved_settings


@dataclass
class ParticipantTables:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    without_eye_states: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def study_participant(
    column: LabelColumn, windows_s: tuple[float, ...], recordings: list[RunRecording]
) -> ParticipantTables:
    found = ParticipantTables()
    labels = labels_of(recordings[0].run)
    frames = [_frames(recording, column) for recording in recordings]
    timed = [timed_frames(table, "label", labels) for table in frames]
    _refuse_double_counting(recordings, timed)
    dwells, dwell_tables, samples, settling = [], [], [], []
    for number, (recording, table) in enumerate(zip(recordings, frames, strict=True)):
        origin = {"run": str(recording.run.folder), "recording": recording.name}
        rules = saved_settings(recording.run.folder)
        dwells.append(find_dwells(timed[number], rules.min_dwell_s, rules.max_break_s))
        dwell_tables.append(dwell_table(dwells[-1], labels).assign(**origin))
        try:
            eyes = labelled_samples(recording.run.open_recording(recording.name), table, labels)
        except (InputError, OSError) as error:
            found.errors.append(f"{recording.name}: {explain(error)}")
            continue
        if eyes is None:
            found.without_eye_states.append(recording.name)
            continue
        fixations = recording.run.fixation_labels(recording.name)
        settling.append(time_transitions(eyes, dwell_tables[-1], fixations).assign(**origin))
        samples.append(eyes.assign(recording=number, session=recording.session))

    found.tables = {"dwells": stack(dwell_tables), **time_tables(timed, dwells, labels)}
    if samples:
        raw = pd.concat(samples, ignore_index=True)
        scores = z_scores(raw)
        found.tables |= {
            "features": describe_features(raw, scores, labels),
            "settling": stack(settling),
            "windows": cut_windows(scores, windows_s),
        }
        if are_distances(labels):
            found.tables["thresholds"] = find_thresholds(raw)
    return found


def stack(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Empty tables are skipped: their columns would turn exact times into floats."""
    return pd.concat([table for table in tables if len(table)] or [pd.DataFrame()], ignore_index=True)


def _frames(recording: RunRecording, column: LabelColumn) -> pd.DataFrame:
    return recording.run.frame_labels(recording.name, "timestamp", column, "reason").rename(
        columns={column: "label"}
    )


def _refuse_double_counting(recordings: list[RunRecording], timed: list[TimedFrames]) -> None:
    labelled = [frames.start_ns[frames.category != NOTHING] for frames in timed]
    for (a, a_times), (b, b_times) in combinations(zip(recordings, labelled, strict=True), 2):
        path = a.run.entry(a.name).path
        # Intervals that meet at one event share a frame.
        if path == b.run.entry(b.name).path and np.isin(a_times, b_times).sum() > 1:
            raise InputError(
                f"{path} is labelled in both {a.run.folder} and {b.run.folder}, and would count twice. "
                "Analyse one of these runs at a time."
            )
