"""Pupil Cloud's "Timeseries Data" export of Neon and Pupil Invisible, and Neon Player's like it."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.recordings import neon_player, streams
from gazerange.recordings.folder import Folder, read_json
from gazerange.recordings.recording import Recording
from gazerange.recordings.time_order import frame_times
from gazerange.recordings.video import Video
from gazerange.tables import Column, read_first_row, read_table

TIME = {"timestamp_ns": Column(["timestamp [ns]", "timestamp"], "time_ns")}
GAZE = TIME | {
    "x_px": Column(["gaze x [px]"], "number"),
    "y_px": Column(["gaze y [px]"], "number"),
    "worn": Column(["worn"], "flag", required=False, empty_flag=True),
    "blink_id": Column(["blink id"], "number", required=False),
}
SPAN = {
    "start_ns": Column(["start timestamp [ns]"], "time_ns"),
    "end_ns": Column(["end timestamp [ns]"], "time_ns"),
}
FIXATIONS = {"fixation_id": Column(["fixation id"], "integer")} | SPAN
EVENTS = TIME | {"name": Column(["name"], "text")}
ANNOTATIONS = TIME | {"name": Column(["label"], "text")}
GYRO = {f"gyro_{axis}_deg_s": Column([f"gyro {axis} [deg/s]"], "number") for axis in "xyz"}
EYE_STATES = {
    name: Column(headers, "number")
    for eye in streams.EYES
    for name, headers in {
        f"{eye}_pupil_mm": [f"pupil diameter {eye} [mm]", "pupil diameter [mm]"],
        **{f"{eye}_centre_{axis}_mm": [f"eyeball center {eye} {axis} [mm]"] for axis in "xyz"},
        **{f"{eye}_axis_{axis}": [f"optical axis {eye} {axis}"] for axis in "xyz"},
    }.items()
}
FRAME_TIME_NAMES = ("world_timestamps.csv", "scene_timestamps.csv")
COMPANION_NAMES = ("3d_eye_states.csv", "scene_camera.json")
INVISIBLE_SIZE_PX = (1088, 1080)
OTHER_VIDEOS = ("eye*.mp4", "neon sensor module*.mp4")


def recognises(folder: Folder) -> bool:
    """Any one of the export's own files will do, so that a broken export is found and reported."""
    if folder.find(*FRAME_TIME_NAMES, *COMPANION_NAMES, "????????_*.*-*.*.mp4"):
        return True
    if folder.find("info.json"):
        return any(
            folder.has_column(name, "timestamp [ns]") for name in ("gaze.csv", "events.csv", "imu.csv")
        )
    return folder.has_column("gaze.csv", "recording id")


def read(folder: Folder) -> Recording:
    gaze_path = folder.require("gaze.csv", "gaze_positions.csv")
    times_path, video = _scene(folder)
    _refuse_mixed_recordings(gaze_path, times_path)
    info_path = folder.find("info.json")
    info = read_json(info_path)
    format_name = _format_name(folder, info)
    fixations_path = folder.find("fixations.csv")
    events, event_paths = _read_events(folder)
    blinks_path, lens_path = folder.find("blinks.csv"), folder.find("scene_camera.json", "calibration.json")
    eyes_path, imu_path = folder.find("3d_eye_states.csv"), folder.find("imu.csv")
    tables = (gaze_path, times_path, fixations_path, blinks_path, lens_path, eyes_path, imu_path)
    gaze, blink_count = _read_gaze(gaze_path, blinks_path)
    recording = Recording(
        path=folder.path,
        format=format_name,
        gaze=gaze,
        frame_times_ns=frame_times(times_path, read_table(times_path, TIME)["timestamp_ns"], video),
        video=video,
        fixations=_read_fixations(fixations_path) if fixations_path else None,
        events=events,
        camera=_read_camera(lens_path) if lens_path else None,
        wearer=str(info.get("wearer_name") or "") or None,
        files=(*(video.paths if video else ()), *filter(None, tables), *event_paths),
        read_eye_states=partial(_read_eye_states, eyes_path),
        read_imu=partial(_read_imu, imu_path, is_neon=format_name != "invisible-cloud"),
        usual_size_px=INVISIBLE_SIZE_PX if format_name == "invisible-cloud" else streams.NEON_SIZE_PX,
        blink_count=blink_count,
    )
    if format_name == "neon-player" and folder.find("gaze.csv"):  # version 6
        return neon_player.with_exported_offset(recording, fixations_path, info_path)
    return recording


def _scene(folder: Folder) -> tuple[Path, Video | None]:
    """Neon Player's scene.mp4 is preferred to its world.mp4, which has overlays burnt in."""
    if (times_path := folder.find("scene_timestamps.csv")) and (clean := folder.find("scene.mp4")):
        return times_path, Video((clean,))
    return folder.require(*FRAME_TIME_NAMES), folder.only_video(ignoring=OTHER_VIDEOS)


def _format_name(folder: Folder, info: dict[str, Any]) -> str:
    if folder.find("export_info.csv", "calibration.json", "scene_timestamps.csv", "gaze_positions.csv"):
        return "neon-player"
    return "invisible-cloud" if "glasses_serial_number" in info else "neon-cloud"


def _refuse_mixed_recordings(gaze_path: Path, times_path: Path) -> None:
    """Two wearers recorded at once share a clock, so only the ids tell their files apart."""
    gaze_id, video_id = (read_first_row(path).get("recording id") for path in (gaze_path, times_path))
    if gaze_id and video_id and gaze_id.lower() != video_id.lower():
        raise InputError(
            f"{gaze_path}: the gaze and the video come from different recordings. Its recording id is "
            f"{gaze_id}, and that of {times_path.name} is {video_id}."
        )


def _read_gaze(path: Path, blinks_path: Path | None) -> tuple[pd.DataFrame, int]:
    """The gaze, and the number of blinks."""
    gaze = read_table(path, GAZE)
    times_ns, in_blink, blink_count = gaze["timestamp_ns"], np.zeros(len(gaze), dtype=bool), 0
    if "blink_id" in gaze:
        in_blink = (gaze["blink_id"] > 0).to_numpy()
        blink_count = gaze["blink_id"][in_blink].nunique()
    elif blinks_path:
        blinks = read_table(blinks_path, SPAN)
        in_blink, blink_count = streams.during(times_ns, blinks["start_ns"], blinks["end_ns"]), len(blinks)
    worn = gaze.get("worn", True)
    return streams.gaze_table(path, times_ns, gaze["x_px"], gaze["y_px"], worn, in_blink), blink_count


def _read_fixations(path: Path) -> pd.DataFrame | None:
    table = read_table(path, FIXATIONS)
    return streams.fixation_table(path, table["fixation_id"], table["start_ns"], table["end_ns"])


def _read_events(folder: Folder) -> tuple[pd.DataFrame, list[Path]]:
    layouts = dict.fromkeys(folder.matching("events.csv"), EVENTS)
    if all(folder.has_column("annotations.csv", header) for header in ("timestamp [ns]", "label")):
        layouts[folder.require("annotations.csv")] = ANNOTATIONS  # Neon Player's, before version 6
    events = streams.event_table()
    for path, columns in layouts.items():
        events = streams.joined_events(events, read_table(path, columns))
    return events, list(layouts)


def _read_camera(path: Path) -> Camera:
    lens = {key.removeprefix("scene_"): value for key, value in read_json(path).items()}
    distortion = lens.get("distortion_coefficients", lens.get("dist_coefs"))
    return Camera.checked(path, lens.get("camera_matrix"), distortion, lens.get("cam_type") == "fisheye")


def _read_eye_states(path: Path | None) -> pd.DataFrame | None:
    if path is None:
        return None
    table = read_table(path, TIME | EYE_STATES)
    return streams.sample_table(
        table["timestamp_ns"], table[streams.EYE_STATE_COLUMNS], streams.EYE_STATE_COLUMNS
    )


def _read_imu(path: Path | None, is_neon: bool) -> pd.DataFrame | None:
    if path is None:
        return None
    table = read_table(path, TIME | GYRO)
    gyro = table[streams.GYRO_COLUMNS].to_numpy()
    in_camera_axes = streams.neon_imu_to_camera(gyro) if is_neon else gyro
    return streams.sample_table(table["timestamp_ns"], in_camera_axes, streams.GYRO_COLUMNS)
