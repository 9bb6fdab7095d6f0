"""Pupil Core recordings, and Pupil Player's exports of them. Times are seconds from an arbitrary zero."""

from collections.abc import Sequence
from pathlib import Path

import msgpack
import numpy as np
import pandas as pd

from gazerange.arrays import Ints
from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.recordings import streams
from gazerange.recordings.folder import Folder
from gazerange.recordings.recording import Recording
from gazerange.recordings.video import Video
from gazerange.tables import Column, read_table
from gazerange.times import NS_PER_MS

MIN_CONFIDENCE = 0.6
SIZE_PX = (1280, 720)  # Pupil Capture's default
GAZE_NAME = "gaze_positions.csv"
GAZE = {
    "timestamp": Column(["gaze_timestamp", "world_timestamp", "timestamp"], "time"),
    "confidence": Column(["confidence"], "number"),
    "x": Column(["norm_pos_x"], "number"),
    "y": Column(["norm_pos_y"], "number"),
}
START = {"start": Column(["start_timestamp"], "time")}
FIXATIONS = START | {"id": Column(["id"], "integer"), "duration_ms": Column(["duration"], "time")}
BLINKS = START | {"end": Column(["end_timestamp"], "time")}
ANNOTATIONS = {"timestamp": Column(["timestamp"], "time"), "label": Column(["label"], "text")}
FRAME_TIMES = {"timestamp": Column(["timestamps [seconds]"], "time")}


def recognises(folder: Folder) -> bool:
    if folder.has_column(GAZE_NAME, "gaze x [px]") or folder.find("gaze.csv"):
        return False  # Neon Player's
    if folder.find(GAZE_NAME, "info.player.json", "gaze.pldata", "world_timestamps.npy"):
        return True
    return folder.has_column("world_timestamps.csv", "timestamps [seconds]")


def read(folder: Folder) -> Recording:
    is_export = bool(folder.find(GAZE_NAME)) or not folder.find(
        "info.player.json", "*.pldata", "*.intrinsics"
    )
    export = folder if is_export else _latest_export(folder) or folder
    video, time_paths = _scene(folder)
    size_px = video.size_px if video else SIZE_PX
    gaze_path = export.require(GAZE_NAME) if is_export else export.require("gaze.pldata", GAZE_NAME)
    blinks_path, fixations_path = export.find("blinks.csv"), export.find("fixations.csv")
    events_path = export.find("annotations.csv") or folder.find("annotation.pldata")
    lens_path = folder.find("world.intrinsics")
    others = (gaze_path, blinks_path, fixations_path, events_path, lens_path)
    return Recording(
        path=folder.path,
        format="pupil-player" if is_export else "pupil-core",
        frame_times_ns=_frame_times(time_paths, video),
        video=video,
        gaze=_read_gaze(gaze_path, blinks_path, size_px),
        fixations=_read_fixations(fixations_path) if fixations_path else None,
        events=_read_events(events_path) if events_path else streams.event_table(),
        camera=_read_camera(lens_path, size_px) if lens_path else None,
        wearer=None,
        files=(*(video.paths if video else ()), *time_paths, *filter(None, others)),
        usual_size_px=SIZE_PX,
    )


def _latest_export(folder: Folder) -> Folder | None:
    """Only an export has the gaze from a calibration that was made afterwards."""
    exports = sorted(folder.path.glob(f"exports/*/{GAZE_NAME}"))
    return Folder.at(exports[-1].parent) if exports else None


def _scene(folder: Folder) -> tuple[Video | None, list[Path]]:
    """Capture starts world_001.mp4 and so on when the camera reconnects."""
    video_paths = folder.matching("world.mp4", "world_[0-9][0-9][0-9].mp4")
    if not video_paths:
        times_path = folder.find("world_timestamps.csv", "world_timestamps.npy")
        return None, [times_path] if times_path else []
    time_paths = [
        folder.require(f"{path.stem}_timestamps.csv", f"{path.stem}_timestamps.npy") for path in video_paths
    ]
    return Video(tuple(video_paths)), time_paths


def _frame_times(paths: list[Path], video: Video | None) -> Ints:
    parts = [streams.NO_FRAMES]
    for position, path in enumerate(paths):
        try:
            times_s = np.load(path) if path.suffix == ".npy" else read_table(path, FRAME_TIMES)["timestamp"]
        except (EOFError, ValueError):
            raise InputError(f"{path}: empty, truncated or corrupt. Copy it again.") from None
        part = Video((video.paths[position],)) if video else None
        parts.append(streams.frame_times(path, streams.to_ns(times_s, path), part))
    return np.concatenate(parts)


def _read_pldata(path: Path, keys: Sequence[str]) -> pd.DataFrame:
    """A run of (topic, packed record) pairs."""
    try:
        with path.open("rb") as file:
            pairs = msgpack.Unpacker(file, use_list=False)
            records = (msgpack.unpackb(packed, strict_map_key=False) for _, packed in pairs)
            return pd.DataFrame([[record[key] for key in keys] for record in records], columns=list(keys))
    except (KeyError, TypeError, ValueError, msgpack.UnpackException):
        raise InputError(f"{path}: corrupt. Copy it again, or export from Pupil Player.") from None


def _read_gaze(path: Path, blinks_path: Path | None, size_px: tuple[int, int]) -> pd.DataFrame:
    if path.suffix == ".pldata":
        gaze = _read_pldata(path, ["timestamp", "confidence", "norm_pos"])
        gaze["x"], gaze["y"] = np.reshape(gaze["norm_pos"].tolist(), (-1, 2)).T
    else:
        gaze = read_table(path, GAZE)
    times_ns, in_blink = streams.to_ns(gaze["timestamp"], path), np.zeros(len(gaze), dtype=bool)
    if blinks_path:
        blinks = read_table(blinks_path, BLINKS)
        in_blink = streams.during(times_ns, *(streams.to_ns(blinks[edge], blinks_path) for edge in BLINKS))
    x = gaze["x"].where(gaze["confidence"] >= MIN_CONFIDENCE)
    # The origin is at the bottom left.
    return streams.gaze_table(path, times_ns, x * size_px[0], (1 - gaze["y"]) * size_px[1], blink=in_blink)


def _read_fixations(path: Path) -> pd.DataFrame | None:
    table = read_table(path, FIXATIONS)
    starts_ns = streams.to_ns(table["start"], path)
    ends_ns = starts_ns + streams.to_ns(table["duration_ms"], path, NS_PER_MS)
    return streams.fixation_table(path, table["id"], starts_ns, ends_ns)


def _read_events(path: Path) -> pd.DataFrame:
    table = (
        _read_pldata(path, list(ANNOTATIONS)) if path.suffix == ".pldata" else read_table(path, ANNOTATIONS)
    )
    return streams.event_table(streams.to_ns(table["timestamp"], path), table["label"])


def _read_camera(path: Path, size_px: tuple[int, int]) -> Camera | None:
    try:
        if (lens := msgpack.unpackb(path.read_bytes()).get(str(size_px))) is None:
            return None
        return Camera.checked(path, lens["camera_matrix"], lens["dist_coefs"], lens["cam_type"] == "fisheye")
    except (AttributeError, KeyError, TypeError, ValueError, msgpack.UnpackException):
        raise InputError(f"{path}: corrupt. Copy it again.") from None
