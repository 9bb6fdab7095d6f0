"""Reading a user's table of conditions."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gazerange.errors import InputError, suggestion
from gazerange.rules.events import comparable_name
from gazerange.runs.run import Run
from gazerange.summaries.results import ALL
from gazerange.summaries.settings import ConditionRow
from gazerange.tables import Column, line_number, read_headers, read_table

MAX_ROWS = 100_000
COLUMNS = {
    "condition": Column(["condition"], "text"),
    "recording": Column(["recording"], "text", required=False),
    "participant": Column(["participant"], "text", required=False),
    "start": Column(["start", "start_event"], "text", required=False),
    "end": Column(["end", "end_event", "stop"], "text", required=False),
    "start_s": Column(["start_s", "start_seconds"], "number", required=False),
    "end_s": Column(["end_s", "end_seconds", "stop_s"], "number", required=False),
}


def read_conditions(path: Path, run: Run) -> list[ConditionRow]:
    table = read_table(path, COLUMNS)
    if not 0 < len(table) <= MAX_ROWS:
        raise InputError(f"{path}: has {len(table):,} rows. Give from 1 to {MAX_ROWS:,}.")
    entries = run.manifest.recordings
    known = {"recording": set(entries), "participant": {entry.participant for entry in entries.values()}}
    all_read = len(read_headers(path)) <= len(table.columns)
    rows = []
    for number, cells in enumerate(table.to_dict("records")):
        try:
            rows.append(_row(cells, known, all_read))
        except InputError as error:
            raise InputError(f"{path}, line {line_number(path, number, COLUMNS)}: {error}") from None
    return rows


def _row(cells: Mapping[Hashable, Any], known: Mapping[str, set[str]], all_read: bool) -> ConditionRow:
    if comparable_name(cells["condition"]) in ("", ALL):
        raise InputError(f"a condition needs a name, and not '{ALL}', which is the whole task.")
    whose: dict[str, Any] = {
        kind: _as_in_run(kind, cells.get(kind, ""), names) for kind, names in known.items()
    }
    events = cells.get("start", ""), cells.get("end", "")
    times_s = cells.get("start_s", np.nan), cells.get("end_s", np.nan)
    if all(events) and np.isnan(times_s).all():
        return ConditionRow(condition=cells["condition"], events=events, **whose)
    # A column that was not read may hold the times under another name.
    if whose["recording"] and all_read and not any(events) and np.isnan(times_s).all():
        return ConditionRow(condition=cells["condition"], **whose)
    if any(events) or not np.isfinite(times_s).all():
        raise InputError(
            "give either two events as `start` and `end`, or two times as `start_s` and `end_s`."
        )
    if not 0 <= times_s[0] < times_s[1] < 10**9:
        raise InputError("`start_s` and `end_s` are seconds from the first frame, and the end comes later.")
    return ConditionRow(condition=cells["condition"], times_s=times_s, **whose)


def _as_in_run(kind: str, name: str, known: set[str]) -> str:
    if not name or name in known:
        return name
    alike = [other for other in known if comparable_name(other) == comparable_name(name)]
    if len(alike) != 1:
        raise InputError(f"the run has no {kind} '{name}'. {suggestion(name, sorted(known))}")
    return alike[0]
