"""Neon's native format, from the phone or Cloud's "Native Recording Data", in one part or several."""

import re
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import av.logging
import numpy as np
import pandas as pd
from pupil_labs.neon_recording import NeonRecording

from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.recordings import neon_player, streams
from gazerange.recordings.folder import Folder, read_json
from gazerange.recordings.recording import Recording
from gazerange.recordings.time_order import joined_frame_times
from gazerange.recordings.video import Video
from gazerange.times import NO_MATCH, nearest_sample

# Importing Pupil Labs' library turns on all of FFmpeg's log messages, which would reach the terminal.
av.logging.set_level(None)

SCENE = "Neon Scene Camera v1"
# The files behind each of the library's streams.
STREAM_FILES = {
    "gaze": ("gaze_200hz.*", "gaze ps*.raw", "gaze ps*.time"),
    "worn": ("worn_200hz.raw", "worn ps*.raw"),
    "blinks": ("blinks ps*.raw", "blinks ps*.time"),
    "fixations": ("fixations ps*.raw", "fixations ps*.time"),
    "events": ("event.txt", "event.time"),
    "eyeball": ("eye_state ps*.raw", "eye_state ps*.time"),
    "pupil": ("eye_state ps*.raw", "eye_state ps*.time"),
    "imu": ("imu ps*.raw", "imu ps*.time", "extimu ps*.raw", "extimu ps*.time"),
}
GAZE_RECORD_BYTES = 8  # two float32, the size of an int64 time
WORN_MATCH_NS = 50_000_000
CALIBRATION_BYTES = 803
EMPTY_VIDEO_BYTES = 10_000
# The phone notes the times of a few frames that it then has no time to write.
MAX_SPARE_FRAME_TIMES = 60


def recognises(folder: Folder) -> bool:
    has_gaze = folder.find(*STREAM_FILES["gaze"]) and not folder.find("info.player.json")
    return bool(has_gaze or folder.find(f"{SCENE} ps*"))


def read(folder: Folder) -> Recording:
    if folder.find("PI world v1 ps*"):
        raise InputError(
            f"{folder.path}: Pupil Invisible's native format is not read. "
            "Download 'Timeseries Data + Scene Video' from Pupil Cloud."
        )
    video, time_paths = _scene(folder)
    events, lens_path = _stream(folder, "events"), folder.find("calibration.bin")
    # A .dtype file says how its stream's bytes are read.
    stream_paths = dict.fromkeys(folder.matching(*chain(*STREAM_FILES.values()), "*.dtype"))
    listed_ns = [np.fromfile(path, "<i8") for path in time_paths]
    blinks = _stream(folder, "blinks")
    recording = Recording(
        path=folder.path,
        format="neon-native",
        frame_times_ns=joined_frame_times(time_paths, listed_ns, video, MAX_SPARE_FRAME_TIMES),
        video=video,
        gaze=_read_gaze(folder),
        fixations=_read_fixations(folder),
        events=streams.event_table() if events is None else streams.event_table(events.time, events.event),
        camera=_read_camera(lens_path) if lens_path else None,
        wearer=str(read_json(folder.find("wearer.json")).get("name") or "") or None,
        files=(*(video.paths if video else ()), *time_paths, *stream_paths, *filter(None, [lens_path])),
        read_eye_states=partial(_read_eye_states, folder),
        read_imu=partial(_read_imu, folder),
        usual_size_px=streams.NEON_SIZE_PX,
        blink_count=None if blinks is None else len(blinks),
    )
    return neon_player.with_additions(recording)


def _part_number(path: Path) -> int:
    if match := re.search(r" ps(\d+)$", path.stem):
        return int(match[1])
    raise InputError(f"{path}: not named as a part (ps1, ps2, ...). If it is a copy, move it out.")


def _scene(folder: Folder) -> tuple[Video | None, list[Path]]:
    video_paths, time_paths = (
        sorted(folder.matching(f"{SCENE} ps*{suffix}"), key=_part_number) for suffix in (".mp4", ".time")
    )
    for path in video_paths or time_paths or [folder.path / f"{SCENE} ps1.mp4"]:
        folder.require(path.with_suffix(".time").name)
    # A part in which the camera never started has no times, and no video or an empty one.
    if not video_paths:
        return None, [path for path in time_paths if path.stat().st_size] or time_paths
    filmed = [path.stem for path in video_paths if path.stat().st_size > EMPTY_VIDEO_BYTES]
    time_paths = [path for path in time_paths if path.stat().st_size or path.stem in filmed] or time_paths
    return Video(tuple(folder.require(path.with_suffix(".mp4").name) for path in time_paths)), time_paths


def _stream(folder: Folder, name: str) -> Any:
    """One of the library's streams, or None if the recording lacks it."""
    paths = folder.matching(*STREAM_FILES[name])
    if not any(path.stat().st_size for path in paths):
        return None
    recording = NeonRecording(folder.path)
    # The library wants these only to move fixations' mean positions, which are not used here.
    recording.info = {"app_version": "0", "gaze_offset": [0, 0]}
    try:
        return getattr(recording, name)
    except NeonRecording.SensorError as error:
        raise InputError(
            f"{folder.path / STREAM_FILES[name][0]}: the {name} stream is damaged or lacks a file "
            f"({error.__cause__}). Copy it again."
        ) from None


def _read_gaze(folder: Folder) -> pd.DataFrame:
    # The library would skip a part that lacks a file, and misalign all parts after a short one.
    sources = folder.matching("gaze_200hz.*") or folder.matching(*STREAM_FILES["gaze"])
    sources = sources or [folder.require("gaze ps1.raw")]
    stems = sorted({path.stem for path in sources}, key=lambda stem: (len(stem), stem))
    for stem in stems:
        points, times = (folder.require(stem + suffix) for suffix in (".raw", ".time"))
        counts = [path.stat().st_size // GAZE_RECORD_BYTES for path in (points, times)]
        if abs(counts[0] - counts[1]) > (1 if stem == stems[-1] else 0):
            raise InputError(
                f"{points}: has {counts[0]} samples, but {times.name} has {counts[1]}. Copy both again."
            )
    gaze, worn, blinks = (_stream(folder, name) for name in ("gaze", "worn", "blinks"))
    if gaze is None:
        return streams.gaze_table(sources[0], [], [], [])
    is_worn = np.ones(len(gaze), dtype=bool)
    if worn is not None and len(worn):
        nearest = nearest_sample(gaze.time, worn.time, WORN_MATCH_NS)
        is_worn = (nearest == NO_MATCH) | (worn.worn[nearest] > 0)
    in_blink = False if blinks is None else streams.during(gaze.time, blinks.start_time, blinks.stop_time)
    return streams.gaze_table(sources[0], gaze.time, gaze["point_x"], gaze["point_y"], is_worn, in_blink)


def _read_fixations(folder: Folder) -> pd.DataFrame | None:
    if (fixations := _stream(folder, "fixations")) is None:
        return None
    ids = np.arange(1, len(fixations) + 1)
    return streams.fixation_table(folder.path, ids, fixations.start_time, fixations.stop_time)


def _read_camera(path: Path) -> Camera:
    lens = NeonRecording(path.parent).calibration if path.stat().st_size == CALIBRATION_BYTES else None
    if lens is None:
        raise InputError(f"{path}: not a whole Neon calibration. Copy it again.")
    return Camera.checked(path, lens.scene_camera_matrix, lens.scene_distortion_coefficients)


def _read_eye_states(folder: Folder) -> pd.DataFrame | None:
    eyes, pupils = _stream(folder, "eyeball"), _stream(folder, "pupil")
    if eyes is None:
        return None
    left = [pupils["diameter_left"], eyes.center_left, eyes.optical_axis_left]
    right = [pupils["diameter_right"], eyes.center_right, eyes.optical_axis_right]
    return streams.sample_table(eyes.time, np.column_stack(left + right), streams.EYE_STATE_COLUMNS)


def _read_imu(folder: Folder) -> pd.DataFrame | None:
    if (imu := _stream(folder, "imu")) is None:
        return None
    return streams.sample_table(
        imu.time, streams.neon_imu_to_camera(imu.angular_velocity), streams.GYRO_COLUMNS
    )
