"""Reading the table of codes: fixations that a person labelled, to learn from."""

import math
from pathlib import Path

from gazerange.errors import InputError, suggestion
from gazerange.scenes.scene import Code, Scene
from gazerange.tables import Column, line_number, read_table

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
