"""What the public calls accept alike."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any


def as_list(given: object) -> list[Any]:
    """One name, path or run, or several."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def as_paths(given: str | Path | Iterable[str | Path]) -> list[Path]:
    return [Path(path) for path in as_list(given)]
