"""Everything that is worked out from one participant's recordings in one setting.

Only small tables leave here, so that memory does not grow with the number of participants.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from gazerange.analysis.dwells import count_transitions, find_dwells, time_at_distance, timed_frames
from gazerange.analysis.results import LabelColumn
from gazerange.analysis.samples import describe_features, labelled_samples, z_scores
from gazerange.analysis.settings import Source
from gazerange.analysis.vergence import find_thresholds, time_transitions
from gazerange.analysis.windows import cut_windows
from gazerange.errors import InputError, explain
from gazerange.labels import are_distances
from gazerange.runs.label_sets import labels_of


@dataclass
class Findings:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    without_eye_states: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def study_participant(column: LabelColumn, windows_s: tuple[float, ...], sources: list[Source]) -> Findings:
    found = Findings()
    labels = labels_of(sources[0].run)
    frames = [_frames(source, column) for source in sources]
    timed = [timed_frames(table) for table in frames]
    _refuse_double_counting(sources, timed)
    dwells, samples, settling = [], [], []
    for number, (source, table) in enumerate(zip(sources, frames, strict=True)):
        origin = {"run": str(source.run.folder), "recording": source.name}
        dwells.append(find_dwells(timed[number]).assign(**origin))
        try:
            eyes = labelled_samples(source.run.open_recording(source.name), table, labels)
        except (InputError, OSError) as error:
            found.errors.append(f"{source.name}: {explain(error)}")
            continue
        if eyes is None:
            found.without_eye_states.append(source.name)
            continue
        fixations = source.run.fixation_labels(source.name)
        settling.append(time_transitions(eyes, dwells[-1], fixations).assign(**origin))
        samples.append(eyes.assign(recording=number, session=source.session))

    every_frame, every_dwell = pd.concat(timed), pd.concat(dwells)
    found.tables = {
        "dwells": every_dwell,
        "time_at_distance": time_at_distance(every_frame, every_dwell, labels),
        "transitions": count_transitions(every_frame, every_dwell, labels),
    }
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


def _frames(source: Source, column: LabelColumn) -> pd.DataFrame:
    return source.run.frame_labels(source.name, "timestamp", column, "reason").rename(
        columns={column: "label"}
    )


def _refuse_double_counting(sources: list[Source], timed: list[pd.DataFrame]) -> None:
    labelled = [table["timestamp"] for table in timed]
    for (a, a_times), (b, b_times) in combinations(zip(sources, labelled, strict=True), 2):
        path = a.run.entry(a.name).path
        # Intervals that meet at one event share a frame.
        if path == b.run.entry(b.name).path and np.isin(a_times, b_times).sum() > 1:
            raise InputError(
                f"{path} is labelled in both {a.run.folder} and {b.run.folder}, and would count twice. "
                "Analyse one of these runs at a time."
            )
