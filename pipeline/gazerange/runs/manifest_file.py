"""run.json on disk. Its paths are relative to the run, so that it moves with its study."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gazerange.errors import InputError
from gazerange.files import read_text, write_text
from gazerange.paths import relative_path
from gazerange.runs.layout import MANIFEST_NAME, ORIGIN_NAME, SCENE_NAME
from gazerange.runs.manifest import FORMAT_VERSION, Manifest
from gazerange.scenes.loading import validated
from gazerange.scenes.saving import scene_toml
from gazerange.scenes.scene import MODEL_KEYS

SCENE_TITLE = "The scene of this run, which each labelling writes anew."


def read_manifest(folder: Path) -> Manifest:
    """In today's format whichever it was written in, and with absolute paths."""
    path = folder / MANIFEST_NAME
    try:
        given = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    if not isinstance(given, dict) or "format_version" not in given:
        raise InputError(f"{path}: not written by gazerange, so {folder} is not a run.")
    if given["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"{path}: unknown format version {given['format_version']}. Upgrade gazerange.")
    if given["format_version"] == 1:
        _upgrade_from_1(given)
    origin = Path(read_text(folder / ORIGIN_NAME)) if (folder / ORIGIN_NAME).is_file() else folder

    def absolute(stored: Path) -> Path:
        """A run that moved without its study finds it from where the run used to be."""
        here, before = (Path(os.path.normpath(start / stored)) for start in (folder, origin))
        is_outside = stored.parts[:1] == ("..",)
        return before if is_outside and not here.exists() and before.exists() else here

    return with_paths(validated(given, Manifest, str(path)), absolute)


def write_manifest(manifest: Manifest, folder: Path, into: Path) -> None:
    """Write the files that describe the run at `folder` into that folder or its staging one."""
    stored = with_paths(manifest, lambda path: relative_path(folder / path, folder))
    write_text(into / ORIGIN_NAME, str(folder))
    write_text(into / SCENE_NAME, scene_toml(stored.scene, SCENE_TITLE))
    write_text(into / MANIFEST_NAME, stored.model_dump_json(indent=2) + "\n")


def with_paths(manifest: Manifest, changed: Callable[[Path], Path]) -> Manifest:
    """A copy with every path put through `changed`."""

    def converted(value: Any) -> Any:
        if isinstance(value, dict):
            return {converted(key): converted(part) for key, part in value.items()}
        if isinstance(value, list):
            return [converted(part) for part in value]
        return changed(value) if isinstance(value, Path) else value

    fields = converted(manifest.model_dump())
    for role, key in MODEL_KEYS.items():
        pin = manifest.models.get(role)
        if pin and pin.folder and Path(fields["scene"][key] or "") == pin.folder:
            fields["scene"][key] = changed(pin.folder).as_posix()
    return Manifest.model_validate(fields)


def _upgrade_from_1(given: dict[str, Any]) -> None:
    """Format 1 spelt out the default task events, and let them be absent. Its absolute paths still serve."""
    given["format_version"] = FORMAT_VERSION
    task = given.get("scene", {}).get("task", {})
    for edge in ("start", "end"):
        if task.get(edge) == f"task.{edge}":
            del task[edge]
