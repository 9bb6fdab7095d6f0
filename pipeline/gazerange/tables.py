"""The one reader and the one writer of tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from gazerange.errors import InputError
from gazerange.files import atomic_path

FORMULA_START = r"[=+\-@\t\r]"


@dataclass(frozen=True)
class Column:
    """A column to read: the headers it goes by, and what it holds.

    `time_ns` comes back as exact int64 and `integer` as Int64, `number` as float64 with NaN for an empty
    cell, `flag` as bool, and `text` as stripped str with "" for an empty cell.
    """

    headers: Sequence[str]
    kind: Literal["time_ns", "integer", "number", "flag", "text"]
    required: bool = True


def read_table(path: Path, columns: Mapping[str, Column] | None = None) -> pd.DataFrame:
    """Read `columns` under their keys, leaving out absent optional ones; or else every column, as text."""
    try:
        cells = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None
    if columns is None:
        return cells
    table = {}
    for name, column in columns.items():
        header = next((header for header in column.headers if header in cells), None)
        if header is not None:
            table[name] = _converted(cells[header], column)
        elif column.required:
            raise InputError(f"{path}: no column '{column.headers[0]}'")
    return pd.DataFrame(table)


def _converted(cells: pd.Series, column: Column) -> pd.Series:
    if column.kind == "text":
        return cells.str.strip().str.replace(f"^'(?={FORMULA_START})", "", regex=True)
    if column.kind == "time_ns":
        return cells.astype("int64")
    numbers = pd.to_numeric(cells).astype("float64")
    if column.kind == "flag":
        return numbers > 0
    return numbers.astype("Int64") if column.kind == "integer" else numbers


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write CSV atomically. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.copy()
    for name in safe.select_dtypes(include=["object", "str"]):
        safe[name] = safe[name].astype("str").str.replace(f"^({FORMULA_START})", r"'\1", regex=True)
    with atomic_path(path) as scratch:
        safe.to_csv(scratch, index=False, lineterminator="\n")
