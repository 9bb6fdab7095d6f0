"""Vergence from a recording's eye states."""

import numpy as np
import pandas as pd

from gazerange.arrays import Bools, Floats, Ints
from gazerange.recordings.recording import Recording
from gazerange.times import NO_MATCH, NS_PER_MS, nearest_sample

MAX_GAP_NS = 25 * NS_PER_MS


def signed_vergence_deg(eyes: pd.DataFrame) -> Floats:
    """Left azimuth minus right: positive where the optical axes converge, negative where they diverge."""
    left, right = (np.arctan2(eyes[f"{eye}_axis_x"], eyes[f"{eye}_axis_z"]) for eye in ("left", "right"))
    measured = (eyes["left_axis_z"] > 0) & (eyes["right_axis_z"] > 0)  # a lost eye can be all zeros
    return np.where(measured, np.degrees(left - right), np.nan)


def vergence_angle_deg(eyes: pd.DataFrame) -> Floats:
    """The paper's angle: the inverse cosine of the dot product of the unit optical axes. It has no sign."""
    left, right = (eyes[[f"{eye}_axis_{a}" for a in "xyz"]].to_numpy(float) for eye in ("left", "right"))
    with np.errstate(invalid="ignore"):
        cosine = (left * right).sum(axis=1) / np.linalg.norm(left, axis=1) / np.linalg.norm(right, axis=1)
    return np.degrees(np.arccos(np.clip(cosine, -1, 1)))


def vergence_distance_m(eyes: pd.DataFrame, angle_deg: Floats) -> Floats:
    """The paper's distance: the height of the triangle on the eyeball centres. NaN for parallel axes."""
    left, right = (eyes[[f"{eye}_centre_{a}_mm" for a in "xyz"]].to_numpy(float) for eye in ("left", "right"))
    half_base_m = np.linalg.norm(left - right, axis=1) / 2000
    return half_base_m / np.tan(np.radians(np.where(angle_deg > 0, angle_deg, np.nan)) / 2)


def eyes_open(recording: Recording, times_ns: Ints) -> Bools:
    """False in blinks and while the glasses are off."""
    gaze = recording.gaze
    shut = np.append((gaze["blink"] | ~gaze["worn"]).to_numpy(bool), False)  # NO_MATCH reads the last
    return ~shut[nearest_sample(times_ns, gaze["timestamp_ns"], MAX_GAP_NS)]


def frame_vergence_deg(recording: Recording) -> Floats:
    """The signed angle at each frame, as the median of about a frame's samples; NaN where there is none."""
    eyes = recording.read_eye_states()
    if eyes is None or eyes.empty:
        return np.full(len(recording.frame_times_ns), np.nan)
    times_ns = eyes["timestamp_ns"].to_numpy()
    angles = pd.Series(signed_vergence_deg(eyes), pd.to_datetime(times_ns)).where(
        eyes_open(recording, times_ns)
    )
    smooth = angles.rolling("35ms", center=True).median().where(angles.notna()).to_numpy()
    sample = nearest_sample(recording.frame_times_ns, times_ns, MAX_GAP_NS)
    return np.where(sample == NO_MATCH, np.nan, smooth[sample])
