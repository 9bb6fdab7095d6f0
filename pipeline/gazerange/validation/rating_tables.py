"""Reading wide and long tables of ratings into one row per rating."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from gazerange.errors import InputError, suggestion
from gazerange.tables import Column, read_table
from gazerange.validation.references import MISSING_WORDS

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d\d?)?")
UNIT_HEADER = re.compile(
    r"#|unnamed.*|(.*[ _.])?(id|index|unit|item|case|subject|frame|fixation|trial|timestamp)", re.IGNORECASE
)
NOTES_HEADER = re.compile(r"(note|comment|remark)s?", re.IGNORECASE)
SUMMARY_ROW = r"(grand )?(total|sum|mean|average)s?:?"
MIN_ROWS_TO_JUDGE = 5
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
        refuse_summary_row(path, table.drop(columns=raters))
        units = _unit_keys(path, table[keys], keys) if keys else f"{path}, row " + table.index.astype(str)
        cells = [pd.DataFrame({"unit": units, "rater": name, "cell": table[name]}) for name in raters]
        parts.append(pd.concat(cells).assign(file=str(path)))
    if not unit and len({frozenset(part["rater"].str.casefold()) for part in parts}) > 1:
        raise InputError("these files have different raters, so --unit must say which rows belong together")
    ratings = pd.concat(parts, ignore_index=True)
    return ratings[ratings["cell"] != ""]


def refuse_summary_row(path: Path, names: pd.DataFrame) -> None:
    """`names` are the text columns that say what each row is of."""
    for cell in names.tail(1).to_numpy().ravel():
        if re.fullmatch(SUMMARY_ROW, cell, re.IGNORECASE):
            raise InputError(f"{path}: the last row, '{cell}', sums up the others. Delete it.")


def _header(path: Path, table: pd.DataFrame, name: str) -> str:
    for header in table.columns:
        if header.casefold() == name.strip().casefold():
            return header
    raise InputError(f"{path}: no column '{name}'. {suggestion(name, table.columns)}")


def _unit_keys(path: Path, cells: pd.DataFrame, headers: Sequence[str]) -> pd.Series:
    parts = []
    for header, (_, column) in zip(headers, cells.items(), strict=True):
        column = column.str.normalize("NFKC").str.lower()
        if column.isin(MISSING_WORDS).any():
            raise InputError(f"{path}: a row has a rating but no '{header}'.")
        if len(rounded := column[column.str.fullmatch(r"\d[.,]\d{1,9}e\+[1-9]\d")]):
            raise InputError(f"{path}: '{rounded.iloc[0]}' in '{header}' has been rounded by a spreadsheet.")
        parts.append(column.str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True))
    return sum((", " + part for part in parts[1:]), parts[0])


def _rater_columns(path: Path, table: pd.DataFrame, unit: Sequence[str]) -> list[str]:
    """Every other column. One that is plainly not a rater would give a wrong alpha, so it is not taken."""
    columns = {
        name: table[name].str.lower()
        for name in table.columns
        if name not in unit and not NOTES_HEADER.fullmatch(name)
    }
    names_units = [name for name in columns if UNIT_HEADER.fullmatch(name)]
    raters = [name for name in columns if not (name in names_units and columns[name].is_unique)]
    values = {name: set(columns[name].unique()) - MISSING_WORDS for name in raters}
    others = {name: [values[other] for other in raters if other != name and values[other]] for name in raters}
    for name in raters:
        if name.lower() in RATER_HEADERS and others[name] and all(map(values[name].isdisjoint, others[name])):
            raise InputError(f"{path}: this is a long table. Give --unit, --rater and --label.")
    for name in filter(values.get, raters):
        if name in names_units or _is_stray(columns[name], values[name], others[name]):
            raise InputError(f"{path}: '{name}' does not look like a rater. {HOW_TO_SAY}")
    if not raters:
        raise InputError(f"{path}: no column of ratings.")
    return raters


def _is_stray(cells: pd.Series, own: set[str], others: list[set[str]]) -> bool:
    """Whether a column names the rows, or holds notes, rather than ratings like the others'."""
    if not others:
        return False
    most = max(map(len, others))
    counts_up = (pd.to_numeric(cells, errors="coerce").diff()[1:] == 1).all()
    if len(own) == len(cells) >= MIN_ROWS_TO_JUDGE and len(own) > most * (1 if counts_up else 2):
        return True
    is_words = not all(map(NUMBER.fullmatch, own))
    return (
        is_words and len(others) > 1 and all(map(own.isdisjoint, others)) and bool(set.intersection(*others))
    )
