"""Everything that is worked out from one recording. Only small results leave here."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gazerange.arrays import Floats
from gazerange.runs.corrections import corrections_path, with_final
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.summaries.blind_sample import BlindCodes, CodedTime
from gazerange.summaries.conditions import Conditions, Trial
from gazerange.summaries.dwells import (
    NOTHING,
    TimedFrames,
    categories_of,
    find_dwells,
    in_task,
    time_figures,
    timed_frames,
)
from gazerange.summaries.results import ALL, UNASSIGNED
from gazerange.summaries.settings import LabelColumn, Settings
from gazerange.summaries.timelines import Timeline, sampled_categories
from gazerange.times import NS_PER_S
from gazerange.validation.coding import MISSING

COLUMNS = ("timestamp", "auto", "final", "reason", "object", "distance_m", "fixation_id")
S_PER_HOUR = 3600


class ConditionTime(NamedTuple):
    trials: int
    seconds: Floats  # by label, with unassigned last
    coded: CodedTime


@dataclass
class RecordingSummary:
    name: str
    participant: str
    rows: dict[str, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))  # by table
    conditions: dict[str, ConditionTime] = field(default_factory=dict)
    fixations: int = 0  # that could have been drawn for the blind sample
    codes: int = 0
    timeline: Timeline | None = None  # None without frames


def summarise_recording(
    run: Run, name: str, settings: Settings, conditions: Conditions, codes: BlindCodes
) -> RecordingSummary:
    summary = RecordingSummary(name, run.entry(name).participant or name)
    frames, labels = run.frame_labels(name, *COLUMNS), labels_of(run)
    if frames.empty:
        return summary
    labelled = timed_frames(frames, settings.labels, labels)
    frames_ns, frames = frames["timestamp"].to_numpy(), frames[in_task(frames)]
    first_ns, last_ns = frames_ns[[0, -1]].tolist()
    edges_ns = (labelled.start_ns[0], labelled.end_ns[-1]) if len(frames) else (first_ns, first_ns)
    marked = conditions.trials(name, frames_ns)
    trials = {
        trial: slice(*np.searchsorted(labelled.start_ns, [trial.start_ns, trial.end_ns]))
        for trial in (Trial(ALL, 1, *edges_ns), *marked)
    }
    _add_trial_rows(summary, run, frames, labelled, trials, settings)
    for row, trial in zip(summary.rows["trials"], trials, strict=True):
        row["start_s"], row["end_s"] = _from(first_ns, trial.start_ns, trial.end_ns)

    # A review is neither blind nor random, so the correction starts from the automatic labels.
    automatic = labelled._replace(category=categories_of(frames["auto"], labels))
    sample = codes.of_recording(name, frames["fixation_id"])
    summary.fixations, summary.codes = len(sample.answers), int((sample.answers != MISSING).sum())
    by_condition = defaultdict(list)
    for trial, rows in trials.items():
        by_condition[trial.condition].append(rows)
    for condition, parts in by_condition.items():
        rows = np.r_[*parts]
        seconds = labelled.taken(rows).seconds_by_category(len(labels))
        coded = sample.within(automatic, rows, len(labels))
        summary.conditions[condition] = ConditionTime(len(parts), seconds, coded)

    [length_s] = _from(first_ns, max(last_ns, edges_ns[1]))
    summary.timeline = Timeline(
        seconds=length_s,
        categories=sampled_categories(labelled, first_ns, length_s),
        trials=[(row["condition"], row["start_s"], row["end_s"]) for row in summary.rows["trials"][1:]],
        events_s=[time_s for times in conditions.events[name].values() for time_s in _from(first_ns, *times)],
    )
    return summary


def _add_trial_rows(
    summary: RecordingSummary,
    run: Run,
    frames: pd.DataFrame,
    labelled: TimedFrames,
    trials: dict[Trial, slice],
    settings: Settings,
) -> None:
    """`frames` are the table's rows in the task."""
    objects = _objects(run, summary.name, frames, settings.labels)
    # Where a reviewer changed the label or the object, the labeller's distance was wrong too.
    stands = ((frames[settings.labels] == frames["auto"]) & (objects == frames["object"])).to_numpy()
    distances_m = frames["distance_m"].to_numpy()
    distances_m = np.where(stands & (distances_m > 0), distances_m, np.nan)
    has_metres = np.isfinite(distances_m).any()
    kinds = {"label": (labels_of(run), labelled)}
    scene = run.manifest.scene
    # Under `zones`, a frame's object is the anchor of a line, and not what was looked at.
    if scene.objects and scene.rule == "objects":
        categories = categories_of(objects, list(scene.objects))
        kinds["object"] = tuple(scene.objects), labelled._replace(category=categories)

    for trial, rows in trials.items():
        key: dict[str, Any] = {"participant": summary.participant, "recording": summary.name}
        key |= {"condition": trial.condition, "trial": trial.number}
        for kind, (names, timed) in kinds.items():
            own = timed.taken(rows)
            dwells = find_dwells(own, settings.min_dwell_s, settings.max_break_s)
            figures = time_figures(own.seconds_by_category(len(names)), dwells)
            for name, row in zip((*names, UNASSIGNED), figures, strict=True):
                summary.rows[f"{kind}s"].append(key | {kind: name} | row)
        key["of_seconds"] = summary.rows["labels"][-1]["of_seconds"]
        summary.rows["trials"].append(key)
        if has_metres:
            summary.rows["distances"].append(
                key | _near_work(labelled.taken(rows), distances_m[rows], settings)
            )


def _objects(run: Run, name: str, frames: pd.DataFrame, column: LabelColumn) -> pd.Series:
    """With a reviewer's corrections, if the labels have them."""
    if column == "auto" or not corrections_path(run.folder, name).exists():
        return frames["object"]
    return with_final(run.folder, name, frames, run.fixation_labels(name), labels_of(run))[0]["final_object"]


def _near_work(frames: TimedFrames, distances_m: Floats, settings: Settings) -> dict[str, float]:
    known = ~np.isnan(distances_m)
    seconds = frames.seconds[known]
    dioptre_seconds = (seconds / distances_m[known]).sum()
    is_near = distances_m < settings.near_work_m
    near = frames._replace(category=np.where(is_near, 0, NOTHING))
    episodes_s = find_dwells(near, settings.min_episode_s, settings.max_episode_break_s).seconds
    row = {
        "seconds": seconds.sum(),
        "near_work_s": frames.seconds[is_near].sum(),
        "episodes": len(episodes_s),
    }
    if seconds.any():
        row.update(mean_dioptres=dioptre_seconds / seconds.sum(), dioptre_hours=dioptre_seconds / S_PER_HOUR)
    if len(episodes_s):
        row.update(mean_episode_s=episodes_s.mean(), longest_episode_s=episodes_s.max())
    return row


def _from(first_ns: int, *times_ns: int) -> list[float]:
    return [(time_ns - first_ns) / NS_PER_S for time_ns in times_ns]
