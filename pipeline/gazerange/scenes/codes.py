"""The table of codes: fixations that a person labelled, to learn from."""

import math
import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from gazerange.errors import InputError, suggestion
from gazerange.files import atomic_path, write_text
from gazerange.outputs import refuse_inside_recording
from gazerange.paths import relative_path
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.parts import Code
from gazerange.scenes.scene import Scene
from gazerange.tables import Column, as_plain_text, line_number, read_table, update_rows
from gazerange.tables.reading import layout_of

MAX_CODES = 20_000
COLUMNS = {
    "recording": Column(["recording"], "text"),
    "frame": Column(["frame", "frame_index"], "integer"),
    "x": Column(["x", "gaze_x"], "number"),
    "y": Column(["y", "gaze_y"], "number"),
    "label": Column(["label"], "text"),
}
SKIP = "skip"  # the label of a row that teaches nothing, and is not asked about again
CHOSEN_BY = "chosen_by"  # the column in which `teach` notes how it came to a fixation


class CodeRow(NamedTuple):
    code: Code  # its label may also be SKIP
    chosen_by: str = ""
    number: int = -1  # in the table, from 0


def read_codes(path: Path, scene: Scene) -> list[Code]:
    """Rows without a label, or with `skip`, teach nothing. Of several for one point, the last counts."""
    codes = (row.code for row in _read_rows(path, scene) if row.code.label != SKIP)
    return list({_point(code): code for code in codes}.values())


def scene_rows(file: SceneFile) -> list[CodeRow]:
    """Every code of a scene that is still being taught, with absolute paths."""
    scene, path, folder = file.draft(), table_path(file), file.path.parent
    if path.exists():
        return _read_rows(path, scene)
    return [
        CodeRow(one.model_copy(update={"recording": (folder / one.recording).resolve()}))
        for one in scene.coded
    ]


def _read_rows(path: Path, scene: Scene) -> list[CodeRow]:
    columns = COLUMNS | {CHOSEN_BY: Column([CHOSEN_BY], "text", required=False)}
    table = read_table(path, columns).astype({"frame": float})
    if len(table) > MAX_CODES:
        raise InputError(f"{path}: has {len(table):,} codes, and the limit is {MAX_CODES:,}.")
    names = ["none", *scene.labels, *scene.objects]
    known = {SKIP: SKIP} | {name.casefold(): name for name in names} | {name: name for name in names}
    # A table written on Windows is read anywhere.
    paths = {cell: (path.parent / cell.replace("\\", "/")).resolve() for cell in set(table["recording"])}
    rows = []
    for number, row in enumerate(table.to_dict("records")):
        label = known.get(row["label"]) or known.get(row["label"].casefold())
        is_whole = row["recording"] and row["frame"] >= 0 and math.isfinite(row["x"] + row["y"])
        if not row["label"] or (label == SKIP and not is_whole):
            continue
        fault = None
        if label is None:
            fault = f"'{row['label']}' is neither a label nor an object. {suggestion(row['label'], names)}"
        elif not is_whole:
            fault = "a code needs a recording, a frame from 0, x and y."
        if fault:
            raise InputError(f"{path}, line {line_number(path, number, COLUMNS)}: {fault}")
        code = Code(
            recording=paths[row["recording"]], frame=row["frame"], x=row["x"], y=row["y"], label=str(label)
        )
        rows.append(CodeRow(code, row.get(CHOSEN_BY, ""), number))
    return rows


def _point(code: Code) -> tuple[Path, int, float, float]:
    return code.recording, code.frame, code.x, code.y


def add_codes(file: SceneFile, codes: Sequence[Code], notes: Mapping[str, str] | None = None) -> Path:
    """Add rows to the scene's table, which is made and named in the scene file if need be. Returns its path.

    The codes' recordings are absolute paths. `notes` are further cells for each new row, by header.
    Everything that the table already holds stays as it is.
    """
    scene = file.draft()
    if scene.rule != "objects":
        raise InputError(f'{file.path}: only rule "objects" learns from codes, and this is "{scene.rule}".')
    names = ["none", SKIP, *scene.labels, *scene.objects]
    for code in codes:
        if code.label not in names:
            raise InputError(f"{file.path}: has no label or object '{code.label}'.")
    path = table_path(file)
    # Codes written in the scene file itself move to the table, which takes their place.
    inline = [row.code for row in scene_rows(file)] if scene.coded else []
    if not path.exists():
        refuse_inside_recording(path)
        write_text(path, ",".join(COLUMNS) + "\n")
    _append(path, inline, {})
    _append(path, codes, notes or {})
    if not isinstance(scene.codes, Path):
        file.update({"codes": None})
        file.update({"codes": path.name})
    return path


def remove_code(file: SceneFile, code: Code) -> None:
    """Take the last row for this code's point out of the table, whatever its label. Other lines stay."""
    path = table_path(file)
    numbers = [row.number for row in scene_rows(file) if _point(row.code) == _point(code)]
    if not (numbers and path.exists()):
        return
    layout = layout_of(path, COLUMNS).of_whole_file()
    last_line = line_number(path, numbers[-1], COLUMNS)
    ends = [layout.header_line, *(line for line, _ in layout.rows(with_blank=True))]
    first_line = ends[ends.index(last_line) - 1] + 1  # a cell may hold a line break
    with layout.lines() as lines:
        kept = [text for line, text in enumerate(lines, 1) if not first_line <= line <= last_line]
    with atomic_path(path) as scratch:
        scratch.write_text("".join(kept), encoding=layout.encoding, newline="")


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
            "recording": as_plain_text(relative_path(code.recording, path.parent).as_posix()),
            "frame": str(code.frame),
            "x": str(round(code.x, 2)).replace(".", decimal_mark),
            "y": str(round(code.y, 2)).replace(".", decimal_mark),
            "label": as_plain_text(code.label),
        }
        | {header: as_plain_text(cell) for header, cell in notes.items()}
        for code in codes
    ]
    columns = COLUMNS | {header: Column([header], "text", required=False) for header in notes}
    try:
        update_rows(path, columns, "coded_at", pa.Table.from_pylist(rows))
    except UnicodeEncodeError:
        raise InputError(f"{path}: cannot hold these letters. Save it again as 'CSV UTF-8'.") from None
