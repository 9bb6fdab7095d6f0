"""Writing a recording's tables in Pupil Cloud's layout, for generated and anonymised recordings."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.files import write_text
from gazerange.recordings.neon_cloud import EYE_STATES, GYRO, TIME
from gazerange.recordings.recording import Recording
from gazerange.recordings.streams import GYRO_COLUMNS, neon_imu_to_camera
from gazerange.tables import write_table

VIDEO_NAME = "scene.mp4"
HEADERS = {name: column.headers[0] for name, column in (TIME | EYE_STATES | GYRO).items()}


def write_cloud_tables(folder: Path, recording: Recording) -> None:
    """Everything but the video, which belongs at `folder / VIDEO_NAME`."""
    gaze = recording.gaze
    blink_starts = gaze["blink"] & ~gaze["blink"].shift(fill_value=False)
    tables: dict[str, dict[str, object]] = {
        "world_timestamps": {"timestamp [ns]": recording.frame_times_ns},
        "gaze": {
            "timestamp [ns]": gaze["timestamp_ns"],
            "gaze x [px]": gaze["x_px"].round(3),
            "gaze y [px]": gaze["y_px"].round(3),
            "worn": gaze["worn"].astype(int),
            "blink id": blink_starts.cumsum().where(gaze["blink"]).astype("Int64"),
        },
        "events": {"timestamp [ns]": recording.events["timestamp_ns"], "name": recording.events["name"]},
    }
    if (fixations := recording.fixations) is not None:
        tables["fixations"] = {
            "fixation id": fixations["fixation_id"],
            "start timestamp [ns]": fixations["start_ns"],
            "end timestamp [ns]": fixations["end_ns"],
        }
    for name, columns in tables.items():
        write_table(folder / f"{name}.csv", pd.DataFrame(columns))
    _write_sensor_tables(folder, recording)
    write_text(folder / "info.json", json.dumps({"wearer_name": recording.wearer}))
    if camera := recording.camera:
        lens: dict[str, object] = {
            "camera_matrix": camera.matrix.tolist(),
            "distortion_coefficients": [camera.distortion.tolist()],
        }
        if camera.is_fisheye:  # Pupil Cloud has no such lens; the key is Pupil Core's
            lens["cam_type"] = "fisheye"
        write_text(folder / "scene_camera.json", json.dumps(lens))


def _write_sensor_tables(folder: Path, recording: Recording) -> None:
    if (eyes := recording.read_eye_states()) is not None:
        write_table(folder / "3d_eye_states.csv", eyes.round(6).rename(columns=HEADERS))
    if (imu := recording.read_imu()) is not None:
        # The file's axes are those of Neon's IMU, and a rotation's transpose undoes it.
        imu = imu.copy()
        imu[GYRO_COLUMNS] = imu[GYRO_COLUMNS].to_numpy() @ neon_imu_to_camera(np.eye(3)).T
        write_table(folder / "imu.csv", imu.round(6).rename(columns=HEADERS))
