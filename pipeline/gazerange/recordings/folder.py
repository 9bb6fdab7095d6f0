"""The files in a recording's folder, whatever their letter case."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from gazerange.errors import InputError
from gazerange.files import read_text
from gazerange.recordings.video import Video
from gazerange.tables import has_column

VIDEO_PATTERNS = ("*.mp4", "*.mov", "*.m4v", "*.mkv", "*.avi", "*.wmv")
UNFINISHED_PATTERNS = ("*.crdownload", "*.part", "*.download")
# Files that hold a video and cannot be read as one, by their suffix.
UNUSABLE_VIDEOS = {
    ".writing": "an unfinished video, left when the recording program crashed. Repair it with a tool such as "
    "untrunc and save it without '.writing'",
    ".mjpeg": "a raw MJPEG stream, which has no index of its frames. Put it into an MP4 of the same name, "
    "frame for frame: ffmpeg -i NAME.mjpeg -c copy NAME.mp4",
}


@dataclass(frozen=True)
class Folder:
    path: Path
    names: tuple[str, ...]

    @classmethod
    def holding(cls, path: Path, names: Iterable[str]) -> "Folder":
        """Hidden files, such as the `._` ones from macOS, are left out."""
        return cls(path, tuple(sorted(name for name in names if not name.startswith("."))))

    @classmethod
    def at(cls, path: Path) -> "Folder":
        try:
            return cls.holding(path, (entry.name for entry in path.iterdir() if not entry.is_dir()))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None

    def matching(self, *patterns: str) -> list[Path]:
        """In the order of the patterns."""
        return [
            self.path / name
            for pattern in patterns
            for name in self.names
            if fnmatchcase(name.lower(), pattern.lower())
        ]

    def find(self, *patterns: str) -> Path | None:
        return next(iter(self.matching(*patterns)), None)

    def require(self, *names: str) -> Path:
        if path := self.find(*names):
            return path
        raise InputError(
            f"{self.path / names[0]}: missing. If the download was still running when it was unzipped, "
            "unzip it again."
        )

    def has_column(self, name: str, *headers: str) -> bool:
        """False for an absent or unreadable table too: its reader will say what is wrong."""
        try:
            path = next((self.path / own for own in self.names if own.lower() == name.lower()), None)
            return path is not None and has_column(path, headers)
        except InputError:
            return False

    def unusable_video(self, *stems: str) -> str | None:
        """What is wrong with a video under one of these names, unless a usable one stands in for it."""
        usable = {path.stem.lower() for path in self.matching(*VIDEO_PATTERNS)}
        for suffix, fault in UNUSABLE_VIDEOS.items():
            for path in self.matching(*(stem + middle + suffix for stem in stems for middle in ("", ".*"))):
                if path.name.lower().split(".")[0] not in usable:
                    return f"{path}: {fault}. Or move it out, to do without it."
        return None

    def only_video(self, ignoring: Iterable[str] = ()) -> Video | None:
        ignored = self.matching(*ignoring)
        paths = [path for path in self.matching(*VIDEO_PATTERNS) if path not in ignored]
        if len(paths) > 1:
            raise InputError(
                f"{self.path}: {len(paths)} videos in one folder ({', '.join(path.name for path in paths)}). "
                "Keep the scene video and move the others out."
            )
        if not paths and (unfinished := self.find(*UNFINISHED_PATTERNS)):
            raise InputError(f"{unfinished}: this download has not finished.")
        if not paths and (fault := self.unusable_video("*")):
            raise InputError(fault)
        return Video((paths[0],)) if paths else None


def is_video_name(name: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for pattern in VIDEO_PATTERNS)


def read_json(path: Path | None) -> dict[str, Any]:
    """The object in a JSON file; empty if there is no file."""
    if path is None:
        return {}
    try:
        content = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: empty, cut short or not JSON ({error}). Copy it again.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: holds no JSON object. Copy it again.")
    return content
