"""Pupil Cloud's "Timeseries Data + Scene Video" export."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.camera import Camera
from gazerange.recordings.recording import Recording
from gazerange.recordings.video import Video
from gazerange.tables import Column, read_table

TIME = {"timestamp_ns": Column(["timestamp [ns]"], "time_ns")}
GAZE = TIME | {
    "x_px": Column(["gaze x [px]"], "number"),
    "y_px": Column(["gaze y [px]"], "number"),
    "worn": Column(["worn"], "flag"),
    "blink": Column(["blink id"], "flag"),
}
FIXATIONS = {
    "fixation_id": Column(["fixation id"], "integer"),
    "start_ns": Column(["start timestamp [ns]"], "time_ns"),
    "end_ns": Column(["end timestamp [ns]"], "time_ns"),
}


def read(folder: Path) -> Recording:
    videos = tuple(folder.glob("*.mp4"))
    camera = None
    if (folder / "scene_camera.json").exists():
        lens = json.loads((folder / "scene_camera.json").read_text())
        camera = Camera(np.array(lens["camera_matrix"]), np.ravel(lens["distortion_coefficients"]))
    fixations = folder / "fixations.csv"
    events: pd.DataFrame = read_table(folder / "events.csv", TIME | {"name": Column(["name"], "text")})
    return Recording(
        path=folder,
        format="neon-cloud",
        frame_times_ns=read_table(folder / "world_timestamps.csv", TIME)["timestamp_ns"].to_numpy(),
        video=Video(videos) if videos else None,
        gaze=read_table(folder / "gaze.csv", GAZE),
        fixations=read_table(fixations, FIXATIONS) if fixations.exists() else None,
        events=events,
        camera=camera,
        wearer=json.loads((folder / "info.json").read_text()).get("wearer_name"),
        files=(*videos, folder / "gaze.csv", folder / "world_timestamps.csv"),
    )
