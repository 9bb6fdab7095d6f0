"""What a column holds, and turning its cells from text into that."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gazerange.arrays import Ints

# Apostrophes are included so that text which really starts with '= survives being written and read.
FORMULA_START = r"'*[=+\-@\t\r]"
MISSING = pa.array(["", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "-"])
TRUE, FALSE = pa.array(["true", "yes"]), pa.array(["false", "no"])
NUMBER = r"^-?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?$|^-?inf$"
GROUPED = r"^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
GROUPED_BY_POINTS = r"^-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$"
LONG_TIME_NS = 10**15  # from here on, a spreadsheet cannot hold every digit
ROUNDED = (
    "has been rounded by a spreadsheet, and the true time is lost. "
    "Use the original file, and open it only with this column imported as text."
)


@dataclass(frozen=True)
class Column:
    """A column to read: the headers it goes by, ignoring case, spacing and punctuation, and what it holds.

    `time_ns` comes back as exact int64 (Int64 if it is optional and has empty cells) and `integer` as Int64,
    `number` as float64 with NaN for an empty cell, `time` (in any unit) as float64 with no empty cell,
    `flag` as bool, and `text` as stripped str with "" for an empty cell.
    """

    headers: Sequence[str]
    kind: Literal["time_ns", "time", "integer", "number", "flag", "text"]
    required: bool = True
    empty_flag: bool = False


class CellError(Exception):
    def __init__(self, row: int, cause: str) -> None:
        self.row, self.cause = row, cause


@lru_cache(maxsize=1024)
def header_key(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).casefold()


def converted(cells: pa.ChunkedArray, column: Column, separator: str) -> pa.ChunkedArray:
    """`cells` are text, null where empty."""
    if column.kind == "text":
        text = pc.utf8_trim_whitespace(cells.fill_null("") if cells.null_count else cells)
        if pc.any(pc.starts_with(text, "'")).as_py():
            text = pc.replace_substring_regex(text, f"^'({FORMULA_START})", r"\1")
        return text
    if column.kind in ("number", "time"):
        numbers = _cast(cells, pa.float64(), lambda: _plain_numbers(cells, separator))
        if column.kind == "time":
            _refuse(pc.invert(pc.is_finite(numbers).fill_null(False)), "is not a time.")
            if pc.any(pc.greater_equal(numbers, float(LONG_TIME_NS))).as_py():
                converted(cells, Column(column.headers, "time_ns"), separator)  # refuses rounded ones
        return numbers
    if column.kind == "flag":
        numbers = _cast(cells, pa.float64(), lambda: _plain_numbers(_flags_as_digits(cells), separator))
        return pc.greater(numbers, 0).fill_null(column.empty_flag)
    whole = _cast(cells, pa.int64(), lambda: _plain_integers(cells, separator))
    if column.kind == "time_ns":
        if column.required:
            _refuse(whole.is_null(), "is not a time.")
        if not whole.null_count:
            _refuse_rounded(whole.to_numpy())
    return whole


def as_series(values: pa.ChunkedArray, column: Column) -> pd.Series:
    nullable = column.kind == "integer" or (column.kind == "time_ns" and values.null_count)
    return values.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get if nullable else None)


def _cast(
    cells: pa.ChunkedArray, kind: pa.DataType, tidied: Callable[[], pa.ChunkedArray]
) -> pa.ChunkedArray:
    """Files straight from a tracker convert at once; only others pay for tidying."""
    try:
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return tidied().cast(kind)


def _refuse(is_faulty: pa.ChunkedArray, cause: str) -> None:
    if (row := pc.index(is_faulty, True).as_py()) >= 0:
        raise CellError(row, cause)


def _all(matches: pa.ChunkedArray) -> bool:
    return bool(pc.all(matches, min_count=0).as_py())


def _flags_as_digits(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    words = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    return pc.if_else(pc.is_in(words, TRUE), "1", pc.if_else(pc.is_in(words, FALSE), "0", words))


def _plain_numbers(cells: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    """Numbers with a decimal point and no grouping, and null for the words that mean missing."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    text = pc.if_else(pc.is_in(text, MISSING), None, pc.replace_substring(text, "\N{MINUS SIGN}", "-"))
    if _all(pc.match_substring_regex(text, NUMBER)):
        return text
    # A sign, the marks that keep a cell as text ('1 and ="1"), and spaces or apostrophes between thousands.
    text = pc.replace_substring_regex(text, r"""^\+|^="|"$|['\x{2019}\x{a0}\x{202f}]""", "")
    spaced = pc.match_substring_regex(text, r"^-?\d{1,3}( \d{3})+([.,]\d*)?$")
    text = _without_commas(pc.if_else(spaced, pc.replace_substring(text, " ", ""), text), separator)
    _refuse(pc.invert(pc.match_substring_regex(text, NUMBER)), "is not a number.")
    return text


def _without_commas(text: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    has_comma = pc.match_substring(text, ",")
    with_comma = text.filter(has_comma)
    dots_group = pc.match_substring_regex(text, r"^-?[1-9]\d{0,2}((\.\d{3}){2,}|(\.\d{3})+,\d+)$")
    if _all(pc.match_substring_regex(with_comma, GROUPED)) and not pc.any(dots_group).as_py():
        if pc.any(pc.match_substring_regex(text, r"\.|,.*,")).as_py():
            return pc.replace_substring(text, ",", "")
        # Spreadsheets separate cells with semicolons because the comma is their decimal mark.
        if separator != ";":
            _refuse(has_comma, "could be a decimal or thousands. Save the numbers with a decimal point.")
    if pc.any(dots_group).as_py():
        grouped = pc.match_substring_regex(text, GROUPED_BY_POINTS)
        text = pc.if_else(grouped, pc.replace_substring(text, ".", ""), text)
    return pc.replace_substring(text, ",", ".")


def _without_thousands_points(text: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    """Among whole numbers, 1.000 is one or a thousand. A neighbour such as 2.0, 999 or 1.001 shows which."""
    has_point = pc.match_substring(text, ".")
    if not _all(pc.match_substring_regex(text.filter(has_point), GROUPED_BY_POINTS)):
        return text
    if separator != ";" or _all(pc.ends_with(text, ".000")):
        _refuse(has_point, "could be a decimal or thousands. Save whole numbers as plain digits.")
    return pc.replace_substring(text, ".", "")


def _plain_integers(cells: pa.ChunkedArray, separator: str) -> pa.ChunkedArray:
    text = _plain_numbers(cells, separator)
    if pc.any(pc.match_substring(cells, ".")).as_py():
        text = _without_thousands_points(text, separator)
    text = pc.replace_substring_regex(text, r"^(-?\d+)\.0*$", r"\1")
    if _all(pc.match_substring_regex(text, r"^-?(\d{1,18}|[1-8]\d{18})$")):
        return text
    numbers = [None if cell is None else Decimal(cell) for cell in text.to_pylist()]
    digits = {}
    for row, number in enumerate(numbers):
        if number is None:
            continue
        if abs(number) >= 2**63 or number != int(number):
            raise CellError(row, "is not a whole number of at most 19 digits.")
        if abs(number) >= LONG_TIME_NS:
            digits[row] = len(number.as_tuple().digits)
    # Neon Player writes times as floats in full. A round time among them is short, but never this short.
    if digits and (max(digits.values()) < 15 or min(digits.values()) < 8):
        raise CellError(min(digits, key=digits.__getitem__), ROUNDED)
    return pa.chunked_array([[None if number is None else int(number) for number in numbers]], pa.int64())


def _refuse_rounded(times: Ints) -> None:
    """1.72855E+18 that was formatted as a plain number again gives itself away by its zeros."""
    if len(times) > 1 and times[0] >= LONG_TIME_NS and times[0] % 10**12 == 0 and not np.any(times % 10**12):
        raise CellError(0, ROUNDED)
