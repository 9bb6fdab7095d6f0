"""Renaming and removing objects, so that the codes which name them stay usable."""

from pathlib import Path

import pyarrow as pa

from gazerange.errors import InputError
from gazerange.labels import RESERVED_WORDS, plain_word
from gazerange.scenes.codes import COLUMNS, table_path
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.scene import Scene
from gazerange.tables import as_plain_text, read_table, update_rows


def check_object_name(scene: Scene, name: str, label: str) -> None:
    """A code names an object or a label, so an object with `label` must not give old codes a new meaning."""
    word = plain_word(name)
    if word in RESERVED_WORDS:
        raise InputError(f"'{name}' already has a meaning in label tables. Give another name.")
    if word in scene.labels and word != label:
        raise InputError(f"'{name}' is a label, so an object of that name must have that label.")


def rename_object(file: SceneFile, name: str, new_name: str, label: str) -> None:
    """`label` is the object's, or "none"."""
    scene = file.draft()
    if name not in scene.objects:
        raise InputError(f"{file.path}: has no object '{name}' any more.")
    if any(plain_word(other) == plain_word(new_name) for other in scene.objects if other != name):
        raise InputError(f"There is already an object '{new_name}'. Give another name.")
    check_object_name(scene, new_name, label)
    if new_name == name:
        return
    if name in scene.object_metres and label != scene.label_at(scene.object_metres[name]):
        raise InputError(
            f"'{name}' has its label by its name, since its `distance` is in metres. Keep the name."
        )
    _relabel_table(file, name, new_name)
    file.rename_object(name, new_name)
    if label not in ("none", scene.label_at(scene.objects[name].distance)):  # it had the label by its name
        file.update_object(new_name, {"distance": label})


def remove_object(file: SceneFile, name: str, label: str) -> None:
    """Its codes keep its `label`, which may be "none"."""
    _relabel_table(file, name, label)
    file.remove_object(name, label)


def _relabel_table(file: SceneFile, name: str, new_name: str) -> None:
    scene, path = file.draft(), table_path(file)
    if not (isinstance(scene.codes, Path) and path.exists()):
        return
    # As in reading the table, letter case counts only where it tells two names apart.
    others = {"none", *scene.labels, *scene.objects} - {name}
    cells = set(read_table(path, COLUMNS)["label"]) - others
    rows = [
        {"old": cell, "label": as_plain_text(new_name)}
        for cell in cells
        if cell.casefold() == name.casefold()
    ]
    if not rows:
        return
    try:
        update_rows(path, {"old": COLUMNS["label"], **COLUMNS}, "old", pa.Table.from_pylist(rows))
    except UnicodeEncodeError:
        raise InputError(f"{path}: cannot hold '{new_name}'. Save it again as 'CSV UTF-8'.") from None
