"""Finding recordings under the user's paths, and opening them whatever their format."""

from collections.abc import Sequence
from pathlib import Path

from gazerange.errors import InputError
from gazerange.recordings import neon_cloud
from gazerange.recordings.recording import Recording

Paths = str | Path | Sequence[str | Path]


def find_recordings(paths: Paths) -> dict[str, Path]:
    """The absolute folder of every recording at or below `paths`, by a name that is unique among them."""
    found: dict[str, Path] = {}
    for path in [paths] if isinstance(paths, str | Path) else paths:
        found |= {gaze.parent.name: gaze.parent for gaze in sorted(Path(path).resolve().rglob("gaze.csv"))}
    if not found:
        raise InputError(f"{paths}: no recording found")
    return found


def open_recording(folder: Path) -> Recording:
    """Read a recording, raising InputError where its files cannot be used or disagree."""
    return neon_cloud.read(folder)
