"""`check` on a study of GazeDepth's size, against only reading the same tables."""

import json
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd

import gazerange
from benchmarks.measure import COMMAND, print_table, seconds
from gazerange.recordings.video_writer import TICKS_PER_S, write_video
from gazerange.tables import write_table
from gazerange.times import NS_PER_MS, NS_PER_S

START_NS = 1_728_546_105_870_000_000
FPS = 30
TABLES = ("gaze.csv", "world_timestamps.csv", "fixations.csv", "events.csv")


def main(work: Path, quick: bool) -> None:
    count = 8 if quick else 38
    study = _study(work / f"check-{count}", count, length_s=15 * 60)
    tables = [folder / name for folder in sorted(study.iterdir()) for name in TABLES]
    result = gazerange.check(study)
    assert len(result.recordings) == count and not result.has_errors

    def read_tables() -> None:
        for path in tables:
            pd.read_csv(path)

    script = "import sys, pandas\nfor path in sys.argv[1:]: pandas.read_csv(path)"
    pairs = {
        "Python call": (lambda: gazerange.check(study), read_tables),
        "Command, with start-up": (
            lambda: subprocess.run([COMMAND, "check", study, "--json"], check=True, capture_output=True),
            lambda: subprocess.run([sys.executable, "-c", script, *tables], check=True),
        ),
    }
    times = ((name, seconds(check, 2), seconds(read, 2)) for name, (check, read) in pairs.items())
    print_table(
        [f"{count} recordings of 15 minutes", "`check`", "`pandas.read_csv` on its tables", "Ratio"],
        ((name, f"{ours:.2f} s", f"{plain:.2f} s", f"{ours / plain:.2f}") for name, ours, plain in times),
    )


def _study(study: Path, count: int, length_s: int) -> Path:
    """One Cloud export, hard-linked under many names."""
    if not study.exists():
        scratch = study.with_suffix(".partial")
        shutil.rmtree(scratch, ignore_errors=True)
        first, *others = (scratch / f"Outdoor_P{n + 1}_2024-10-10_09-41-45_{n:08x}" for n in range(count))
        _write_tables(first, length_s)
        _write_looped_video(first / "scene.mp4", length_s)
        for folder in others:
            folder.mkdir()
            for path in first.iterdir():
                (folder / path.name).hardlink_to(path)
        scratch.rename(study)
    return study


def _write_tables(folder: Path, length_s: int) -> None:
    rng = np.random.default_rng(0)
    gaze_ns = START_NS + np.arange(length_s * 200) * 5 * NS_PER_MS
    x_px, y_px = rng.normal((800, 600), 150, (len(gaze_ns), 2)).round(3).T
    starts_ns = gaze_ns[::60]
    tables = {
        "gaze": {
            "timestamp [ns]": gaze_ns,
            "gaze x [px]": x_px,
            "gaze y [px]": y_px,
            "worn": "1.0",
            "fixation id": np.arange(len(gaze_ns)) // 60 + 1,
            "blink id": "",
            "azimuth [deg]": (x_px - 800) / 15.4,
            "elevation [deg]": (600 - y_px) / 15.4,
        },
        "world_timestamps": {"timestamp [ns]": START_NS + np.arange(length_s * FPS) * NS_PER_S // FPS},
        "fixations": {
            "fixation id": np.arange(len(starts_ns)) + 1,
            "start timestamp [ns]": starts_ns,
            "end timestamp [ns]": starts_ns + 250 * NS_PER_MS,
        },
        "events": {"timestamp [ns]": gaze_ns[[0, -1]], "name": ["task.start", "task.end"]},
    }
    ids = {"section id": str(uuid.UUID(int=1)), "recording id": str(uuid.UUID(int=2))}
    for name, columns in tables.items():
        write_table(folder / f"{name}.csv", pd.DataFrame(ids | columns))
    (folder / "info.json").write_text(json.dumps({"wearer_name": "wearer"}))


def _write_looped_video(path: Path, length_s: int) -> None:
    """Two seconds of filler, then one second of a panning picture over and over, at Neon's size."""
    picture = cv2.resize(np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8), (1600, 1200))
    frames = [np.full_like(picture, 100)] * FPS + [np.roll(picture, 4 * n, axis=1) for n in range(FPS)]
    clip = path.with_name("clip.mp4")
    write_video(clip, frames, np.arange(2 * FPS) * NS_PER_S // FPS)
    with av.open(str(clip)) as source, av.open(str(path), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux() if packet.size]
        for second in range(length_s):
            part = int(second >= 2)
            for packet in packets[part * FPS : (part + 1) * FPS]:
                copy, shift = av.Packet(bytes(packet)), (second - part) * TICKS_PER_S
                copy.pts, copy.dts, copy.time_base = packet.pts + shift, packet.dts + shift, packet.time_base
                copy.stream, copy.is_keyframe = stream, packet.is_keyframe
                target.mux(copy)
    clip.unlink()
