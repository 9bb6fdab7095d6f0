"""Where commands may write: never inside a recording, and never over a file that is the user's own.

Earlier output is known by its content, so it is still known after a copy or a move.
"""

import json
from collections.abc import Callable
from pathlib import Path

from gazerange.errors import InputError
from gazerange.recordings import plain
from gazerange.recordings.discovery import READERS, TOBII_G2_NAMES
from gazerange.recordings.folder import VIDEO_PATTERNS, Folder

# Whether a file holds what gazerange writes under that name.
IsOwn = Callable[[Path], bool]

GAZE_PATTERNS = ("*gaze*", "*.csv", "*.tsv", "*.pldata", "pupil_data")
FRAME_PATTERNS = (*VIDEO_PATTERNS, "*timestamps*", "*.time", "info*.json", "recording.g3")
HEAD_BYTES = 4096


def refuse_inside_recording(path: str | Path) -> None:
    """Refuse a file or folder that is, or would lie inside, any recording, also one outside this job."""
    path = Path(path).resolve()
    for folder in (path, *path.parents):
        if _is_recording(folder):
            raise InputError(
                f"{path}: lies inside a recording ({folder}), which is never written to. "
                "Choose a place outside it."
            )


def check_output(path: Path, is_own: IsOwn) -> None:
    """Refuse to write the file `path`, unless it is new or gazerange's own earlier output."""
    refuse_inside_recording(path)
    refuse_foreign_file(path, is_own)


def refuse_foreign_file(path: Path, is_own: IsOwn) -> None:
    for parent in path.parents:
        if parent.is_file():
            raise InputError(f"{parent}: is a file, and a folder is needed. Choose another place.")
    if path.exists() and not (path.is_file() and is_own(path)):
        raise InputError(
            f"{path}: exists, and is not as gazerange writes it, so it is not replaced. "
            "Move it, or choose another place."
        )


def head_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def table_with(*headers: str) -> IsOwn:
    """A table with one of these header lines. One that a user has added a column to is theirs."""
    own = [header.encode() for header in headers]
    return lambda path: head_of(path).partition(b"\n")[0].rstrip() in own


def json_with(*keys: str) -> IsOwn:
    def is_own(path: Path) -> bool:
        try:
            content = json.loads(path.read_bytes())
        except ValueError:
            return False
        return isinstance(content, dict) and set(keys) <= set(content)

    return is_own


def _is_recording(path: Path) -> bool:
    try:
        folder = Folder.at(path)
    except InputError:
        return False  # absent, a file, or closed to this user
    if folder.find(*TOBII_G2_NAMES):  # which no reader takes
        return True
    # Readers claim a folder for one stray file, which must not rule out all of a user's Downloads.
    frames = set(folder.matching(*FRAME_PATTERNS))
    gaze = set(folder.matching(*GAZE_PATTERNS))
    has_both = bool(frames and gaze) and len(frames | gaze) > 1
    readers = [reader for reader in READERS if reader.recognises(folder)] if has_both else []
    return plain.has_gaze_table(folder) if readers == [plain] else bool(readers)
