"""Finding fixations where the tracker gives none: a velocity threshold on gaze with head motion removed."""

import cv2
import numpy as np
import pandas as pd

from gazerange.arrays import Floats, Ints
from gazerange.camera import px_per_degree
from gazerange.recordings.recording import Recording
from gazerange.recordings.streams import GYRO_COLUMNS, runs_of, usable_gaze
from gazerange.times import NO_MATCH, NS_PER_MS, NS_PER_S, nearest_sample

# Round values in the range usual for head-worn trackers. They were not fitted to any recording.
SACCADE_DEG_S = 50
VELOCITY_WINDOW_S = 0.02
MIN_SACCADE_DEG = 1
MAX_INTERRUPTION_S = 0.075
MIN_FIXATION_S = 0.06
ASSUMED_SIZE_PX = (1600, 1200)
MAX_IMU_GAP_NS = 100 * NS_PER_MS


def detect_fixations(recording: Recording, scene_shift_px: Floats | None = None) -> pd.DataFrame:
    """fixation_id (from 1), start_ns and end_ns.

    Head motion comes from the IMU, or else from `scene_shift_px`: for each frame, how far (x, y) the scene
    under the gaze moved in the picture since the frame before. NaN counts as no motion.
    """
    gaze = usable_gaze(recording.gaze)
    times_ns = gaze["timestamp_ns"].to_numpy()
    spans = np.empty((0, 2), dtype=np.int64)
    if len(gaze) > 1:
        steps_deg = _steps_in_world_deg(
            recording, times_ns, gaze[["x_px", "y_px"]].to_numpy(), scene_shift_px
        )
        spans = _still_spans((times_ns - times_ns[0]) / NS_PER_S, steps_deg)
    ids = np.arange(1, len(spans) + 1)
    return pd.DataFrame(
        {"fixation_id": ids, "start_ns": times_ns[spans[:, 0]], "end_ns": times_ns[spans[:, 1]]}
    )


def _steps_in_world_deg(
    recording: Recording, times_ns: Ints, points_px: Floats, scene_shift_px: Floats | None
) -> Floats:
    """How far the gaze moved over the scene from each sample to the next, as vectors."""
    times_s = (times_ns - times_ns[0]) / NS_PER_S
    if (imu := recording.read_imu()) is not None:
        imu = imu.dropna()
        imu_ns = imu["timestamp_ns"].to_numpy()
        turning_deg_s = _interpolated(
            times_s, (imu_ns - times_ns[0]) / NS_PER_S, imu[GYRO_COLUMNS].to_numpy()
        )
        turning_deg_s[nearest_sample(times_ns, imu_ns, MAX_IMU_GAP_NS) == NO_MATCH] = 0
        rays = _rays(recording, points_px)
        by_head_deg = np.cross(turning_deg_s, rays)[1:] * np.diff(times_s)[:, None]
        return np.degrees(np.diff(rays, axis=0)) + by_head_deg
    if scene_shift_px is not None:
        frames_s = (recording.frame_times_ns - times_ns[0]) / NS_PER_S
        points_px = points_px - _interpolated(times_s, frames_s, np.nancumsum(scene_shift_px, axis=0))
    return np.diff(points_px, axis=0) / _px_per_degree(recording)


def _px_per_degree(recording: Recording) -> float:
    return px_per_degree(recording.camera, (recording.size_px or ASSUMED_SIZE_PX)[0])


def _rays(recording: Recording, points_px: Floats) -> Floats:
    """Taking angle as proportional to distance from the centre, which also holds where lens models fail."""
    centre_px = (
        recording.camera.matrix[:2, 2]
        if recording.camera
        else np.divide(recording.size_px or ASSUMED_SIZE_PX, 2)
    )
    offsets = np.radians((points_px - centre_px) / _px_per_degree(recording))
    angles = np.linalg.norm(offsets, axis=1, keepdims=True)
    return np.column_stack([offsets * np.sinc(angles / np.pi), np.cos(angles)])


def _interpolated(times_s: Floats, known_s: Floats, vectors: Floats) -> Floats:
    return np.column_stack([np.interp(times_s, known_s, component) for component in vectors.T])


def _still_spans(times_s: Floats, steps_deg: Floats) -> Ints:
    """The first and last sample of each fixation."""
    intervals_s = np.diff(times_s)
    usual_s = float(np.median(intervals_s))
    is_gap = intervals_s > max(MAX_INTERRUPTION_S, 2.5 * usual_s)
    steps_deg = np.where(is_gap[:, None], 0, steps_deg)
    path_deg = np.cumsum(np.vstack([np.zeros_like(steps_deg[:1]), steps_deg]), axis=0)
    smoothing = int(VELOCITY_WINDOW_S / usual_s / 2.01) * 2 + 1
    path_deg = cv2.blur(path_deg, (1, smoothing), borderType=cv2.BORDER_REPLICATE)

    middles_s, windows_s = times_s[:-1] + intervals_s / 2, np.maximum(intervals_s, VELOCITY_WINDOW_S)
    before, after = (_interpolated(middles_s + side * windows_s / 2, times_s, path_deg) for side in (-1, 1))
    is_still = (np.linalg.norm(after - before, axis=1) / windows_s < SACCADE_DEG_S) & ~is_gap

    # A brief movement that ends where it began is noise.
    for first, last in runs_of(~is_still):
        is_brief = times_s[last] - times_s[first] <= MAX_INTERRUPTION_S
        if is_brief and np.linalg.norm(path_deg[last] - path_deg[first]) < MIN_SACCADE_DEG:
            is_still[first:last] = True
    spans = runs_of(is_still)
    return spans[times_s[spans[:, 1]] - times_s[spans[:, 0]] >= MIN_FIXATION_S]
