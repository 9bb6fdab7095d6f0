"""A file of manual labels or corrections with the time of each row, so that the later decision can win."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from gazerange.labels import Labels
from gazerange.runs.manual import CHOICE_COLUMNS, read_fixation_choices, write_fixation_choices
from gazerange.tables import Column, read_table
from gazerange.times import NS_PER_MS

TIME_HEADER, OBJECT_HEADER = "decided_at", "corrected_object"
COLUMNS = CHOICE_COLUMNS | {
    name: Column([name], "text", required=False) for name in (TIME_HEADER, OBJECT_HEADER)
}
EPOCH = pd.Timestamp(0, tz="UTC")
LAST_TIME_MS = 7_258_118_400_000  # the year 2200


class Decision(NamedTuple):
    label: str  # empty once it is undone
    object: str  # in corrections: an object's name, "none", or empty where the reviewer did not say
    time_ms: int  # since 1970


def saved_at_ms(path: Path) -> int:
    """Stands in for the time of a decision that has none, which can be no later than this."""
    return path.stat().st_mtime_ns // NS_PER_MS


def read_decisions(path: Path, fixations: pd.DataFrame, labels: Labels) -> dict[int, Decision]:
    """By fixation id. A file that does not exist has none."""
    if not path.exists():
        return {}
    undated_ms = saved_at_ms(path)
    label_of = read_fixation_choices(path, fixations, labels)
    table = read_table(path, COLUMNS).reindex(columns=["fixation_id", TIME_HEADER, OBJECT_HEADER])
    table = table[table["fixation_id"].isin(fixations["fixation_id"])]
    times = pd.to_datetime(table[TIME_HEADER], errors="coerce", utc=True, format="ISO8601")
    times_ms = (times - EPOCH) // pd.Timedelta(milliseconds=1)
    times_ms = times_ms.where(times_ms.between(0, LAST_TIME_MS - 1))  # a mistyped time counts as none
    decisions = {}
    for key, name, time_ms in zip(table["fixation_id"], table[OBJECT_HEADER], times_ms, strict=True):
        if key in label_of or pd.notna(time_ms):
            decisions[int(key)] = Decision(
                label=label_of.get(key, ""),
                object="" if pd.isna(name) else name,
                time_ms=undated_ms if pd.isna(time_ms) else int(time_ms),
            )
    return decisions


def write_decisions(
    path: Path, decisions: Mapping[int, Decision], fixations: pd.DataFrame, with_objects: bool
) -> None:
    times = pd.to_datetime([one.time_ms for one in decisions.values()], unit="ms")
    # With its T and Z, a spreadsheet leaves the time as text.
    further = {TIME_HEADER: [f"{time.isoformat(timespec='milliseconds')}Z" for time in times]}
    if with_objects:
        further[OBJECT_HEADER] = [one.object for one in decisions.values()]
    write_fixation_choices(path, {key: one.label for key, one in decisions.items()}, fixations, further)
