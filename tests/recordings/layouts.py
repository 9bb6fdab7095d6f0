"""Other trackers' recordings of 40 frames, made from their published layouts."""

import gzip
import json

import cv2
import msgpack
import numpy as np
import pandas as pd

from gazerange.times import nearest_sample

TIMES_S = np.arange(40) / 30
X_PX, Y_PX = 80 + np.arange(40.0), 60.0
MATRIX = [[200.0, 0, 160], [0, 200, 120], [0, 0, 1]]


def gaze_by_frame(recording):
    rows = nearest_sample(recording.frame_times_ns, recording.gaze["timestamp_ns"])
    return recording.gaze[["x_px", "y_px"]].to_numpy()[rows]


def csv_text(header, *columns, separator=","):
    rows = zip(*np.broadcast_arrays(*columns), strict=True)
    return (
        "\n".join([header.replace(",", separator), *(separator.join(map(str, row)) for row in rows)]) + "\n"
    )


def edit(path, change, separator=","):
    table = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
    change(table).to_csv(path, sep=separator, index=False)


def write_pldata(path, records):
    path.write_bytes(b"".join(msgpack.packb([path.stem, msgpack.packb(each)]) for each in records))


def write_tobii(folder):
    lines = [
        {"type": "gaze", "timestamp": t, "data": {"gaze2d": [x / 320, 0.25]}}
        for t, x in zip(TIMES_S, X_PX, strict=True)
    ]
    lines.append({"type": "gaze", "timestamp": 2, "data": {}})
    (folder / "gazedata.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))
    event = {"type": "event", "timestamp": 0.5, "data": {"tag": "task.start", "object": {"a": 1}}}
    (folder / "eventdata.gz").write_bytes(gzip.compress(json.dumps(event).encode()))
    lens = {
        "focal-length": [200, 200],
        "principal-point": [160, 120],
        "radial-distortion": [0, 0, 0],
        "tangential-distortion": [0, 0],
    }
    (folder / "recording.g3").write_text(json.dumps({"scenecamera": {"camera-calibration": lens}}))
    return "scenevideo.mp4"


def write_core(folder):
    (folder / "info.player.json").write_text("{}")
    np.save(folder / "world_timestamps.npy", TIMES_S - 1)
    records = [
        {"timestamp": t - 1, "confidence": 0.9, "norm_pos": [x / 320, 0.75]}
        for t, x in zip(TIMES_S, X_PX, strict=True)
    ]
    records.append({"timestamp": 1, "confidence": 0.2, "norm_pos": [0.5, 0.5]})
    for name, stream in {"gaze": records, "annotation": [{"timestamp": -0.5, "label": "task.start"}]}.items():
        write_pldata(folder / f"{name}.pldata", stream)
    lens = {"camera_matrix": MATRIX, "dist_coefs": [[0], [0], [0], [0]], "cam_type": "fisheye"}
    (folder / "world.intrinsics").write_bytes(msgpack.packb({"version": 1, "(320, 240)": lens}))
    return "world.mp4"


def write_glasses_tools(folder):
    header = "timestamp,gaze_pos_vid_x,gaze_pos_vid_y"
    (folder / "gazeData.tsv").write_text(
        csv_text(header, TIMES_S * 1e3, X_PX, Y_PX, separator="\t") + "2000\tnan\tnan\n"
    )
    (folder / "frameTimestamps.tsv").write_text(
        csv_text("frame_idx,timestamp", range(40), TIMES_S * 1e3, separator="\t")
    )
    storage = cv2.FileStorage(str(folder / "calibration.xml"), cv2.FILE_STORAGE_WRITE)
    storage.write("cameraMatrix", np.array(MATRIX))
    storage.write("distCoeff", np.zeros(5))
    storage.release()
    return "worldCamera.mp4"


WRITERS = {"tobii-g3": write_tobii, "pupil-core": write_core, "glassestools": write_glasses_tools}
