"""Who and what a recording is of, from its folder's name or from the user's table."""

import logging
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from gazerange.errors import InputError, suggestion
from gazerange.recordings.names import comparable
from gazerange.recordings.recording import Recording
from gazerange.tables import Column, read_headers, read_table
from gazerange.tables.columns import header_key

# {task}_{participant}_{date}_{start time}_{id}
GAZEDEPTH_NAME = re.compile(
    r"(?P<task>.+?)_(?P<participant>P\d+)_(?P<date>\d{4}[-_.]?\d\d[-_.]?\d\d|[^_]+)(_.*)?", re.IGNORECASE
)
TEXT_HEADERS = {
    "participant": ["participant", "participant id"],
    "session": ["session", "session id"],
    "task": ["task"],
    "gaze_in": ["gaze_in"],
}
OFFSET_HEADERS = ("gaze_offset_{}", "offset {}", "{} offset", "gaze {} offset")
COLUMNS = {
    "recording": Column(["recording"], "text"),
    **{name: Column(headers, "text", required=False) for name, headers in TEXT_HEADERS.items()},
    **{
        f"gaze_offset_{axis}": Column(
            [header.format(axis) + unit for header in OFFSET_HEADERS for unit in ("", " [px]")],
            "number",
            False,
        )
        for axis in "xy"
    },
}
TARGET_HEADERS = ("event", "target_x", "target_y", "target_x_px", "target_y_px")  # for `check --targets`
# How an unknown header looks if it is meant as that column. Any but a note could be the participant.
MEANT_AS = {
    "gaze_offset_x": r"offset|shift|horizontal|vertical|(^|[\W_])d?[xy]($|[\W_])",
    "session": r"^sess|visit",
    "task": r"^task",
    "participant": r"^(?!note|comment|remark)",
}

log = logging.getLogger(__name__)


class Identity(NamedTuple):
    participant: str
    session: str  # "" where unknown
    task: str


@dataclass(frozen=True)
class RecordingRow:
    """What the user says of one recording. An empty value leaves it to the recording."""

    participant: str = ""
    session: str = ""
    task: str = ""
    gaze_offset_px: tuple[float, float] = (0.0, 0.0)  # right, down
    gaze_in: str = ""  # "stored" or "displayed", for a video with a rotation tag


def identify(
    recording: Recording, table: Mapping[str, RecordingRow] | None = None, name: str | None = None
) -> Identity:
    """`name` is the one from `find_recordings`, which differs from the folder's where two are alike."""
    name = name or recording.path.name
    if named := GAZEDEPTH_NAME.fullmatch(recording.path.name):
        own = Identity(named["participant"].upper(), named["date"], named["task"])
    else:
        own = Identity(recording.wearer or name, "", "")
    row = (table or {}).get(name, RecordingRow())
    return Identity(row.participant or own.participant, row.session or own.session, row.task or own.task)


def read_recording_table(
    path: str | Path, names: Iterable[str] | None = None, known: Mapping[str, RecordingRow] | None = None
) -> dict[str, RecordingRow]:
    """The user's table, by recording. Giving the recordings' `names` catches mistyped ones.

    What an empty cell or an absent column leaves unsaid stays as it is in `known`.
    """
    path = Path(path)
    cells = read_table(path, COLUMNS)
    _check_headers(path, set(cells.columns))
    for column in TEXT_HEADERS.keys() & set(cells.columns):
        cells[column] = with_one_spelling(cells[column])
    table = {}
    for name, row in by_recording(path, cells, names).items():
        before = (known or {}).get(name, RecordingRow())
        offsets = (row.get(f"gaze_offset_{axis}", math.nan) for axis in "xy")
        right, down = (
            old if math.isnan(px) else px for px, old in zip(offsets, before.gaze_offset_px, strict=True)
        )
        texts = {column: row.get(column) or getattr(before, column) for column in TEXT_HEADERS}
        texts["gaze_in"] = texts["gaze_in"].lower()
        table[name] = replace(before, **texts, gaze_offset_px=(right, down))
    return table


def with_one_spelling(names: Iterable[str]) -> list[str]:
    """`P01` and `p01` are one person, under whichever spelling comes first."""
    first: dict[str, str] = {}
    return [first.setdefault(comparable(name), name) for name in names]


def _check_headers(path: Path, present: set[str]) -> None:
    headers, choices = read_headers(path), ", ".join(list(COLUMNS)[1:])
    if len(present) == 1:
        raise InputError(
            f"{path}: none of its columns ({', '.join(headers)}) says anything about a recording. "
            f"Known: {choices}."
        )
    known = set(map(header_key, TARGET_HEADERS))
    for name, column in COLUMNS.items():
        keys = set(map(header_key, column.headers))
        if len(alike := [header for header in headers if header_key(header) in keys]) > 1:
            raise InputError(f"{path}: both '{alike[0]}' and '{alike[1]}' give the {name}. Remove one.")
        known |= keys
    unknown = [header for header in headers if header_key(header) not in known]
    for header in unknown:
        meant = next(
            (name for name, look in MEANT_AS.items() if re.search(look, header, re.IGNORECASE)), None
        )
        if meant and meant not in present:
            raise InputError(
                f"{path}: the column '{header}' is unknown. Remove it, or name it one of {choices}."
            )
    if ("gaze_offset_x" in present) != ("gaze_offset_y" in present):
        raise InputError(f"{path}: a gaze offset needs two columns, gaze_offset_x and gaze_offset_y.")
    if unknown:
        log.warning("%s: these columns are not used: %s.", path, ", ".join(unknown))


def by_recording(path: Path, cells: pd.DataFrame, names: Iterable[str] | None) -> dict[str, dict[Any, Any]]:
    """The rows of a user's table under the names of the recordings in its `recording` column."""
    if (cells["recording"] == "").any():
        raise InputError(f"{path}: a row names no recording.")
    known = {comparable(name): name for name in (cells["recording"] if names is None else names)}
    rows, strangers = {}, []
    for row in cells.to_dict("records"):
        if not (name := known.get(comparable(row["recording"]))):
            strangers.append(row["recording"])
        elif name in rows:
            raise InputError(f"{path}: recording '{name}' has two rows.")
        else:
            rows[name] = row
    # A whole study's table may serve for a part of it, unless a spare row could be a mistyped name.
    if strangers and (rowless := [name for name in known.values() if name not in rows]):
        raise InputError(
            f"{path}: there is no recording '{strangers[0]}'. {suggestion(strangers[0], rowless)}"
        )
    return rows
