"""Model names and the exact files they stand for: the models.lock that ships, and the user's own."""

import os
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import RootModel

from gazerange.errors import InputError, suggestion
from gazerange.files import read_text, write_text
from gazerange.models.folders import pin_of_folder
from gazerange.models.pin import ModelPin
from gazerange.scenes.loading import parse_toml, validated

_IN_WHEEL = Path(__file__).with_name("models.lock")
SHIPPED_LOCK = _IN_WHEEL if _IN_WHEEL.exists() else Path(__file__).parents[3] / "models.lock"


def user_lock() -> Path:
    """Where `pin` writes. Its entries take precedence over the shipped ones."""
    return Path(os.environ.get("GAZERANGE_LOCK") or "~/.config/gazerange/models.lock").expanduser()


def locked_pins() -> dict[str, ModelPin]:
    return read_lock(SHIPPED_LOCK) | (read_lock(user_lock()) if user_lock().exists() else {})


def resolve(name_or_folder: str) -> ModelPin:
    """The pin for a name in models.lock, or for a model folder on this computer."""
    pins = locked_pins()
    if name_or_folder in pins:
        return pins[name_or_folder]
    folder = Path(name_or_folder).expanduser()
    if name_or_folder and folder.is_dir():
        return pin_of_folder(folder.resolve())
    raise InputError(
        f"'{name_or_folder}' is neither a model in models.lock nor a folder. {suggestion(folder.name, pins)}"
    )


def read_lock(path: Path) -> dict[str, ModelPin]:
    entries = parse_toml(read_text(path), path, RootModel[dict[str, dict[str, Any]]]).root
    return {
        name: validated(entry | {"name": name}, ModelPin, f"{path}: {name}")
        for name, entry in entries.items()
    }


def write_pin(path: Path, pin: ModelPin) -> None:
    """Add or replace one entry, keeping the file's others and its comments."""
    lock = tomlkit.parse(read_text(path) if path.exists() else "")
    lock[pin.name] = pin.model_dump(mode="json", exclude={"name"}, exclude_none=True)
    write_text(path, tomlkit.dumps(lock))
