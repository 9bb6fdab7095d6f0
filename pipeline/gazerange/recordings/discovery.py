"""Finding recordings under the user's paths, and opening them whatever their format."""

import logging
import os
from collections.abc import Container, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from types import ModuleType

from gazerange.arguments import as_list
from gazerange.errors import InputError, explain
from gazerange.recordings import glasses_tools, neon_cloud, neon_native, plain, pupil_core, tobii_g3
from gazerange.recordings.folder import UNFINISHED_PATTERNS, VIDEO_PATTERNS, Folder
from gazerange.recordings.names import unique_names
from gazerange.recordings.recording import Recording
from gazerange.tables import read_headers
from gazerange.times import NS_PER_S

Paths = str | Path | Sequence[str | Path]

# Each has `recognises(folder)` and `read(folder)`. The first that recognises a folder reads it.
READERS = (neon_native, glasses_tools, tobii_g3, pupil_core, neon_cloud, plain)
ARCHIVE_PATTERNS = ("*.zip", "*.7z", "*.rar", "*.tar", "*.tar.gz", "*.tgz")
TOBII_G2_NAMES = ("livedata.json*", "fullstream.mp4")
# What the Players and other tools keep inside a recording belongs to that recording.
TOOL_FOLDERS = ("export", "exports", "*_export", "neon_player", "offline_data")
EXPORT_NAMES = ("export_info.csv", "gazeData.tsv")
MAX_LENGTH_H = 12

log = logging.getLogger(__name__)


def find_recordings(paths: Paths) -> dict[str, Path]:
    """The absolute folder of every recording at or below `paths`, by a name that is unique among them."""
    given = as_list(paths)
    if not given:
        raise InputError("No recordings were given.")
    return unique_names(folder for path in given for folder in _recordings_at(Path(path)))


def open_recording(folder: str | Path) -> Recording:
    """Read a recording, raising InputError where its files cannot be used or disagree."""
    files = Folder.at(Path(folder))
    if obstacle := _surface_export(files):
        raise InputError(obstacle)
    if (reader := _reader_of(files)) is None:
        raise InputError(_obstacle(files) or f"{folder}: not a recording of any known format.")
    try:
        recording: Recording = reader.read(files)
    except OSError as error:
        raise InputError(explain(error)) from None
    _check_times(recording)
    return recording


def _recordings_at(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such folder.")
    if not path.is_dir():
        alone = Folder(path.parent, (path.name,))
        raise InputError(_obstacle(alone) or f"{path}: is a file. Give the recording's folder.")
    found: set[Path] = set()
    obstacles = []
    for folder, is_recording in _walk(path.resolve()):
        if is_recording and (owner := _exported_from(folder, found)):
            obstacles.append(f"{folder.path}: an export inside the recording {owner}.")
        elif is_recording:
            found.add(folder.path)
        elif obstacle := _obstacle(folder):
            obstacles.append(obstacle)
    if not found:
        expected = "A recording is a folder with a tracker's export, or with a video and a gaze.csv."
        raise InputError(obstacles[0] if obstacles else f"{path}: no recording found. {expected}")
    for obstacle in obstacles:
        log.warning("Left out %s", obstacle)
    return sorted(found)


def _walk(top: Path) -> Iterator[tuple[Folder, bool]]:
    """Each folder once, through links too, and whether it is a recording."""
    seen: set[Path] = set()
    walk = os.walk(top, onerror=lambda error: log.warning("Left out %s", explain(error)), followlinks=True)
    for parent, children, names in walk:
        folder = Folder.holding(Path(parent).resolve(), names)
        if folder.path in seen:
            children.clear()
            continue
        seen.add(folder.path)
        is_recording = _reader_of(folder) is not None and not _surface_export(folder)
        skipped = ("__macosx", ".*", *(TOOL_FOLDERS if is_recording else ()))
        children[:] = sorted(
            name for name in children if not any(fnmatchcase(name.lower(), each) for each in skipped)
        )
        yield folder, is_recording


def _exported_from(folder: Folder, recordings: Container[Path]) -> Path | None:
    """The recording around `folder`, unless `folder` looks like a recording in its own right."""
    owner = next((parent for parent in folder.path.parents if parent in recordings), None)
    if owner is None:
        return None
    is_named_so = "export" in str(folder.path.relative_to(owner)).lower()
    is_export = is_named_so or folder.find(*EXPORT_NAMES) or not folder.find(*VIDEO_PATTERNS)
    return owner if is_export else None


def _reader_of(folder: Folder) -> ModuleType | None:
    return next((reader for reader in READERS if reader.recognises(folder)), None)


def _obstacle(folder: Folder) -> str | None:
    """Why something that the user may take for a recording is not one."""
    if unfinished := folder.find(*UNFINISHED_PATTERNS):
        return f"{unfinished}: this download has not finished. Unzip it once it has."
    for archive in folder.matching(*ARCHIVE_PATTERNS):
        if not archive.with_suffix("").is_dir():
            return f"{archive}: still zipped. Unzip it and give the folder."
    if folder.find(*TOBII_G2_NAMES):
        return (
            f"{folder.path}: a Tobii Pro Glasses 2 recording, which is not read as it is. Convert it with "
            "glassesTools (github.com/dcnieho/glassesTools) and give the folder that it writes."
        )
    return _surface_export(folder) or folder.unusable_video("*")


def _surface_export(folder: Folder) -> str | None:
    if (path := folder.find("gaze.csv")) is None:
        return None
    try:
        headers = " ".join(read_headers(path)).lower()
    except InputError:
        return None  # its reader will say what is wrong
    if ("on surface" in headers or "in reference image" in headers) and "gaze x [px]" not in headers:
        return (
            f"{path}: a Marker Mapper or Reference Image Mapper export, with gaze in surface coordinates and "
            "not in the scene video's pixels. Download 'Timeseries Data + Scene Video' from Pupil Cloud."
        )
    return None


def _check_times(recording: Recording) -> None:
    gaze_ns = recording.gaze["timestamp_ns"].to_numpy()
    frames_ns = recording.frame_times_ns if len(recording.frame_times_ns) else gaze_ns
    frames_s, gaze_s = frames_ns[[0, -1]] / NS_PER_S, gaze_ns[[0, -1]] / NS_PER_S
    if gaze_s[1] < frames_s[0] or gaze_s[0] > frames_s[1]:
        raise InputError(
            f"{recording.path}: the gaze ({gaze_s[0]:.1f} to {gaze_s[1]:.1f} s) and the video "
            f"({frames_s[0]:.1f} to {frames_s[1]:.1f} s) do not overlap in time. "
            "They come from different recordings, or use different clocks."
        )
    for name, (first_s, last_s) in {"video": frames_s, "gaze": gaze_s}.items():
        if (hours := (last_s - first_s) / 3600) > MAX_LENGTH_H:
            raise InputError(
                f"{recording.path}: the {name} timestamps span {hours:,.1f} hours, and the limit is "
                f"{MAX_LENGTH_H}. Split the recording, or look for a wrong timestamp."
            )
