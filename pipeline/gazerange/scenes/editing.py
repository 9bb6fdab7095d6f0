"""Changing a scene file one step at a time, with its comments and layout kept."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import tomlkit
from pydantic import model_validator
from tomlkit.items import AoT, InlineTable

from gazerange.errors import InputError
from gazerange.files import read_text, write_text
from gazerange.paths import relative_path
from gazerange.scenes.layout import with_comments_in_place, with_object_renamed
from gazerange.scenes.loading import PRESETS, parse_scene, parse_toml
from gazerange.scenes.parts import Example
from gazerange.scenes.scene import Scene


class DraftScene(Scene):
    """A scene that may still lack what its rule needs. Its paths are as the file gives them."""

    @model_validator(mode="after")
    def _complete_for_its_rule(self) -> Self:
        return self


class SceneFile:
    """Every call starts from what is on disk, so edits made meanwhile in a text editor are kept."""

    def __init__(self, path: str | Path) -> None:
        if str(path) in PRESETS:
            raise InputError(f"{path} is a preset, which cannot be changed. Copy {PRESETS[str(path)]} first.")
        self.path = Path(path).resolve()
        self._lock = threading.Lock()

    def draft(self) -> DraftScene:
        return parse_toml(self._text(), self.path, DraftScene)

    def scene(self) -> Scene:
        """The scene as labelling would load it."""
        return parse_scene(self._text(), self.path)

    def lacks(self) -> str:
        """What keeps the scene from labelling, or nothing."""
        try:
            self.scene()
        except InputError as error:
            return str(error).removeprefix(f"{self.path}: ")
        return ""

    def segmenter(self) -> str | None:
        """The draft's segmenter: a model's name, or an absolute folder."""
        name = self.draft().segmenter
        return name and self._model(name)

    def detector(self) -> str:
        return self._model(self.draft().detector)

    def recording_of(self, example: Example) -> Path:
        return (self.path.parent / example.recording).resolve()

    def update(self, settings: Mapping[str, Any]) -> None:
        """Set top-level keys. Here and below, None removes a key."""
        with self._editing() as document:
            _update(document, settings)

    def update_zones(self, roles: Mapping[str, str | None]) -> None:
        with self._editing() as document:
            _update(document.setdefault("zones", tomlkit.table()), roles)

    def update_object(self, name: str, settings: Mapping[str, Any]) -> None:
        """Add the object if it is new."""
        with self._editing() as document:
            _update(_object_table(document, name), settings)

    def rename_object(self, name: str, new_name: str) -> None:
        """Within this file only: `scenes.renaming` also changes the table of codes."""
        with self._editing(lambda text: with_object_renamed(text, name, new_name)) as document:
            for role in _roles_of(document, name):
                document["zones"][role] = new_name
            _relabel_own_codes(document, name, new_name)

    def remove_object(self, name: str, code_label: str = "none") -> None:
        """Codes in this file that name the object get `code_label` instead."""
        with self._editing() as document:
            document.get("objects", {}).pop(name, None)
            for role in _roles_of(document, name):
                document["zones"].pop(role)
            _relabel_own_codes(document, name, code_label)

    def add_example(self, name: str | None, example: Example) -> None:
        """`name` is None for a counter-example. The example's recording is an absolute path."""
        row = tomlkit.inline_table()
        recording = relative_path(example.recording, self.path.parent).as_posix()
        row.update({"recording": recording, "frame": example.frame})
        for key, pixels in (("point", example.point), ("box", example.box)):
            if pixels:
                row[key] = [int(value) if value.is_integer() else value for value in pixels]
        with self._editing() as document:
            table, key = _examples_place(document, name)
            examples = table.setdefault(key, tomlkit.array().multiline(True))
            examples.append(row.unwrap() if isinstance(examples, AoT) else row)

    def remove_example(self, name: str | None, example: Example) -> None:
        """The example is one of the draft's."""
        with self._editing() as document:
            table, key = _examples_place(document, name)
            examples = [Example.model_validate(row.unwrap()) for row in table.get(key, [])]
            if example not in examples:
                raise InputError(f"{self.path}: that example is no longer in the file.")
            del table[key][examples.index(example)]
            if len(examples) == 1:
                del table[key]

    def _model(self, name: str) -> str:
        return str(self.path.parent / name) if (self.path.parent / name).is_dir() else name

    def _text(self) -> str:
        return read_text(self.path) if self.path.exists() else ""

    @contextmanager
    def _editing(self, first: Callable[[str], str] = str) -> Iterator[tomlkit.TOMLDocument]:
        """`first` is a change to the text itself, for what tomlkit cannot do."""
        with self._lock:
            old = self._text()
            parse_toml(old, self.path, DraftScene)
            old += "\n" if old and not old.endswith("\n") else ""
            document = tomlkit.parse(first(old))
            yield document
            new = with_comments_in_place(old, tomlkit.dumps(document))
            parse_toml(new, self.path, DraftScene)
            write_text(self.path, new)


def _update(table: Any, settings: Mapping[str, Any]) -> None:
    for key, value in settings.items():
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value


def _roles_of(document: tomlkit.TOMLDocument, name: str) -> list[str]:
    return [role for role, player in document.get("zones", {}).items() if player == name]


def _relabel_own_codes(document: tomlkit.TOMLDocument, label: str, new_label: str) -> None:
    codes = document.get("codes")
    for code in codes if isinstance(codes, list) else ():
        if code["label"] == label:
            code["label"] = new_label


def _object_table(document: tomlkit.TOMLDocument, name: str) -> Any:
    objects = document.setdefault("objects", tomlkit.table(is_super_table=True))
    if name not in objects:
        # Among inline tables or dotted keys, a header would capture the lines after it.
        dotted = any(key.key == "objects" and key.is_dotted() for key, _ in document.body if key)
        objects[name] = (
            tomlkit.inline_table() if dotted or isinstance(objects, InlineTable) else tomlkit.table()
        )
    return document["objects"][name]


def _examples_place(document: tomlkit.TOMLDocument, name: str | None) -> tuple[Any, str]:
    return (document, "counter_examples") if name is None else (_object_table(document, name), "examples")
