"""The one reader and the one writer of tables."""

from gazerange.tables.columns import Column
from gazerange.tables.editing import update_rows
from gazerange.tables.reading import (
    has_column,
    line_number,
    read_arrays,
    read_as_text,
    read_first_row,
    read_headers,
    read_table,
)
from gazerange.tables.writing import as_plain_text, write_table

__all__ = [
    "Column",
    "as_plain_text",
    "has_column",
    "line_number",
    "read_arrays",
    "read_as_text",
    "read_first_row",
    "read_headers",
    "read_table",
    "update_rows",
    "write_table",
]
