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
MAX_LINE_CHARACTERS = 1_000_000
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
        with _opened(self.path) as lines:
            try:
                yield from (row for row in _rows(lines, self.separator) if row[0] > self.header_line)
            except csv.Error:
                raise InputError(f"{self.path}: a cell never ends. Is a quotation mark left open?") from None


def find_layout(path: Path, wanted_keys: Collection[str] = ()) -> Layout:
    """The header is the first row that spans the table, or failing that the one with most wanted names."""
    with _opened(path) as all_lines:
        lines = list(islice(all_lines, 4 * HEAD_ROWS))
    head = "".join(lines)
    used = [separator for separator in SEPARATORS if separator in head] or [","]
    try:
        readings = {separator: list(islice(_rows(lines, separator), HEAD_ROWS)) for separator in used}
    except csv.Error:
        raise InputError(f"{path}: not a table. Save it as CSV.") from None
    if not all(readings.values()):
        raise InputError(f"{path}: the file is empty. Export or copy it again.")
    separator = max(readings, key=lambda separator: _regularity(readings[separator]))
    line, headers = _spanning_row(readings[separator])
    most_named = _named(headers, wanted_keys)
    if wanted_keys and not most_named:
        for other_separator, rows in readings.items():
            for other_line, cells in rows:
                if (named := _named(cells, wanted_keys)) > most_named:
                    most_named, separator, line, headers = named, other_separator, other_line, cells
    if len(headers) > MAX_COLUMNS:
        raise InputError(f"{path}: has {len(headers):,} columns, and the limit is {MAX_COLUMNS:,}.")
    return Layout(path, separator, line, [header.strip() for header in headers])


@contextmanager
def _opened(path: Path) -> Iterator[Iterator[str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            if (size := path.stat().st_size) > MAX_TABLE_BYTES:
                raise InputError(
                    f"{path}: is {size / 1e9:.1f} GB, and the limit is {MAX_TABLE_BYTES / 1e9:.0f} GB."
                )
            yield _lines(path, file)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it again as 'CSV UTF-8'.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS):
        if "\0" in line:
            raise InputError(f"{path}: not UTF-8 text. Copy it again, or save it again as 'CSV UTF-8'.")
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(f"{path}: has a line over the limit of {MAX_LINE_CHARACTERS:,} characters.")
        yield line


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
    """A title, even one padded with separators, leaves blank the columns that the rows below it fill."""
    # The first column may have no header, as pandas and R write it.
    filled = [
        {position for position, cell in enumerate(cells) if position and cell.strip()} for _, cells in rows
    ]
    uses = Counter(position for positions in filled for position in positions)
    usual = {position for position, count in uses.items() if count >= min(2, len(rows) / 2)}
    spanning = (
        row for row, positions in zip(rows, filled, strict=True) if 3 * len(positions) >= 2 * len(usual)
    )
    return next(spanning, rows[0])
