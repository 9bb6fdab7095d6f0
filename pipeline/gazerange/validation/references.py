"""Tables of labels by frame, such as a truth file, and which frames they describe."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.arrays import Floats, Ints
from gazerange.errors import InputError
from gazerange.labels import DISTANCES, Labels
from gazerange.runs.manual import SPREADSHEET_ROUNDING_NS, manual_label, manual_labels
from gazerange.tables import Column, read_headers, read_table
from gazerange.tables.by_frame import FRAME_INDEX, TIMESTAMP, frame_key, measured_metres
from gazerange.times import NO_MATCH, nearest_sample
from gazerange.validation.coding import MISSING, Coding, answer_codes, frame_coding

log = logging.getLogger(__name__)

MISSING_WORDS = {"", "na", "n/a", "#n/a", "nan", "null", ".", "-"}
UNASSIGNED_WORDS = {"unassigned", "unknown"}

FIXATION_ID = Column(["fixation_id", "fixation id"], "integer", required=False)
DISTANCE = Column(["distance_m"], "number", required=False)


@dataclass(frozen=True)
class Reference:
    path: Path
    labels: Labels
    annotators: list[str]
    votes: Ints  # rows x annotators
    measured_m: Floats  # NaN where a row has none
    key: str  # "timestamp" or "frame_index"
    positions: Ints  # each row's value of `key`

    @classmethod
    def read(cls, path: Path, labels: Labels, annotators: Sequence[str] = ()) -> "Reference":
        columns = _label_columns(annotators)
        keys = {"timestamp": TIMESTAMP, "frame_index": FRAME_INDEX}
        table = read_table(path, keys | columns | {"distance_m": DISTANCE})
        key, measured_m = frame_key(path, table), measured_metres(path, table)
        is_measured = ~np.isnan(measured_m)
        if is_measured.any() and not annotators and not _has_any_of(labels, path, table):
            table["label"] = ""
        votes = _votes(path, table, columns, labels)
        used = (votes != MISSING).any(axis=1) | is_measured
        if not used.any():
            raise InputError(f"{path}: no frame has a label.")
        if table[key][used].isna().any():
            raise InputError(f"{path}: a row has a label or a distance but no {key}.")
        names = [column.headers[0] for column in columns.values()]
        return cls(
            path, labels, names, votes[used], measured_m[used], key, table[key][used].to_numpy(np.int64)
        )

    def frames_of_rows(self, frame_times_ns: pd.Series) -> Ints:
        if self.key == "timestamp":
            return nearest_sample(self.positions, frame_times_ns, SPREADSHEET_ROUNDING_NS)
        exists = (self.positions >= 0) & (self.positions < len(frame_times_ns))
        return np.where(exists, self.positions, NO_MATCH)

    def on_frames(self, frames: pd.DataFrame, recording: str) -> tuple[Coding, Floats]:
        """The labels, and each frame's measured distance."""
        frame = self.frames_of_rows(frames["timestamp"])
        if (strays := self.positions[frame == NO_MATCH]).size:
            raise InputError(
                f"{self.path}: '{recording}' has no frame with {self.key} {strays[0]} ({len(strays)} of "
                f"{len(frame)} labelled rows have none). These labels were made for another recording."
            )
        votes = np.full((len(frames), len(self.annotators)), MISSING)
        votes[frame] = self.votes
        if (repeats := self.positions[(votes[frame] != self.votes).any(axis=1)]).size:
            raise InputError(f"{self.path}: {self.key} {repeats[0]} has two rows with different labels.")
        measured_m = np.full(len(frames), np.nan)
        measured_m[frame] = self.measured_m
        if (repeats := self.positions[~np.isclose(measured_m[frame], self.measured_m, equal_nan=True)]).size:
            raise InputError(f"{self.path}: {self.key} {repeats[0]} has two rows with different distances.")
        return frame_coding(self.labels, self.annotators, votes, frames), measured_m


def read_label_file(path: Path, annotators: Sequence[str]) -> tuple[Coding, Ints]:
    """The coding and the automatic codes of a table that holds both, as GazeDepth's do."""
    columns = _label_columns(annotators)
    wanted = {"auto": Column(["auto"], "text"), "frame_index": FRAME_INDEX, "fixation_id": FIXATION_ID}
    table = read_table(path, wanted | columns)
    if "frame_index" in table:
        table = table.sort_values("frame_index", kind="stable")
        if (repeats := table["frame_index"].dropna().loc[lambda index: index.duplicated()]).size:
            raise InputError(
                f"{path}: frame_index {repeats.iloc[0]} has two rows. Give a file per recording."
            )
    auto = _codes(path, "auto", table["auto"], DISTANCES, UNASSIGNED_WORDS)
    names = [column.headers[0] for column in columns.values()]
    coding = frame_coding(DISTANCES, names, _votes(path, table, columns, DISTANCES), table)
    return coding, np.where(auto == MISSING, len(DISTANCES), auto)


def participant_of_file(path: Path) -> str | None:
    """GazeDepth's files are named like P7_indoor_labels.csv."""
    found = re.search(r"(?<![a-z0-9])p\d+(?![a-z0-9])", path.stem, re.IGNORECASE)
    return found[0].upper() if found else None


def _has_any_of(labels: Labels, path: Path, table: pd.DataFrame) -> bool:
    """Measured distances serve any scene, also where the labels beside them were made for another."""
    cells = table["label"].unique() if "label" in table else []
    answers = {manual_label(cell, labels) for cell in cells if cell}
    if None in answers and answers.isdisjoint(labels):
        log.warning("%s: its labels are not the scene's, so only its distances are scored.", path)
        return False
    return bool(answers)


def _label_columns(annotators: Sequence[str]) -> dict[str, Column]:
    if not annotators:
        return {"label": Column(["label", "truth", "manual"], "text", required=False)}
    return {f"label by {name}": Column([name], "text") for name in annotators}


def _votes(path: Path, table: pd.DataFrame, columns: dict[str, Column], labels: Labels) -> Ints:
    if not all(key in table for key in columns):
        raise InputError(
            f"{path}: no column 'label'. Name each column of manual labels with --annotator. "
            f"The columns are {', '.join(read_headers(path))}."
        )
    return np.column_stack(
        [_codes(path, column.headers[0], table[key], labels) for key, column in columns.items()]
    )


def _codes(
    path: Path, header: str, cells: pd.Series, labels: Labels, also_missing: set[str] | None = None
) -> Ints:
    rows, distinct = pd.factorize(cells)
    codes = []
    for cell in distinct:
        label = manual_label(cell, labels)  # first, as a scene may have a label such as `null`
        if label is None and cell.lower() not in MISSING_WORDS | (also_missing or set()):
            known = ", ".join(manual_labels(labels))
            raise InputError(f"{path}: {cell!r} in column '{header}' is none of {known}.")
        codes.append(answer_codes(labels)[label or "skip"])
    return np.array(codes, dtype=np.int64)[rows]
