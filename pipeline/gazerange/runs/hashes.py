"""The hashes by which a run knows each recording."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from gazerange.cache import Cache
from gazerange.hashing import file_hash
from gazerange.recordings.folder import VIDEO_PATTERNS
from gazerange.recordings.recording import Recording


def recording_hashes(
    recording: Recording, cache: Cache, files: Iterable[Path] | None = None
) -> dict[str, str]:
    """Of all its files or of those given, by path within the recording."""
    paths = recording.files if files is None else files
    return {name_within(path, recording.path): file_hash(path, cache) for path in paths}


def video_hash(hashes: Mapping[str, str]) -> str:
    """The video's parts among a recording's hashes, joined in order; "" if it has no video."""
    is_video = (any(fnmatchcase(name.lower(), pattern) for pattern in VIDEO_PATTERNS) for name in hashes)
    return "+".join(sha256 for sha256, wanted in zip(hashes.values(), is_video, strict=True) if wanted)


def are_other_videos(first: Mapping[str, str], second: Mapping[str, str]) -> bool:
    """False where either is an export without video."""
    videos = video_hash(first), video_hash(second)
    return all(videos) and videos[0] != videos[1]


def name_within(path: Path, folder: Path) -> str:
    """Some exports refer to a video outside their own folder."""
    return (path.relative_to(folder) if path.is_relative_to(folder) else Path(path.name)).as_posix()
