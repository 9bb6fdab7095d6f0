"""Paths in files that move between folders and computers."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import PlainSerializer

# Written with forward slashes, which every system reads.
PortablePath = Annotated[Path, PlainSerializer(Path.as_posix, return_type=str, when_used="json")]


def relative_path(path: Path, start: Path) -> Path:
    """Both are absolute. Windows has no relative path between drives, so there `path` stays as it is."""
    return Path(os.path.relpath(path, start)) if path.drive == start.drive else path
