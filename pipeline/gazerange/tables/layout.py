"""Finding a table's separator and header in a file as people save it."""

import csv
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import TextIO

from gazerange.errors import InputError
from gazerange.tables.columns import header_key
from gazerange.tables.encoding import encoding_of

SEPARATORS = ",;\t|"
MAX_TABLE_BYTES = 2 * 10**9
MAX_COLUMNS = 2_000
# Pupil Player lists every sample of a blink or a fixation in one cell, about 8,000 characters a second.
MAX_LINE_CHARACTERS = 50_000_000
HEAD_BYTES = 2**16
HEAD_ROWS = 60
BLOCK_BYTES = 2**20
END_OF_FILE = "\0"  # no line of a table holds it

Row = tuple[int, list[str]]  # the line on which it ends, from 1, and its cells


@dataclass(frozen=True)
class Layout:
    path: Path
    encoding: str  # as far as the head of the file shows
    separator: str
    header_line: int
    headers: list[str]

    def of_whole_file(self) -> "Layout":
        """The first letter with an accent may come long after the head."""
        with _as_input_error(self.path):
            return replace(self, encoding=encoding_of(self.path.read_bytes()))

    def has_unpaired_quote(self) -> bool:
        """Whether any line of a UTF-8 file may leave a quotation mark open."""
        with _as_input_error(self.path), self.path.open("rb") as file:
            while block := file.read(BLOCK_BYTES) + file.readline():
                if b'"' in block and any(line.count(b'"') % 2 for line in block.splitlines()):
                    return True
        return False

    def lines(self) -> AbstractContextManager[Iterator[str]]:
        return _opened(self.path, self.encoding)

    def rows(self, with_blank: bool = False) -> Iterator[Row]:
        """The rows below the header."""
        with self.lines() as lines:
            body, unparsed = tee(chain(islice(lines, self.header_line, None), [END_OF_FILE]))
            previous_line = self.header_line
            with suppress(csv.Error):  # a cell has passed the limit, or the strict reading has failed
                for line, cells in _rows(body, self.separator, self.header_line):
                    row_lines = list(islice(unparsed, line - previous_line))
                    if cells == [END_OF_FILE]:
                        return
                    if cells and cells[-1].endswith(END_OF_FILE):
                        break
                    if len(row_lines) > 1:  # a second stray quotation mark may have closed the first
                        list(_rows(row_lines, self.separator, strict=True))
                    if with_blank or has_content(cells):
                        yield line, cells
                    previous_line = line
        raise InputError(
            f"{self.path}, line {previous_line + 1}: a cell never ends. Is a quotation mark left open?"
        )


def has_content(cells: list[str]) -> bool:
    return bool("".join(cells).strip())


def find_layout(path: Path, wanted_keys: Collection[str] = ()) -> Layout:
    """The header is the first row that spans the table, or failing that the one with most wanted names."""
    encoding = encoding_of(_head_bytes(path))
    with _opened(path, encoding) as all_lines:
        lines = list(islice(all_lines, 4 * HEAD_ROWS))
    lines[:1] = [line.removeprefix("\N{BYTE ORDER MARK}") for line in lines[:1]]
    head = "".join(lines)
    used = [separator for separator in SEPARATORS if separator in head] or [","]
    try:
        readings = {separator: _head_rows(lines, separator) for separator in used}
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
    return Layout(path, encoding, separator, line, [header.strip() for header in headers])


@contextmanager
def _as_input_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _head_bytes(path: Path) -> bytes:
    with _as_input_error(path), path.open("rb") as file:
        if (size := path.stat().st_size) > MAX_TABLE_BYTES:
            raise InputError(
                f"{path}: is {size / 1e9:.1f} GB, and the limit is {MAX_TABLE_BYTES / 1e9:.0f} GB."
            )
        head = file.read(HEAD_BYTES)
        # Never stop within a character.
        while not head[-2:].isascii() and len(head) < 2 * HEAD_BYTES and (more := file.read(2)):
            head += more
    return head


@contextmanager
def _opened(path: Path, encoding: str) -> Iterator[Iterator[str]]:
    # Past the head the encoding may not fit. That leaves lines and cells where they are.
    with _as_input_error(path), path.open(encoding=encoding, errors="replace", newline="") as file:
        yield _lines(path, file)


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS):
        if "\0" in line:
            raise InputError(f"{path}: a workbook, or damaged. Save it as 'CSV UTF-8', or copy it again.")
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(f"{path}: has a line over the limit of {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def _rows(lines: Iterable[str], separator: str, lines_before: int = 0, strict: bool = False) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))  # one setting for the process
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    return ((lines_before + reader.line_num, cells) for cells in reader)


def _head_rows(lines: list[str], separator: str) -> list[Row]:
    return list(islice((row for row in _rows(lines, separator) if has_content(row[1])), HEAD_ROWS))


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
