"""Tables of intervals: BORIS's exports, or any with a start, a stop and a label."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from gazerange.errors import InputError
from gazerange.exchange.intervals import CodedInterval
from gazerange.tables import Column, has_column, read_headers, read_table

UNITS = ("", " (s)", " (seconds)", " time", " time (s)", " time - ss.msec")
START = [word + unit for unit in UNITS for word in ("start", "begin", "onset")]
STOP = [word + unit for unit in UNITS for word in ("stop", "end", "offset")]
BEHAVIOUR = ["behavior", "behaviour"]
EDGE = ["behavior type", "status"]
ANNOTATOR = ["annotator", "coder", "rater", "subject"]
CONTEXT = {
    "annotator": Column(ANNOTATOR, "text", required=False),
    "observation": Column(["observation id", "recording"], "text", required=False),
    "media": Column(["media file name", "media file path", "media file"], "text", required=False),
    "offset_s": Column(["time offset (s)"], "number", required=False),
}


def is_start_stop_table(path: Path) -> bool:
    return _has_edges(path) or (has_column(path, START) and has_column(path, STOP))


def read_start_stop_table(path: Path, annotators: Sequence[str]) -> list[CodedInterval]:
    """`annotators` may name columns of labels, where no column says whose each row is."""
    if _has_edges(path):
        return _read_edges(path)
    labels = {"": Column(["label", *BEHAVIOUR, "code", "annotation"], "text", required=False)}
    if annotators and not has_column(path, [*ANNOTATOR, *BEHAVIOUR]):
        labels = {name: Column([name], "text") for name in annotators}
    times = {"start_s": Column(START, "number"), "stop_s": Column(STOP, "number")}
    table = _read(path, times | {f"label {name}": column for name, column in labels.items()})
    intervals = []
    for name in labels:
        if f"label {name}" not in table:
            raise InputError(
                f"{path}: no column 'label' or 'behavior'. Name each column of labels with --annotator. "
                f"The columns are {', '.join(read_headers(path))}."
            )
        intervals += _intervals(
            table.assign(label=table[f"label {name}"], annotator=name or table["annotator"])
        )
    return intervals


def paired(edges: Iterable[CodedInterval]) -> list[CodedInterval]:
    """From events that switch a behaviour on and off in turn. One that is left on has NaN as its stop."""
    intervals, running = [], dict[tuple[str, ...], CodedInterval]()
    for edge in sorted(edges, key=lambda edge: edge.start_s):
        key = (edge.observation, edge.annotator, edge.label)
        if start := running.pop(key, None):
            intervals.append(start._replace(stop_s=edge.start_s))
        else:
            running[key] = edge
    return intervals + [start._replace(stop_s=math.nan) for start in running.values()]


def _has_edges(path: Path) -> bool:
    """BORIS's tabular events have a row for each START and each STOP."""
    return all(has_column(path, headers) for headers in (["time"], BEHAVIOUR, EDGE))


def _read_edges(path: Path) -> list[CodedInterval]:
    times = dict.fromkeys(["start_s", "stop_s"], Column(["time"], "number"))
    table = _read(path, times | {"label": Column(BEHAVIOUR, "text"), "edge": Column(EDGE, "text")})
    return paired(_intervals(table[table["edge"].str.upper().isin(["START", "STOP"])]))


def _read(path: Path, columns: dict[str, Column]) -> pd.DataFrame:
    table = read_table(path, columns | CONTEXT)
    if "offset_s" in table:  # which BORIS has added to the player's time
        for edge in ("start_s", "stop_s"):
            table[edge] -= table["offset_s"].fillna(0)
    return table.assign(**{name: "" for name in CONTEXT if name not in table})


def _intervals(table: pd.DataFrame) -> list[CodedInterval]:
    rows = table.loc[table["label"] != "", list(CodedInterval._fields)]
    return [CodedInterval(*row) for row in rows.itertuples(index=False)]
