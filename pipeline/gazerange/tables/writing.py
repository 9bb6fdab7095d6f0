"""Writing tables."""

import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gazerange.files import atomic_path
from gazerange.tables.columns import FORMULA_START

BATCH_ROWS = 100_000


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write CSV atomically. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.write(
            ",".join(_cells(pd.Series(map(str, table.columns), dtype="str")).to_pylist()).encode() + b"\n"
        )
        # pandas' own writer takes twice as long, and Arrow's puts quotes round all text.
        for first in range(0, len(table), BATCH_ROWS):
            columns = [_cells(column) for _, column in table.iloc[first : first + BATCH_ROWS].items()]
            file.write("\n".join(pc.binary_join_element_wise(*columns, ",").to_pylist()).encode() + b"\n")


def as_plain_text(cell: str) -> str:
    """One cell as `write_table` writes it, so that a spreadsheet does not run it as a formula."""
    return re.sub(f"^({FORMULA_START})", r"'\1", cell)


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype == object:
        column = column.infer_objects()
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column).cast(pa.string()).fill_null("")
    text = pa.array(column.astype("str")).cast(pa.string()).fill_null("")
    text = pc.replace_substring_regex(text, f"^({FORMULA_START})", r"'\1")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, '[",;\t|\r\n]'), quoted, text)
