"""The table of codes: fixations that a person labelled, to learn from."""

import math
import re
import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pyarrow as pa

from gazerange.errors import InputError, suggestion
from gazerange.files import write_text
from gazerange.outputs import refuse_inside_recording
from gazerange.paths import relative_path
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.scene import Code, Scene
from gazerange.tables import Column, line_number, read_table, update_rows
from gazerange.tables.columns import FORMULA_START
from gazerange.tables.reading import layout_of

MAX_CODES = 20_000
COLUMNS = {
    "recording": Column(["recording"], "text"),
    "frame": Column(["frame", "frame_index"], "integer"),
    "x": Column(["x", "gaze_x"], "number"),
    "y": Column(["y", "gaze_y"], "number"),
    "label": Column(["label"], "text"),
}


def read_codes(path: Path, scene: Scene) -> list[Code]:
    """Rows without a label, or with `skip`, teach nothing. Of several for one point, the last counts."""
    table = read_table(path, COLUMNS).astype({"frame": float})
    if len(table) > MAX_CODES:
        raise InputError(f"{path}: has {len(table):,} codes, and the limit is {MAX_CODES:,}.")
    names = ["none", *scene.labels, *scene.objects]
    known = {name.casefold(): name for name in names} | {name: name for name in names}
    codes = {}
    for number, row in enumerate(table.to_dict("records")):
        label = known.get(row["label"]) or known.get(row["label"].casefold())
        if label is None and row["label"].casefold() in ("", "skip"):
            continue
        fault = None
        if label is None:
            fault = f"'{row['label']}' is neither a label nor an object. {suggestion(row['label'], names)}"
        elif not (row["recording"] and row["frame"] >= 0 and math.isfinite(row["x"] + row["y"])):
            fault = "a code needs a recording, a frame from 0, x and y."
        if fault:
            raise InputError(f"{path}, line {line_number(path, number, COLUMNS)}: {fault}")
        # A table written on Windows is read anywhere.
        recording = (path.parent / row["recording"].replace("\\", "/")).resolve()
        code = Code(recording=recording, frame=row["frame"], x=row["x"], y=row["y"], label=str(label))
        codes[recording, code.frame, code.x, code.y] = code
    return list(codes.values())


def add_codes(file: SceneFile, codes: Sequence[Code], notes: Mapping[str, str] | None = None) -> Path:
    """Add rows to the scene's table, which is made and named in the scene file if need be. Returns its path.

    The codes' recordings are absolute paths. `notes` are further cells for each new row, by header.
    Everything that the table already holds stays as it is.
    """
    scene = file.draft()
    if scene.rule != "objects":
        raise InputError(f'{file.path}: only rule "objects" learns from codes, and this is "{scene.rule}".')
    names = ["none", *scene.labels, *scene.objects]
    for code in codes:
        if code.label not in names:
            raise InputError(f"{file.path}: has no label or object '{code.label}'.")
    path = table_path(file)
    if not path.exists():
        refuse_inside_recording(path)
        write_text(path, ",".join(COLUMNS) + "\n")
    # Codes written in the scene file itself move to the table, which takes their place.
    folder = file.path.parent
    inline = [one.model_copy(update={"recording": (folder / one.recording).resolve()}) for one in scene.coded]
    _append(path, inline, {})
    _append(path, codes, notes or {})
    if not isinstance(scene.codes, Path):
        file.update({"codes": None})
        file.update({"codes": path.name})
    return path


def table_path(file: SceneFile) -> Path:
    """The table that the scene names, or else a free name beside it: scenes may share a folder."""
    named = file.draft().codes
    if isinstance(named, Path):
        return (file.path.parent / named).resolve()
    endings = (f"-codes-{number}" if number > 1 else "-codes" for number in count(1))
    paths = (file.path.with_name(f"{file.path.stem}{ending}.csv") for ending in endings)
    return next(path for path in paths if not path.exists())


def _append(path: Path, codes: Sequence[Code], notes: Mapping[str, str]) -> None:
    if not codes:
        return
    if len(read_table(path, COLUMNS)) + len(codes) > MAX_CODES:
        raise InputError(f"{path}: would have more than {MAX_CODES:,} codes, which is the limit.")
    # A spreadsheet that separates cells with semicolons would take 12.5 for a date.
    decimal_mark = "," if layout_of(path, COLUMNS).separator == ";" else "."
    # The time is the rows' key. Windows' clock is coarse, so it gets a suffix that no earlier row has.
    notes = {**notes, "coded_at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {uuid.uuid4().hex[:8]}"}
    rows = [
        {
            "recording": _as_text(relative_path(code.recording, path.parent).as_posix()),
            "frame": str(code.frame),
            "x": str(round(code.x, 2)).replace(".", decimal_mark),
            "y": str(round(code.y, 2)).replace(".", decimal_mark),
            "label": _as_text(code.label),
        }
        | {header: _as_text(cell) for header, cell in notes.items()}
        for code in codes
    ]
    columns = COLUMNS | {header: Column([header], "text", required=False) for header in notes}
    try:
        update_rows(path, columns, "coded_at", pa.Table.from_pylist(rows))
    except UnicodeEncodeError:
        raise InputError(f"{path}: cannot hold these letters. Save it again as 'CSV UTF-8'.") from None


def _as_text(cell: str) -> str:
    """So that a spreadsheet does not run it as a formula."""
    return f"'{cell}" if re.match(FORMULA_START, cell) else cell
