"""Reading wide and long tables of ratings into one row per rating."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from gazerange.errors import InputError, suggestion
from gazerange.tables import Column, line_number, read_as_text, read_headers, read_table
from gazerange.validation.rater_columns import NEEDS_HEADER, NOTES_HEADER, rater_columns
from gazerange.validation.references import MISSING_WORDS

SUMMARY_ROW = r"(grand )?(total|sum|mean|average)s?:?"


def read_long(paths: Sequence[Path], unit: Sequence[str], rater: Sequence[str], label: str) -> pd.DataFrame:
    """Columns file, row, header, unit, rater and cell. Without a column of raters, each file is one rater."""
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
        ratings = pd.DataFrame({"unit": units, "rater": raters, "cell": table["cell"]})
        parts.append(ratings.assign(file=str(path), header=label))
    return pd.concat(parts).reset_index(names="row")


def read_wide(paths: Sequence[Path], unit: Sequence[str], rater: Sequence[str]) -> pd.DataFrame:
    """As `read_long`. Files are joined on `unit`; without it, each holds further units of the same raters."""
    parts = []
    for path in paths:
        table = _wide_table(path, unit, rater)
        keys = [_header(path, table, name) for name in unit]
        raters = [_header(path, table, name) for name in rater] or rater_columns(path, table, keys)
        table = table[(table[raters] != "").any(axis=1)]
        refuse_summary_row(path, table.drop(columns=raters))
        units = _unit_keys(path, table[keys], keys) if keys else f"{path}, row " + table.index.astype(str)
        cells = [
            pd.DataFrame({"unit": units, "rater": name, "header": name, "cell": table[name]})
            for name in raters
        ]
        parts.append(pd.concat(cells).assign(file=str(path)))
    if not unit and len({frozenset(part["rater"].str.casefold()) for part in parts}) > 1:
        raise InputError("these files have different raters, so --unit must say which rows belong together")
    ratings = pd.concat(parts).reset_index(names="row")
    return ratings[ratings["cell"] != ""]


def place_of(rating: pd.Series) -> str:
    """The file and line of one of the rows above, for an error message."""
    line = line_number(rating["file"], rating["row"], {"cell": Column([rating["header"]], "text")})
    return f"{rating['file']}, line {line}"


def refuse_summary_row(path: Path, names: pd.DataFrame) -> None:
    """`names` are the text columns that say what each row is of."""
    for cell in names.tail(1).to_numpy().ravel():
        if re.fullmatch(SUMMARY_ROW, cell, re.IGNORECASE):
            raise InputError(f"{path}: the last row, '{cell}', sums up the others. Delete it.")


def _wide_table(path: Path, unit: Sequence[str], rater: Sequence[str]) -> pd.DataFrame:
    """Notes may hold anything. So may every column but those named, where raters are named."""
    headers = read_headers(path)
    named = {name.strip().casefold() for name in (*unit, *rater)}
    # A name that is not found may be in a garbled header, which the reader then reports.
    has_named_raters = bool(rater) and named <= {header.casefold() for header in headers}

    def is_needed(header: str) -> bool:
        return header.casefold() in named or not (has_named_raters or NOTES_HEADER.fullmatch(header))

    if repeated := [header for header in filter(is_needed, headers) if headers.count(header) > 1]:
        raise InputError(f"{path}: two columns are called '{repeated[0]}'. {NEEDS_HEADER}")
    return read_as_text(path, is_needed)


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
