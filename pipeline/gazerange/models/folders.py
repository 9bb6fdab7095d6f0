"""What a model folder holds, in the layout that transformers saves."""

import hashlib
import json
from functools import cache
from pathlib import Path

from gazerange.errors import InputError
from gazerange.files import read_text, sha256_of
from gazerange.models.pin import WEIGHTS, ModelPin

CONFIG = "config.json"
SETTINGS = ("*.json", "*.txt")


def missing_files(folder: Path, architecture: str = "") -> list[str]:
    needed = [(WEIGHTS,), (CONFIG,), ("preprocessor_config.json", "processor_config.json")]
    if architecture == "grounding-dino":
        # Without a vocabulary, transformers builds a tokenizer to which every word is unknown.
        needed.append(("tokenizer.json", "vocab.txt"))
    return [names[0] for names in needed if not any((folder / name).is_file() for name in names)]


def pin_of_folder(folder: Path) -> ModelPin:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    architecture = _architecture(folder / CONFIG) if (folder / CONFIG).is_file() else ""
    if missing := missing_files(folder, architecture):
        raise InputError(f"{folder}: not a whole model folder; it lacks {', '.join(missing)}")
    return ModelPin(
        name=folder.name,
        architecture=architecture,
        sha256=weights_sha256(folder / WEIGHTS),
        licence="unknown",
        date="",
        folder=folder,
        settings_sha256=settings_sha256(folder),
    )


def weights_sha256(path: Path) -> str:
    """Read once in a process, unless the file changes."""
    status = path.stat()
    return _sha256(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def settings_files(folder: Path) -> list[Path]:
    return [path for pattern in SETTINGS for path in folder.glob(pattern) if not path.name.startswith(".")]


def settings_sha256(folder: Path) -> str:
    listing = sorted((path.name, sha256_of(path)) for path in settings_files(folder))
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()


@cache
def _sha256(path: Path, version: tuple[int, ...]) -> str:
    return sha256_of(path)


def _architecture(config: Path) -> str:
    try:
        return str(json.loads(read_text(config))["model_type"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{config}: not a transformers configuration with a `model_type`") from None
