"""Changing some cells of a table that a person also edits."""

import csv
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import pyarrow as pa

from gazerange.files import atomic_path
from gazerange.tables.columns import Column, converted
from gazerange.tables.layout import has_content
from gazerange.tables.reading import column_positions, layout_of


def update_rows(path: Path, columns: Mapping[str, Column], key: str, new: pa.Table) -> None:
    """Put each row of `new` into the rows with its `key`, or else at the end. The file is replaced whole.

    Other cells, rows and columns stay, as do the title, the separator and the encoding.
    """
    layout = layout_of(path, columns).of_whole_file()
    with layout.lines() as lines:
        top = list(islice(lines, layout.header_line))
    header = top[-1].rstrip("\r\n")
    line_end = top[-1].removeprefix(header) or "\n"

    positions, width = column_positions(layout, columns), len(layout.headers)
    for name in new.column_names:
        if name not in positions:
            positions[name] = width
            header += layout.separator + name
            width += 1

    rows = [cells + [""] * (width - len(cells)) for _, cells in layout.rows(with_blank=True)]
    filled = list(filter(has_content, rows))
    key_cells = pa.chunked_array([[cells[positions[key]] or None for cells in filled]], pa.string())
    rows_by_key: dict[object, list[list[str]]] = {}
    for value, cells in zip(
        converted(key_cells, columns[key], layout.separator).to_pylist(), filled, strict=True
    ):
        rows_by_key.setdefault(value, []).append(cells)

    for values in new.to_pylist():
        if values[key] not in rows_by_key:
            rows.append([""] * width)
        for cells in rows_by_key.get(values[key], rows[-1:]):
            for name, value in values.items():
                cells[positions[name]] = str(value)

    with atomic_path(path) as scratch, scratch.open("w", encoding=layout.encoding, newline="") as file:
        file.writelines([*top[:-1], header, line_end])
        csv.writer(file, delimiter=layout.separator, lineterminator=line_end).writerows(rows)
