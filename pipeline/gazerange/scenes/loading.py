"""Reading a scene from a file or a preset."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from gazerange.errors import InputError
from gazerange.files import read_text
from gazerange.scenes.scene import MODEL_KEYS, Scene

PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.toml"))}

Model = TypeVar("Model", bound=BaseModel)


def load_scene(source: str | Path) -> Scene:
    """Read a preset or a TOML file. Paths in it come back absolute, so the scene stands on its own."""
    path = PRESETS.get(str(source), Path(source))
    if not path.is_file():
        raise InputError(f"{source}: no such scene file. The presets are {' and '.join(PRESETS)}.")
    return parse_scene(read_text(path), path)


def parse_scene(text: str, path: Path) -> Scene:
    """The scene that `text` would be if it were saved at `path`."""
    scene, folder = parse_toml(text, path, Scene), path.resolve().parent
    settings = with_codes_read(scene, folder).model_dump()
    taught = [example for thing in settings["objects"].values() for example in thing["examples"]]
    for example in [*taught, *settings["counter_examples"], *settings["codes"]]:
        example["recording"] = (folder / example["recording"]).resolve()
    for key in MODEL_KEYS.values():
        if settings[key] and (folder / settings[key]).is_dir():
            settings[key] = str((folder / settings[key]).resolve())
    return Scene.model_validate(settings)


def with_codes_read(scene: Scene, folder: Path) -> Scene:
    """With the rows of its table of codes, whose path is relative to `folder`."""
    if not isinstance(scene.codes, Path):
        return scene
    from gazerange.scenes.codes import read_codes  # it needs pandas, which `--help` does without

    codes = read_codes(folder / scene.codes, scene)
    if not codes and not any(scene.object_labels.values()):
        raise InputError(f"{folder / scene.codes}: has no codes yet, and the scene has no objects to go by.")
    return scene.model_copy(update={"codes": codes})


def parse_toml(text: str, path: Path, model: type[Model]) -> Model:
    try:
        return validated(tomllib.loads(text), model, str(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def validated(given: Any, model: type[Model], source: str) -> Model:
    """Check parsed input against a model; the error names the source, the key and the first fault."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] not in ("value_error", "missing") and isinstance(fault["input"], str | int | float):
            cause += f", not {fault['input']!r}"
        raise InputError(": ".join(part for part in (source, key, cause) if part)) from None
