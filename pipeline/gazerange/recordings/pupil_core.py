"""Pupil Core recordings, and Pupil Player's exports of them. Times are seconds from an arbitrary zero."""

from pathlib import Path

import msgpack
import numpy as np

from gazerange.arrays import Ints
from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.recordings import pupil_player, streams
from gazerange.recordings.folder import VIDEO_PATTERNS, Folder
from gazerange.recordings.pupil_player import GAZE_NAME
from gazerange.recordings.recording import Recording
from gazerange.recordings.time_order import joined_frame_times
from gazerange.recordings.video import Video
from gazerange.tables import Column, read_table

SIZE_PX = (1280, 720)  # Pupil Capture's default
FRAME_TIMES = {"timestamp": Column(["timestamps [seconds]"], "time")}
# Capture starts world_001.mp4 and so on when the camera reconnects.
SCENE_STEMS = ("world", "world_[0-9][0-9][0-9]")
# Player pairs frames and times from the start, whatever is left over. More than this suggests a cut video.
MAX_SPARE_FRAME_TIMES = 3
OLD_FORMAT_NAME = "pupil_data"
RECORDING_NAMES = ("info.player.json", "*.pldata", "*.intrinsics", OLD_FORMAT_NAME)


def recognises(folder: Folder) -> bool:
    if folder.has_column(GAZE_NAME, "gaze x [px]") or folder.find("gaze.csv"):
        return False  # Neon Player's
    if folder.find(GAZE_NAME, "info.player.json", "gaze.pldata", "world_timestamps.npy", OLD_FORMAT_NAME):
        return True
    return folder.has_column("world_timestamps.csv", "timestamps [seconds]")


def read(folder: Folder) -> Recording:
    is_export = bool(folder.find(GAZE_NAME)) or not folder.find(*RECORDING_NAMES)
    if not (gaze_paths := pupil_player.gaze_paths(folder)):
        if old_path := folder.find(OLD_FORMAT_NAME):
            raise InputError(
                f"{old_path}: the format of Pupil Capture before version 1.8 is not read. Open the "
                "recording in Pupil Player once, which converts it."
            )
        folder.require(GAZE_NAME if is_export else "gaze.pldata")
    video, time_paths = _scene(folder)
    size_px = video.size_px if video else SIZE_PX
    listed_ns = [_read_times(path) for path in time_paths]
    frames_ns = joined_frame_times(time_paths, listed_ns, video, MAX_SPARE_FRAME_TIMES)
    sources = pupil_player.read_sources(gaze_paths, frames_ns, size_px)
    gaze, blink_count, gaze_files = pupil_player.joined_gaze(sources)
    fixations, fixation_files = pupil_player.read_fixations(sources, frames_ns)
    events, event_files = pupil_player.read_events(folder, sources)
    lens_path = folder.find("world.intrinsics")
    others = (*time_paths, *gaze_files, *fixation_files, *event_files, lens_path)
    return Recording(
        path=folder.path,
        format="pupil-player" if is_export else "pupil-core",
        frame_times_ns=frames_ns,
        video=video,
        gaze=gaze,
        fixations=fixations,
        events=events,
        camera=_read_camera(lens_path, size_px) if lens_path else None,
        wearer=None,
        files=(*(video.paths if video else ()), *filter(None, others)),
        usual_size_px=SIZE_PX,
        blink_count=blink_count,
    )


def _scene(folder: Folder) -> tuple[Video | None, list[Path]]:
    if fault := folder.unusable_video(*SCENE_STEMS):
        raise InputError(fault)
    by_stem: dict[str, Path] = {}
    for path in folder.matching(
        *(each.replace("*", stem) for stem in SCENE_STEMS for each in VIDEO_PATTERNS)
    ):
        by_stem.setdefault(path.stem.lower(), path)  # MP4 before a converted copy
    if not by_stem:
        return None, folder.matching("world_timestamps.csv", "world_timestamps.npy")[:1]
    stems = sorted(by_stem)
    time_paths = [folder.require(f"{stem}_timestamps.csv", f"{stem}_timestamps.npy") for stem in stems]
    return Video(tuple(by_stem[stem] for stem in stems)), time_paths


def _read_times(path: Path) -> Ints:
    try:
        times_s = np.load(path) if path.suffix == ".npy" else read_table(path, FRAME_TIMES)["timestamp"]
    except (EOFError, ValueError):
        raise InputError(f"{path}: empty, truncated or corrupt. Copy it again.") from None
    return streams.to_ns(times_s, path)


def _read_camera(path: Path, size_px: tuple[int, int]) -> Camera | None:
    try:
        if (lens := msgpack.unpackb(path.read_bytes()).get(str(size_px))) is None:
            return None
        return Camera.checked(path, lens["camera_matrix"], lens["dist_coefs"], lens["cam_type"] == "fisheye")
    except (AttributeError, KeyError, TypeError, ValueError, msgpack.UnpackException):
        raise InputError(f"{path}: corrupt. Copy it again.") from None
