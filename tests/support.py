"""Small made-up recordings, and the installed command, for tests."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import gazerange
from gazerange.recordings.cloud_writer import VIDEO_NAME, write_cloud_tables
from gazerange.recordings.recording import Recording
from gazerange.recordings.video_writer import write_video

START_NS = 1_728_546_105_870_000_123
FRAME_NS = 33_333_333
COMMAND = str(Path(sys.executable).with_name("gazerange"))


def gazerange_command(*arguments, **options):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


def writable_copy(source, target):
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    for folder in [target, *filter(Path.is_dir, target.rglob("*"))]:
        folder.chmod(0o755)
    return target


def frame_time(frame_index):
    return START_NS + frame_index * FRAME_NS


def make_recording(
    folder,
    gaze_px,
    *,
    size_px=(320, 240),
    images=None,
    fixations=(),
    events=None,
    blinks=(),
    not_worn=(),
    camera=None,
    wearer="wearer",
):
    """A Cloud export with one frame and one gaze sample for each point; None is a frame without gaze.

    `fixations` are (first frame, last frame) pairs, `events` maps names to frames, and `blinks` and
    `not_worn` list frames. The picture is a still texture unless `images` are given.
    """
    times_ns = frame_time(np.arange(len(gaze_px)))
    gaze = pd.DataFrame(
        [(times_ns[i], *point, i not in not_worn, i in blinks) for i, point in enumerate(gaze_px) if point],
        columns=["timestamp_ns", "x_px", "y_px", "worn", "blink"],
    )
    spans = [(i + 1, frame_time(first), frame_time(last)) for i, (first, last) in enumerate(fixations)]
    marks = [(frame_time(i), name) for name, i in {"recording.begin": 0, **(events or {})}.items()]
    recording = Recording(
        path=folder,
        format="neon-cloud",
        frame_times_ns=times_ns,
        video=None,
        gaze=gaze,
        fixations=pd.DataFrame(spans, columns=["fixation_id", "start_ns", "end_ns"]) if spans else None,
        events=pd.DataFrame(marks, columns=["timestamp_ns", "name"]),
        camera=camera,
        wearer=wearer,
        files=(),
    )
    write_cloud_tables(folder, recording)
    if images is None:
        width, height = size_px
        blocks = np.random.default_rng(0).integers(0, 256, (height // 8 + 1, width // 8 + 1, 3), np.uint8)
        images = [np.ascontiguousarray(blocks.repeat(8, 0).repeat(8, 1)[:height, :width])] * len(gaze_px)
    write_video(folder / VIDEO_NAME, images, times_ns)
    return folder


def score_against_truth(run, recording, truth):
    """One recording's score, `none` frames included."""
    return gazerange.validate(run, {recording: truth}).recordings[recording].majority.including_none
