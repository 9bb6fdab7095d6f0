"""`gazerange models`: list, fetch, verify and pin."""

import filecmp
import re
import shutil
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from gazerange.arguments import as_list
from gazerange.errors import GazerangeError, InputError, explain, suggestion
from gazerange.files import atomic_path
from gazerange.models.folders import pin_of_folder, settings_files
from gazerange.models.lock import locked_pins, read_lock, user_lock, write_pin
from gazerange.models.pin import ModelPin, fixed_revision
from gazerange.models.weights import check_folder, download, local_folder, model_folder

# What the presets and the default method load.
DEFAULT_MODELS = ("grounding-dino-tiny", "sam2.1-hiera-tiny", "dinov2-small")

Names = str | Sequence[str]


class ModelStatus(BaseModel):
    pin: ModelPin
    status: Literal["absent", "present", "verified", "failed"]  # "present" has not been hashed
    folder: Path | None = None
    error: str | None = None


class Models(BaseModel):
    models: dict[str, ModelStatus]
    user_lock: Path
    user_pins: list[str]  # the names that come from `user_lock`

    @property
    def errors(self) -> list[str]:
        return [model.error for model in self.models.values() if model.error]


def list_models() -> Models:
    """Every pinned model, and whether it is on this computer."""

    def status(pin: ModelPin) -> ModelStatus:
        folder = local_folder(pin)
        return ModelStatus(pin=pin, status="present" if folder else "absent", folder=folder)

    return _each(list(locked_pins()), status)


def fetch(names: Names = (), to: str | Path | None = None) -> Models:
    """Download and verify models, by default those the presets use; `to` gets a copy of each to carry."""

    def status(pin: ModelPin) -> ModelStatus:
        folder = model_folder(pin)
        if to is not None:
            folder = _copy(folder, pin.weights_file, Path(to) / pin.name)
            check_folder(pin, folder)
        return ModelStatus(pin=pin, status="verified", folder=folder)

    return _each(names or DEFAULT_MODELS, status)


def verify(names: Names = ()) -> Models:
    """Hash the named models, or all that are on this computer, without downloading anything."""

    def status(pin: ModelPin) -> ModelStatus:
        if folder := local_folder(pin):
            check_folder(pin, folder)
        elif names:
            raise GazerangeError(
                f"{pin.name} is not on this computer. Run `gazerange models fetch {pin.name}`."
            )
        return ModelStatus(pin=pin, status="verified" if folder else "absent", folder=folder)

    return _each(names or list(locked_pins()), status)


def pin(
    name: str,
    *,
    repository: str | None = None,
    revision: str | None = None,
    folder: str | Path | None = None,
    licence: str | None = None,
) -> Models:
    """Make `name` stand for one commit on the Hub, or for a folder as it is now, in the user's lock file."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(f"'{name}' cannot name a model. Use letters, digits, '.', '-' and '_'.")
    earlier = locked_pins().get(name)
    if earlier and revision:
        repository = repository or earlier.repository
    if folder is not None and not (repository or revision):
        found = pin_of_folder(Path(folder).expanduser().resolve())
    elif folder is None and repository and revision:
        found = _pin_of_commit(repository, revision)
    else:
        raise InputError("Give either --repository with --revision, or --folder.")
    if licence is None and earlier and repository and earlier.repository == repository:
        licence = earlier.licence
    entry = {"name": name, "licence": licence or found.licence, "date": date.today().isoformat()}
    write_pin(user_lock(), found.model_copy(update=entry))
    return verify(name)


def _pin_of_commit(repository: str, revision: str) -> ModelPin:
    try:
        fixed_revision(revision)
    except ValueError as error:
        raise InputError(f"revision {error}") from None
    source = {"repository": repository, "revision": revision, "folder": None, "settings_sha256": None}
    return pin_of_folder(download(repository, revision)).model_copy(update=source)


def _each(names: Names, status_of: Callable[[ModelPin], ModelStatus]) -> Models:
    """One model's failure does not stop the others."""
    pins, wanted = locked_pins(), as_list(names)
    for name in wanted:
        if name not in pins:
            raise InputError(f"No model '{name}' in models.lock. {suggestion(name, pins)}")
    statuses = {}
    for name in wanted:
        try:
            statuses[name] = status_of(pins[name])
        except (GazerangeError, OSError) as error:
            statuses[name] = ModelStatus(pin=pins[name], status="failed", error=explain(error))
    own = read_lock(user_lock()) if user_lock().exists() else {}
    return Models(models=statuses, user_lock=user_lock(), user_pins=[name for name in wanted if name in own])


def _copy(folder: Path, weights_file: str, target: Path) -> Path:
    from gazerange.outputs import check_output  # loads every reader, which a worker's models do not need

    paths = [*settings_files(folder), folder / weights_file]
    for path in paths:
        # Weights that differ may be the user's own, trained from these.
        check_output(target / path.name, partial(filecmp.cmp, path, shallow=False))
    for path in paths:
        with atomic_path(target / path.name) as scratch:
            shutil.copyfile(path, scratch)
    return target
