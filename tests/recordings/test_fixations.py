from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from gazerange.recordings.discovery import open_recording
from gazerange.recordings.fixations import detect_fixations
from gazerange.recordings.recording import Recording
from gazerange.recordings.streams import (
    GYRO_COLUMNS,
    during,
    event_table,
    gaze_table,
    sample_table,
    usable_gaze,
)
from support import START_NS

PX_PER_DEG = 1600 / 90


def head_deg(times_s):
    """Shaking the head at up to 125 degrees a second; positive is right."""
    return 20 * np.sin(2 * np.pi * times_s)


def shaken(rate_hz, with_imu):
    """Four seconds of looking at a new target, 8 degrees away, every half second."""
    times_s, frames_s = np.arange(0, 4, 1 / rate_hz), np.arange(0, 4.1, 1 / 30)
    noise = np.random.default_rng(0).normal(0, 0.1, (2, len(times_s)))
    x_px = 800 + (8 * (times_s // 0.5 % 2) - head_deg(times_s) + noise[0]) * PX_PER_DEG
    times_ns = START_NS + (times_s * 1e9).astype(int)
    gyro = np.outer(np.gradient(head_deg(times_s), times_s), [0, 1, 0])
    recording = Recording(
        path=None,
        format="plain",
        frame_times_ns=START_NS + (frames_s * 1e9).astype(int),
        video=None,
        gaze=gaze_table(None, times_ns, x_px, 600 + noise[1] * PX_PER_DEG),
        fixations=None,
        events=event_table(),
        camera=None,
        wearer=None,
        files=(),
        read_imu=lambda: sample_table(times_ns, gyro, GYRO_COLUMNS) if with_imu else None,
    )
    return recording, np.outer(-np.diff(head_deg(frames_s), prepend=np.nan) * PX_PER_DEG, [1, 0])


@pytest.mark.parametrize("rate_hz", [25, 50, 120, 200])
@pytest.mark.parametrize("with_imu", [True, False])
def test_a_fixation_survives_head_motion(rate_hz, with_imu):
    recording, scene_shift_px = shaken(rate_hz, with_imu)
    found = detect_fixations(recording, None if with_imu else scene_shift_px)
    assert found["fixation_id"].tolist() == list(range(1, 9))
    assert ((found["start_ns"] - START_NS) / 1e9).tolist() == pytest.approx(np.arange(8) / 2, abs=0.045)
    assert ((found["end_ns"] - START_NS) / 1e9).tolist() == pytest.approx(np.arange(1, 9) / 2, abs=0.045)


def test_without_compensation_most_of_that_time_is_lost():
    found = detect_fixations(shaken(200, with_imu=False)[0])
    assert (found["end_ns"] - found["start_ns"]).sum() < 1.5e9


def test_a_blink_ends_a_fixation_and_a_lost_sample_does_not():
    recording, _ = shaken(200, with_imu=True)
    recording.gaze.loc[30:60, "blink"] = True
    recording.gaze.loc[150, "x_px"] = np.nan
    assert len(detect_fixations(recording)) == 9


@pytest.mark.parametrize("samples", [0, 1, 2])
def test_too_little_gaze_gives_no_fixations(samples):
    recording, _ = shaken(200, with_imu=True)
    found = detect_fixations(replace(recording, gaze=recording.gaze[:samples]))
    assert found.empty and list(found) == ["fixation_id", "start_ns", "end_ns"]


def agreement(recording, found):
    """Kappa over samples, and F1 over fixations that overlap by more than half their union."""
    theirs, times_ns = recording.fixations, usable_gaze(recording.gaze)["timestamp_ns"]
    kappa = cohen_kappa_score(
        *(during(times_ns, each["start_ns"], each["end_ns"]) for each in (theirs, found))
    )
    pairs = pd.merge(theirs, found, how="cross")
    starts, ends = pairs.filter(like="start"), pairs.filter(like="end")
    overlap = (ends.min(axis=1) - starts.max(axis=1)) / (ends.max(axis=1) - starts.min(axis=1))
    return len(found), kappa, 2 * (overlap > 0.5).sum() / (len(theirs) + len(found))


@pytest.mark.parametrize(
    ("name", "with_imu", "keep_every", "expected"),
    [
        ("neon-cloud", True, 1, (99, 0.93, 0.975)),
        ("neon-cloud", False, 1, (99, 0.93, 0.965)),
        ("neon-cloud", True, 4, (102, 0.825, 0.94)),
        ("neon-cloud", True, 8, (85, 0.73, 0.85)),
        ("invisible-cloud", True, 1, (15, 0.84, 0.94)),
        ("neon-native-three-parts", True, 1, (67, 0.685, 0.72)),
    ],
)
def test_agreement_with_pupil_labs_is_as_documented(samples, name, with_imu, keep_every, expected):
    recording = open_recording(samples / "no-video" / name)
    read_imu = recording.read_imu if with_imu else lambda: None
    found = detect_fixations(replace(recording, gaze=recording.gaze[::keep_every], read_imu=read_imu))
    assert agreement(recording, found) == pytest.approx(expected, abs=0.006)
