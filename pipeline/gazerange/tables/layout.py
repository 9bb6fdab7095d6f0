"""Finding a table's separator and header in a file as people save it."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from gazerange.errors import InputError
from gazerange.tables.columns import header_key

SEPARATORS = ",;\t|"
MAX_TABLE_BYTES = 2 * 10**9
MAX_COLUMNS = 2_000
HEAD_CHARACTERS = 1 << 17
HEAD_ROWS = 60

Row = tuple[int, list[str]]  # the line on which it ends, from 1, and its cells


@dataclass(frozen=True)
class Layout:
    path: Path
    separator: str
    header_line: int
    headers: list[str]

    def rows(self) -> Iterator[Row]:
        """Every row below the header that has something in it."""
        with _opened(self.path) as file:
            try:
                yield from (row for row in _rows(file, self.separator) if row[0] > self.header_line)
            except csv.Error:
                raise InputError(f"{self.path}: a cell never ends. Is a quotation mark left open?") from None


def find_layout(path: Path, wanted_keys: Collection[str] = ()) -> Layout:
    """The header is the row that names the most wanted columns, or else the first that spans the table."""
    lines = _head(path)
    try:
        readings = {separator: list(islice(_rows(lines, separator), HEAD_ROWS)) for separator in SEPARATORS}
    except csv.Error:
        raise InputError(f"{path}: not a table. Save it as CSV.") from None
    if not all(readings.values()):
        raise InputError(f"{path}: the file is empty. Export or copy it again.")
    separator = max(readings, key=lambda separator: _regularity(readings[separator]))
    line, headers = _spanning_row(readings[separator])
    most_named = _named(headers, wanted_keys)
    if most_named < len(wanted_keys):
        for other_separator, rows in readings.items():
            for other_line, cells in rows:
                if (named := _named(cells, wanted_keys)) > most_named:
                    most_named, separator, line, headers = named, other_separator, other_line, cells
    if len(headers) > MAX_COLUMNS:
        raise InputError(f"{path}: has {len(headers):,} columns, and the limit is {MAX_COLUMNS:,}.")
    return Layout(path, separator, line, [header.strip() for header in headers])


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it again as 'CSV UTF-8'.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _head(path: Path) -> list[str]:
    with _opened(path) as file:
        if (size := path.stat().st_size) > MAX_TABLE_BYTES:
            raise InputError(
                f"{path}: is {size / 1e9:.1f} GB, and the limit is {MAX_TABLE_BYTES / 1e9:.0f} GB."
            )
        lines = list(islice(iter(lambda: file.readline(HEAD_CHARACTERS), ""), 4 * HEAD_ROWS))
    if any("\0" in line for line in lines):
        raise InputError(f"{path}: not UTF-8 text. Copy it again, or save it again as 'CSV UTF-8'.")
    return lines


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader if "".join(cells).strip())


def _named(cells: list[str], wanted_keys: Collection[str]) -> int:
    return len({header_key(cell) for cell in cells}.intersection(wanted_keys))


def _regularity(rows: list[Row]) -> tuple[int, int]:
    """How many rows a separator splits into one same number of cells, and that number."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def _spanning_row(rows: list[Row]) -> Row:
    """A title, even one padded with separators, leaves blank some columns that the rows below it fill."""
    filled = [{position for position, cell in enumerate(cells) if cell.strip()} for _, cells in rows]
    uses = Counter(position for positions in filled for position in positions)
    # The first column may have no header, as pandas and R write it.
    usual = {position for position, count in uses.items() if position and count * 2 >= len(rows)}
    for row, positions in zip(rows, filled, strict=True):
        if positions >= usual and (positions != {0} or len(uses) == 1):
            return row
    return rows[0]
