"""Setting a scene's labels and their meanings, without losing what was taught with them."""

from collections.abc import Sequence

import tomlkit

from gazerange.errors import InputError
from gazerange.labels import plain_word
from gazerange.scenes.codes import scene_rows
from gazerange.scenes.editing import SceneFile


def set_labels(file: SceneFile, meanings: Sequence[tuple[str, str]]) -> None:
    """Pairs of name and meaning, in key order. A label that stays keeps its other settings."""
    scene, names = file.draft(), [plain_word(name) for name, _ in meanings]
    if not names:
        raise InputError("Give at least one label.")
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two labels are called '{name}'.")
    coded = {row.code.label for row in scene_rows(file)} - set(scene.objects)
    for name in scene.labels:
        if name in coded and name not in names:
            raise InputError(
                f"Some fixations are coded '{name}', so that label has to stay. "
                "Undo them, or start `teach` with a new scene file."
            )
    table = tomlkit.table()
    for name, (_, meaning) in zip(names, meanings, strict=True):
        settings = scene.labels[name].model_dump() if name in scene.labels else {}
        settings["meaning"] = meaning.strip()
        table[name] = tomlkit.inline_table()
        table[name].update({key: value for key, value in settings.items() if value})
    file.update({"labels": table})
