"""References that give labels by time in the video, as ELAN and BORIS do, turned into labels by frame."""

import logging
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from gazerange.arrays import Ints
from gazerange.display import counted
from gazerange.errors import InputError, suggestion
from gazerange.exchange.boris import read_project
from gazerange.exchange.elan import read_elan
from gazerange.exchange.intervals import CodedInterval
from gazerange.exchange.playback import Playback
from gazerange.exchange.start_stop import BEHAVIOUR, is_start_stop_table, read_start_stop_table
from gazerange.labels import Labels
from gazerange.recordings.names import comparable
from gazerange.runs.label_sets import labels_of
from gazerange.runs.manual import manual_label, manual_labels
from gazerange.runs.run import Run
from gazerange.tables import has_column
from gazerange.tables.by_frame import FRAME_INDEX, TIMESTAMP
from gazerange.validation.coding import MISSING, answer_codes
from gazerange.validation.references import Reference

log = logging.getLogger(__name__)

PROJECT_SUFFIXES = (".eaf", ".boris")
MAX_PROJECT_MB = 200  # such a file is read whole
OVERHANG_S = 1  # sound may run on after the last frame
NO_SUBJECT = ("", "No focal subject")


def holds_intervals(path: Path) -> bool:
    if path.suffix.lower() in PROJECT_SUFFIXES:
        return True
    return is_start_stop_table(path) and not has_column(path, [*TIMESTAMP.headers, *FRAME_INDEX.headers])


def read_intervals(path: Path, labels: Labels, annotators: Sequence[str]) -> pd.DataFrame:
    """The fields of CodedInterval, and each label's `code`, for the chosen annotators."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if suffix in PROJECT_SUFFIXES and path.stat().st_size > MAX_PROJECT_MB * 2**20:
        raise InputError(f"{path}: is larger than {MAX_PROJECT_MB} MB, which is the limit.")
    if suffix == ".eaf":
        found, is_ethogram = read_elan(path, annotators), False
    elif suffix == ".boris":
        found, is_ethogram = read_project(path), True
    else:
        found, is_ethogram = read_start_stop_table(path, annotators), has_column(path, BEHAVIOUR)
    table = pd.DataFrame(found, columns=CodedInterval._fields)
    table["annotator"] = table["annotator"].replace(NO_SUBJECT, "label")
    if annotators and suffix != ".eaf":
        table = _chosen(path, table, annotators)
    table = _with_codes(path, table, labels, is_ethogram)
    if is_ethogram and not annotators and table["annotator"].nunique() > 1:
        subjects = ", ".join(table["annotator"].unique())
        raise InputError(f"{path}: name the subject who wore the tracker with --annotator: {subjects}.")
    for row in table[~(table["start_s"] <= table["stop_s"])].head(1).itertuples():
        raise InputError(f"{path}: '{row.label}' starts at {row.start_s:g} s and has no stop after that.")
    return table


def recordings_coded(table: pd.DataFrame, run: Run) -> dict[str, str]:
    """By observation: the recording that it is named after, or whose video it has, if there is one."""
    found = {}
    for observation, media in table.groupby("observation")["media"].first().items():
        video = PureWindowsPath(media)  # which takes either kind of slash
        named = [name for name in run.recordings if comparable(name) == comparable(str(observation))]
        linked = [
            name
            for name, entry in run.recordings.items()
            if any((entry.path / file).parts[-2:] == video.parts[-2:] for file in entry.sha256)
        ]
        if len(candidates := named or linked) == 1:
            found[str(observation)] = candidates[0]
    return found


def interval_reference(path: Path, table: pd.DataFrame, run: Run, name: str) -> Reference:
    """Several observations of one recording count as several annotators."""
    playback, labels = Playback.of(run, name), labels_of(run)
    length_s = max(playback.stops_ms[-1] / 1000, sum(playback.lengths_s.values()))
    if (last_s := table["stop_s"].max()) > length_s + OVERHANG_S:
        raise InputError(
            f"{path}: its labels run to {last_s:g} s, but '{name}' lasts {length_s:g} s. They were made for "
            "another recording, or their times are not seconds from the start of the video."
        )
    whose = table["annotator"]
    if table["observation"].nunique() > 1:
        whose = table["observation"] + (" " + whose if whose.nunique() > 1 else "")
    by_annotator = {
        str(annotator): _frame_codes(path, own, playback.starts_ms, len(labels))
        for annotator, own in table.groupby(whose, sort=False)
    }
    votes = np.column_stack(list(by_annotator.values()))
    frames = np.flatnonzero((votes != MISSING).any(axis=1))
    if not len(frames):
        raise InputError(f"{path}: no frame of '{name}' has a label.")
    unmeasured = np.full(len(frames), np.nan)
    return Reference(path, labels, list(by_annotator), votes[frames], unmeasured, "frame_index", frames)


def _chosen(path: Path, table: pd.DataFrame, annotators: Sequence[str]) -> pd.DataFrame:
    known = [name for name in dict.fromkeys([*table["annotator"], *table["observation"]]) if name]
    for name in annotators:
        if name not in known:
            raise InputError(f"{path}: no labels by '{name}'. {suggestion(name, known)}")
    return table[table["annotator"].isin(annotators) | table["observation"].isin(annotators)]


def _with_codes(path: Path, table: pd.DataFrame, labels: Labels, is_ethogram: bool) -> pd.DataFrame:
    """An ethogram holds all that a lab codes, so there other behaviours are no mistake."""
    answers = {word: manual_label(word, labels) for word in table["label"].unique()}
    if not answers:
        raise InputError(f"{path}: no interval has a label.")
    if others := [word for word, answer in answers.items() if answer is None]:
        if not is_ethogram or len(others) == len(answers):
            raise InputError(f"{path}: {others[0]!r} is none of {', '.join(manual_labels(labels))}.")
        log.warning("%s: left out behaviours that are not the scene's labels: %s.", path, ", ".join(others))
    codes = {word: answer_codes(labels)[answer] for word, answer in answers.items() if answer}
    return table[table["label"].isin(codes)].assign(code=lambda rows: rows["label"].map(codes))


def _frame_codes(path: Path, table: pd.DataFrame, starts_ms: Ints, none: int) -> Ints:
    """A frame has the label of the interval that it starts in. An interval excludes its stop."""
    times_ms = (table[["start_s", "stop_s"]].to_numpy() * 1000).round(3)
    first, stop = np.searchsorted(starts_ms, times_ms).T
    # A column for each label, for `none`, and last for `skip`, whose code is -1.
    changes = np.zeros((len(starts_ms) + 1, none + 2), np.int64)
    np.add.at(changes, (first, table["code"].to_numpy()), 1)
    np.add.at(changes, (stop, table["code"].to_numpy()), -1)
    covered = changes.cumsum(axis=0)[:-1] > 0
    is_skipped, covered = covered[:, -1], covered[:, :-1]
    if (doubled := covered.sum(axis=1) > 1).any():
        frames, first_s = counted(int(doubled.sum()), "frame"), starts_ms[doubled][0] / 1000
        log.warning("%s: left out %s with two labels at once, the first at %g s.", path, frames, first_s)
    return np.where((covered.sum(axis=1) == 1) & ~is_skipped, covered.argmax(axis=1), MISSING)
