"""Reading wide and long tables of ratings into one row per rating."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from gazerange.errors import InputError, suggestion
from gazerange.tables import Column, read_table

UNIT_HEADER = r"|#|unnamed.*|(.*[ _.])?(id|index|unit|item|case|subject|frame|fixation|trial|timestamp)"
RATER_HEADERS = {"rater", "coder", "annotator", "observer", "judge"}
HOW_TO_SAY = "Name the columns that identify a unit with --unit, or each rater's column with --rater."


def read_long(paths: Sequence[Path], unit: Sequence[str], rater: Sequence[str], label: str) -> pd.DataFrame:
    """Columns file, unit, rater and cell. Without a column of raters, each file is one rater."""
    if not unit or len(rater) > 1:
        raise InputError("a long table takes --label, one or more --unit and at most one --rater")
    parts = []
    for path in paths:
        headers = (
            {"cell": label} | ({"rater": rater[0]} if rater else {}) | {f"unit {name}": name for name in unit}
        )
        table = read_table(path, {key: Column([header], "text") for key, header in headers.items()})
        table = table[table["cell"] != ""]
        if rater and (table["rater"] == "").any():
            raise InputError(f"{path}: a row has a rating but no '{rater[0]}'.")
        raters = table["rater"] if rater else str(path)
        units = _unit_keys(path, table[[f"unit {name}" for name in unit]], unit)
        parts.append(pd.DataFrame({"file": str(path), "unit": units, "rater": raters, "cell": table["cell"]}))
    return pd.concat(parts, ignore_index=True)


def read_wide(paths: Sequence[Path], unit: Sequence[str], rater: Sequence[str]) -> pd.DataFrame:
    """As `read_long`. Files are joined on `unit`; without it, each holds further units of the same raters."""
    parts = []
    for path in paths:
        table = read_table(path)
        keys = [_header(path, table, name) for name in unit]
        raters = [_header(path, table, name) for name in rater] or _rater_columns(path, table, keys)
        table = table[(table[raters] != "").any(axis=1)]
        units = _unit_keys(path, table[keys], keys) if keys else f"{path}, row " + table.index.astype(str)
        cells = [pd.DataFrame({"unit": units, "rater": name, "cell": table[name]}) for name in raters]
        parts.append(pd.concat(cells).assign(file=str(path)))
    if not unit and len({frozenset(part["rater"].str.casefold()) for part in parts}) > 1:
        raise InputError("these files have different raters, so --unit must say which rows belong together")
    ratings = pd.concat(parts, ignore_index=True)
    return ratings[ratings["cell"] != ""]


def _header(path: Path, table: pd.DataFrame, name: str) -> str:
    for header in table.columns:
        if header.casefold() == name.strip().casefold():
            return header
    raise InputError(f"{path}: no column '{name}'. {suggestion(name, table.columns)}")


def _unit_keys(path: Path, cells: pd.DataFrame, headers: Sequence[str]) -> pd.Series:
    parts = []
    for header, (_, column) in zip(headers, cells.items(), strict=True):
        if (column == "").any():
            raise InputError(f"{path}: a row has a rating but no '{header}'.")
        if len(rounded := column[column.str.fullmatch(r"\d[.,]\d{1,9}[eE]\+\d\d")]):
            raise InputError(f"{path}: '{rounded.iloc[0]}' in '{header}' has been rounded by a spreadsheet.")
        parts.append(column.str.lower().str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True))
    return sum((", " + part for part in parts[1:]), parts[0])


def _rater_columns(path: Path, table: pd.DataFrame, unit: Sequence[str]) -> list[str]:
    """Every other column. One that is plainly not a rater would give a wrong alpha, so it is not taken."""
    table = table.drop(columns=list(unit))
    if len(table.columns) > 1 and (found := [name for name in table if str(name).lower() in RATER_HEADERS]):
        column = table[found[0]].str.lower()
        if not any(column.isin(table[other].str.lower()).any() for other in table if other != found[0]):
            raise InputError(f"{path}: this is a long table. Give --unit, --rater and --label.")
    labels_units = table.columns.str.fullmatch(UNIT_HEADER, case=False)
    values = {name: set(table[name].str.lower()) - {""} for name in table.columns[~labels_units]}
    for name in table.columns[labels_units]:
        if not table[name].is_unique and (table[name] != "").any():
            raise InputError(f"{path}: '{name}' does not look like a rater. {HOW_TO_SAY}")
    for name, own in values.items():
        others = [chosen for other, chosen in values.items() if other != name and chosen]
        numbers_rows = len(own) == len(table) and others and len(own) > 2 * max(map(len, others))
        unrelated = (
            own and len(others) > 1 and set.intersection(*others) and own.isdisjoint(set.union(*others))
        )
        if numbers_rows or (unrelated and not all(cell[-1].isdigit() and cell[0].isdigit() for cell in own)):
            raise InputError(f"{path}: '{name}' does not look like a rater. {HOW_TO_SAY}")
    if not values:
        raise InputError(f"{path}: no column of ratings.")
    return list(values)
