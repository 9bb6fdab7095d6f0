"""Tobii Pro Glasses 3, as on its SD card. Times count from the start of the video file."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from gazerange.arrays import Floats
from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.recordings import streams
from gazerange.recordings.folder import Folder, read_json
from gazerange.recordings.recording import Recording
from gazerange.recordings.video import Video
from gazerange.tables.layout import MAX_TABLE_BYTES

SIZE_PX = (1920, 1080)
VECTOR = pa.list_(pa.float64())
EYE = pa.struct({"gazeorigin": VECTOR, "gazedirection": VECTOR, "pupildiameter": pa.float64()})
TO_CAMERA_AXES = np.array([-1, -1, 1])  # Tobii has x left and y up
GAZE_NAMES = ("gazedata.gz", "gazedata")


def recognises(folder: Folder) -> bool:
    return bool(folder.find(*GAZE_NAMES, "recording.g3", "scenevideo.mp4"))


def read(folder: Folder) -> Recording:
    gaze_path, events_path = folder.require(*GAZE_NAMES), folder.find("eventdata.gz", "eventdata")
    video_path, info_path = folder.find("scenevideo.mp4"), folder.find("recording.g3")
    video = Video((video_path,)) if video_path else folder.only_video(ignoring=["eyevideo.mp4"])
    samples = _read_lines(gaze_path, "gaze", gaze2d=VECTOR)
    points_px = _vectors(gaze_path, samples["data.gaze2d"], 2) * (video.size_px if video else SIZE_PX)
    return Recording(
        path=folder.path,
        format="tobii-g3",
        frame_times_ns=video.own_times_ns() if video else streams.NO_FRAMES,
        video=video,
        gaze=streams.gaze_table(gaze_path, streams.to_ns(samples["timestamp"], gaze_path), *points_px.T),
        fixations=None,
        events=_read_events(events_path) if events_path else streams.event_table(),
        camera=_read_camera(info_path) if info_path else None,
        wearer=_read_wearer(folder.path / "meta" / "participant"),
        files=(*(video.paths if video else ()), *filter(None, (gaze_path, events_path, info_path))),
        read_eye_states=partial(_read_eye_states, gaze_path),
        usual_size_px=SIZE_PX,
    )


def _read_lines(path: Path, kind: str, **fields: pa.DataType) -> pa.Table:
    """The JSON lines of one type: `timestamp`, and `data.<field>` for the given fields."""
    schema = pa.schema({"type": pa.string(), "timestamp": pa.float64(), "data": pa.struct(fields)})
    options = pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    batches, size_bytes = [], 0
    try:
        with pa.input_stream(str(path)) as file:
            is_empty = not file.read(1)
        for batch in () if is_empty else pyarrow.json.open_json(pa.input_stream(str(path)), None, options):
            batches.append(batch)
            if (size_bytes := size_bytes + batch.nbytes) > MAX_TABLE_BYTES // 2:
                raise InputError(
                    f"{path}: unpacks to more than the limit of {MAX_TABLE_BYTES // 2e9:.0f} GB."
                )
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"{path}: truncated or corrupt ({error}). Copy it again.") from None
    return pa.Table.from_batches(batches, schema).filter(pc.field("type") == kind).flatten().flatten()


def _vectors(path: Path, lists: pa.ChunkedArray, length: int) -> Floats:
    """NaN where the key is absent, as it is while tracking is lost."""
    try:
        return np.column_stack([pc.list_element(lists, axis).to_numpy() for axis in range(length)])
    except pa.ArrowInvalid:
        raise InputError(f"{path}: a sample has fewer than {length} coordinates.") from None


def _read_events(path: Path) -> pd.DataFrame:
    events = _read_lines(path, "event", tag=pa.string())
    return streams.event_table(streams.to_ns(events["timestamp"], path), events["data.tag"].fill_null(""))


def _read_camera(path: Path) -> Camera | None:
    try:
        lens = read_json(path)["scenecamera"]["camera-calibration"]
        (fx, fy), (cx, cy) = lens["focal-length"], lens["principal-point"]
        (k1, k2, k3), (p1, p2) = lens["radial-distortion"], lens["tangential-distortion"]
    except (KeyError, TypeError, ValueError):
        return None
    return Camera.checked(path, [[fx, lens.get("skew", 0), cx], [0, fy, cy], [0, 0, 1]], [k1, k2, p1, p2, k3])


def _read_wearer(path: Path) -> str | None:
    return str(read_json(path).get("name") or "") or None if path.is_file() else None


def _read_eye_states(path: Path) -> pd.DataFrame | None:
    samples = _read_lines(path, "gaze", eyeleft=EYE, eyeright=EYE)
    values = []
    for eye in streams.EYES:
        values.append(samples[f"data.eye{eye}.pupildiameter"].to_numpy())
        for vector in ("gazeorigin", "gazedirection"):
            values.append(_vectors(path, samples[f"data.eye{eye}.{vector}"], 3) * TO_CAMERA_AXES)
    times_ns = streams.to_ns(samples["timestamp"], path)
    return streams.sample_table(times_ns, np.column_stack(values), streams.EYE_STATE_COLUMNS)
