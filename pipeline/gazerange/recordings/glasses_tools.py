"""What glassesTools makes of a dozen trackers' recordings. Times are milliseconds of video."""

from pathlib import Path

import cv2

from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.files import read_text
from gazerange.recordings import streams
from gazerange.recordings.folder import VIDEO_PATTERNS, Folder, read_json
from gazerange.recordings.recording import Recording
from gazerange.recordings.time_order import frame_times
from gazerange.recordings.video import Video
from gazerange.tables import Column, read_table
from gazerange.times import NS_PER_MS

TIME = {"time_ms": Column(["timestamp"], "time")}
GAZE = TIME | {f"{axis}_px": Column([f"gaze_pos_vid_{axis}"], "number") for axis in "xy"}
# gazeMapper adds this column when the user corrects the lag between gaze and video.
SYNCED_TIME = {"synced_ms": Column(["timestamp_VOR"], "number", required=False)}
FRAMES = TIME | {"frame_index": Column(["frame_idx"], "number")}
VIDEO_NAMES = [pattern.replace("*", "worldCamera") for pattern in VIDEO_PATTERNS]


def recognises(folder: Folder) -> bool:
    return bool(folder.find("gazeData.tsv", "frameTimestamps.tsv"))


def read(folder: Folder) -> Recording:
    gaze_path, times_path = folder.require("gazeData.tsv"), folder.require("frameTimestamps.tsv")
    video_path, lens_path = folder.find(*VIDEO_NAMES), folder.find("calibration.xml")
    video = Video((video_path,)) if video_path else folder.only_video()
    gaze, frames = read_table(gaze_path, GAZE | SYNCED_TIME), read_table(times_path, FRAMES)
    frames = frames[frames["frame_index"] >= 0].sort_values("frame_index", kind="stable")
    frames_ns = streams.to_ns(frames["time_ms"], times_path, NS_PER_MS)
    is_synced = "synced_ms" in gaze and gaze["synced_ms"].notna().any()
    gaze_ns = streams.to_ns(gaze["synced_ms" if is_synced else "time_ms"], gaze_path, NS_PER_MS)
    return Recording(
        path=folder.path,
        format="glassestools",
        frame_times_ns=frame_times(times_path, frames_ns, video),
        video=video,
        gaze=streams.gaze_table(gaze_path, gaze_ns, gaze["x_px"], gaze["y_px"]),
        fixations=None,
        events=streams.event_table(),
        camera=_read_camera(lens_path) if lens_path else None,
        wearer=str(read_json(folder.find("recording_info.json")).get("participant") or "") or None,
        files=(*(video.paths if video else ()), *filter(None, (gaze_path, times_path, lens_path))),
    )


def _read_camera(path: Path) -> Camera | None:
    """From memory, as OpenCV on Windows cannot open every path."""
    try:
        storage = cv2.FileStorage(read_text(path), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        matrix, distortion = (storage.getNode(key).mat() for key in ("cameraMatrix", "distCoeff"))
        is_fisheye = storage.getNode("cam_type").string() == "fisheye"  # from Pupil Core's calibration
    except (cv2.error, SystemError):
        raise InputError(f"{path}: not an OpenCV calibration file. Import the recording again.") from None
    if matrix is None or distortion is None:
        return None
    return Camera.checked(path, matrix, distortion, is_fisheye)
