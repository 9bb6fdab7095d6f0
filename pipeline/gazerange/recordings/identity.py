"""Who and what a recording is of, from its folder's name or from the user's table."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from gazerange.errors import InputError, suggestion
from gazerange.recordings.names import comparable
from gazerange.recordings.recording import Recording
from gazerange.tables import Column, read_headers, read_table

# {task}_{participant}_{date}_{start time}_{id}
GAZEDEPTH_NAME = re.compile(
    r"(?P<task>.+?)_(?P<participant>P\d+)_(?P<date>\d{4}[-_.]?\d\d[-_.]?\d\d|[^_]+)(_.*)?", re.IGNORECASE
)
COLUMNS = {
    "recording": Column(["recording"], "text"),
    **{name: Column([name], "text", required=False) for name in ("participant", "session", "task")},
    **{
        f"gaze_offset_{axis}": Column(
            [f"{gaze}offset {axis}{unit}" for gaze in ("gaze ", "") for unit in ("", " [px]")],
            "number",
            False,
        )
        for axis in "xy"
    },
}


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


def read_recording_table(path: str | Path, names: Iterable[str] | None = None) -> dict[str, RecordingRow]:
    """The user's table, by recording. Giving the recordings' `names` catches mistyped ones."""
    path = Path(path)
    cells = read_table(path, COLUMNS)
    if len(cells.columns) == 1:
        raise InputError(
            f"{path}: none of its columns ({', '.join(read_headers(path))}) says anything about a recording. "
            f"Known: {', '.join(list(COLUMNS)[1:])}."
        )
    if ("gaze_offset_x" in cells) != ("gaze_offset_y" in cells):
        raise InputError(f"{path}: a gaze offset needs two columns, gaze_offset_x and gaze_offset_y.")
    table = {}
    for name, row in by_recording(path, cells, names).items():
        right, down = (0.0 if math.isnan(px := row.get(f"gaze_offset_{axis}", 0.0)) else px for axis in "xy")
        texts = {key: row.get(key, "") for key in ("participant", "session", "task")}
        table[name] = RecordingRow(**texts, gaze_offset_px=(right, down))
    return table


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
