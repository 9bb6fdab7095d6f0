"""Reading tables. Cells are read as text and converted afterwards, so no time passes through a float."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gazerange.errors import InputError
from gazerange.tables.columns import CellError, Column, as_series, converted, header_key
from gazerange.tables.encoding import NOT_WESTERN, WESTERN, first_garbled
from gazerange.tables.layout import Layout, find_layout

MAX_ROWS = 10_000_000
BATCH_ROWS = 20_000
MIN_MACHINE_WRITTEN_LINES = 30  # in a shorter file, a lone short last row may well have been typed
TEXT = Column([], "text")


def read_table(path: str | Path, columns: Mapping[str, Column] | None = None) -> pd.DataFrame:
    """Read `columns` under their keys, leaving out absent optional ones; or else every column, as text."""
    if columns is None:
        return read_as_text(path, is_needed=lambda header: True)
    table = {name: as_series(values, columns[name]) for name, values in read_arrays(path, columns).items()}
    return pd.DataFrame(table, copy=False)


def read_as_text(path: str | Path, is_needed: Callable[[str], bool]) -> pd.DataFrame:
    """Every column. One whose header is not needed may be garbled, or repeat another's name."""
    layout = layout_of(path)
    headers = _unescaped(layout.headers)
    _check_headers(layout, list(filter(is_needed, headers)))
    layout, cells = _read_cells(layout, list(range(len(headers))))
    table = {}
    for position, header in enumerate(headers):
        if not is_needed(header):
            text = converted(cells[str(position)], TEXT, layout.separator).to_pandas()
        elif header in table:
            raise InputError(f"{layout.path}: two columns are called '{header}'. Remove or rename one.")
        else:
            text = _values(layout, cells, position, TEXT).to_pandas()
        if header or (text != "").any():
            table[header or f"Unnamed: {position}"] = text
    return pd.DataFrame(table)


def read_arrays(path: str | Path, columns: Mapping[str, Column]) -> dict[str, pa.ChunkedArray]:
    """As `read_table`, for many small files: making a DataFrame takes longer than reading one of those."""
    layout = layout_of(path, columns)
    positions = column_positions(layout, columns)
    layout, cells = _read_cells(layout, sorted(set(positions.values())) or [0])
    return {name: _values(layout, cells, position, columns[name]) for name, position in positions.items()}


def read_headers(path: str | Path) -> list[str]:
    """The names that `read_table(path)` gives the columns that have a header."""
    return [header for header in _unescaped(layout_of(path).headers) if header]


def has_column(path: str | Path, headers: Sequence[str]) -> bool:
    layout = layout_of(path, {"": Column(headers, "text")})
    return not set(map(header_key, headers)).isdisjoint(map(header_key, layout.headers))


def read_first_row(path: str | Path) -> dict[str, str]:
    """The first row's cells by their headers in lower case, without reading the rest."""
    layout = layout_of(path)
    _, cells = next(layout.rows(), (0, []))
    return {header.lower(): cell.strip() for header, cell in zip(layout.headers, cells, strict=False)}


def line_number(path: str | Path, row: int, columns: Mapping[str, Column] | None = None) -> int:
    """The line of the file that holds a row of `read_table(path, columns)`, for an error message."""
    return _line_of(layout_of(path, columns), row)


def layout_of(path: str | Path, columns: Mapping[str, Column] | None = None) -> Layout:
    wanted = {header_key(header) for column in (columns or {}).values() for header in column.headers}
    return find_layout(Path(path), wanted - {""})


def _line_of(layout: Layout, row: int) -> int:
    return next(islice(layout.rows(), row, None))[0]


def _values(layout: Layout, cells: pa.Table, position: int, column: Column) -> pa.ChunkedArray:
    text = cells[str(position)]
    try:
        may_be_garbled = column.kind == "text" and layout.encoding in WESTERN
        if may_be_garbled and (cell := first_garbled(text.drop_null().unique().to_pylist(), layout.encoding)):
            raise CellError(text.index(cell).as_py(), NOT_WESTERN)
        return converted(text, column, layout.separator)
    except CellError as error:
        value = text[error.row].as_py()
        shown = repr(value[:60]) if value else "an empty cell"
        raise InputError(
            f"{layout.path}, line {_line_of(layout, error.row)}: {shown} "
            f"in column '{layout.headers[position]}' {error.cause}"
        ) from None


def _check_headers(layout: Layout, headers: Sequence[str]) -> None:
    if header := first_garbled(headers, layout.encoding):
        raise InputError(f"{layout.path}, line {layout.header_line}: {header[:60]!r} {NOT_WESTERN}")


def _unescaped(headers: list[str]) -> list[str]:
    return converted(pa.chunked_array([headers], pa.string()), TEXT, ",").to_pylist()


def column_positions(layout: Layout, columns: Mapping[str, Column]) -> dict[str, int]:
    keys = [header_key(header) for header in layout.headers]
    positions = {}
    for name, column in columns.items():
        header = next((header for header in column.headers if header_key(header) in keys), None)
        if header is None:
            if column.required:
                _check_headers(layout, layout.headers)
                present = ", ".join(filter(None, layout.headers))[:400]
                raise InputError(f"{layout.path}: no column '{column.headers[0]}'. It has: {present}.")
        elif layout.headers.count(header) == 1:
            positions[name] = layout.headers.index(header)
        elif keys.count(header_key(header)) == 1:
            positions[name] = keys.index(header_key(header))
        else:
            raise InputError(f"{layout.path}: two columns are called '{header}'. Remove or rename one.")
    return positions


def _read_cells(layout: Layout, positions: list[int]) -> tuple[Layout, pa.Table]:
    """Text columns named by position, null where empty, without the rows that are empty throughout."""
    # Arrow reads on past an open quotation mark without a word.
    if layout.encoding == "utf-8" and not layout.has_unpaired_quote():
        with suppress(pa.ArrowInvalid):
            cells = _read_regular(layout, positions)
            # Most tables start with a time or an id, which settles it.
            if all(pc.any(_is_blank(part)).as_py() for part in (cells.select([0]), cells)):
                whole = _read_regular(layout, list(range(len(layout.headers))))
                cells = cells.filter(pc.invert(_is_blank(whole)))
            return layout, cells
    layout = layout.of_whole_file()
    return layout, _read_ragged(layout, positions)


def _is_blank(cells: pa.Table) -> pa.ChunkedArray:
    return reduce(pc.and_, (pc.utf8_is_space(column).fill_null(True) for column in cells.columns))


def _schema(positions: list[int]) -> pa.Schema:
    return pa.schema([(str(position), pa.string()) for position in positions])


def _read_regular(layout: Layout, positions: list[int]) -> pa.Table:
    """The quick way, for a UTF-8 table whose rows are all as long as its header."""
    schema = _schema(positions)
    with pyarrow.csv.open_csv(
        pa.OSFile(str(layout.path)),
        pyarrow.csv.ReadOptions(
            skip_rows=layout.header_line, column_names=[str(n) for n in range(len(layout.headers))]
        ),
        pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            include_columns=schema.names, column_types=schema, strings_can_be_null=True, null_values=[""]
        ),
    ) as reader:
        batches, rows = [], 0
        for batch in reader:
            batches.append(batch)
            _check_rows(layout, rows := rows + len(batch))
    return pa.Table.from_batches(batches, schema)


def _read_ragged(layout: Layout, positions: list[int]) -> pa.Table:
    """Short rows are padded, as typed files leave out empty cells at the end of a row."""
    width, schema, rows = len(layout.headers), _schema(positions), layout.rows()
    batches: list[pa.RecordBatch] = []
    short_lines, line = [], 0
    while some := list(islice(rows, BATCH_ROWS)):
        _check_rows(layout, len(batches) * BATCH_ROWS + len(some))
        for line, cells in some:
            if "".join(cells[width:]).strip():
                raise InputError(
                    f"{layout.path}, line {line}: has {len(cells)} cells, but the header has {width}. "
                    f"Put quotes round any value with a {layout.separator!r} in it."
                )
            if len(cells) < width:
                short_lines.append(line)
                cells += [""] * (width - len(cells))
        batches.append(pa.record_batch([[cells[n] or None for _, cells in some] for n in positions], schema))
    if short_lines == [line] and line > MIN_MACHINE_WRITTEN_LINES:
        raise InputError(f"{layout.path}: ends in the middle of line {line}. It is truncated: copy it again.")
    return pa.Table.from_batches(batches, schema)


def _check_rows(layout: Layout, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{layout.path}: has more than {MAX_ROWS:,} rows, which is the limit.")
