"""Generated inputs, made once and kept under the work folder."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import SAMPLES
from gazerange.recordings.cloud_writer import VIDEO_NAME, write_cloud_tables
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.recording import Recording
from gazerange.recordings.video import Video
from gazerange.recordings.video_writer import write_video
from gazerange.synthetic.generator import Generated, generate_recording
from gazerange.synthetic.script import Kind

LONG_S, QUICK_S = 15 * 60, 20
HOUSE_EXAMPLES = """
objects.phone = { distance = "near", examples = [{ recording = ".", frame = 0, point = [400, 400] }] }
"""
HOUSE_WORDS = """
detector = "detr-resnet-50"
objects.phone = { distance = "near", phrases = ["cell phone"] }
objects.person = { distance = "middle", phrases = ["person"] }
"""


def generated_recording(work: Path, kind: Kind, seconds: float) -> Generated:
    """1600x1200, with its `.truth`, `.words` and, for `objects`, `.examples`."""
    generated = Generated(work / "generated" / f"{kind}-{seconds:g}s")
    if not generated.truth.exists():
        generate_recording(generated.path, kind, seconds=seconds, seed=0)
    return generated


def long_recording(work: Path, quick: bool, seconds: float | None = None) -> Path:
    """An `objects` recording with a new view every five seconds. `Generated(path)` names its other files."""
    return generated_recording(work, "objects", seconds or (QUICK_S if quick else LONG_S)).path


def house_recording(work: Path) -> Path:
    """Real first-person video with fast head motion, given three scripted fixations a second."""
    folder = work / "house"
    if not (folder / "words.toml").exists():
        folder.mkdir(exist_ok=True)
        video = Video((Path(shutil.copyfile(SAMPLES / "clips/around-the-house.mp4", folder / VIDEO_NAME)),))
        times_ns = video.own_times_ns()
        fixation = np.arange(len(times_ns)) // 10
        targets_px = np.random.default_rng(0).normal(0.5, 0.12, (fixation[-1] + 1, 2)) * video.size_px
        x_px, y_px = targets_px[fixation].T
        gaze = pd.DataFrame(
            {"timestamp_ns": times_ns, "x_px": x_px, "y_px": y_px, "worn": True, "blink": False}
        )
        spans = gaze.groupby(fixation + 1)["timestamp_ns"].agg(start_ns="min", end_ns="max")
        events = pd.DataFrame({"timestamp_ns": times_ns[:1], "name": "recording.begin"})
        fixations = spans.reset_index(names="fixation_id")
        write_cloud_tables(
            folder, Recording(folder, "", times_ns, video, gaze, fixations, events, None, None, ())
        )
        (folder / "examples.toml").write_text(HOUSE_EXAMPLES)
        (folder / "words.toml").write_text(HOUSE_WORDS)
    return folder


def excerpt(source: Path, frame_indices: list[int], folder: Path) -> Path:
    """A few of a recording's frames, with their truth, so that `paper` can be timed in minutes."""
    recording = open_recording(source)
    times_ns = recording.frame_times_ns[frame_indices]
    write_cloud_tables(folder, replace(recording, frame_times_ns=times_ns))
    write_video(folder / VIDEO_NAME, (image for _, image in recording.video.frames(frame_indices)), times_ns)
    if (source / "truth.csv").exists():
        truth = pd.read_csv(source / "truth.csv").iloc[frame_indices]
        truth.assign(frame_index=range(len(truth))).to_csv(folder / "truth.csv", index=False)
    return folder
