"""Gaze error as an angle."""

from pathlib import Path

import numpy as np

from gazerange.arrays import Floats
from gazerange.camera import Camera
from gazerange.comparison.plan import Geometry


def angular_error_deg(geometry: Geometry, target_px: Floats, gaze_px: Floats, study: Path) -> Floats:
    """For N x 2 points; NaN where a point is missing, and throughout unless the geometry is complete."""
    errors = np.full(len(target_px), np.nan)
    known = np.isfinite(target_px + gaze_px).all(axis=1)
    if lens := geometry.camera:
        camera = Camera.checked(study, lens.matrix, lens.distortion, lens.fisheye)
        errors[known] = camera.angle_deg(target_px[known], gaze_px[known])
    elif geometry.display and all(sizes := geometry.display.model_dump().values()):
        errors[known] = _screen_as_camera(*sizes).angle_deg(target_px[known], gaze_px[known])
    return errors


def _screen_as_camera(
    width_mm: float, height_mm: float, width_px: float, height_px: float, viewing_distance_mm: float
) -> Camera:
    """An eye before a flat screen is a pinhole camera whose focal length is the viewing distance."""
    matrix = [
        [viewing_distance_mm * width_px / width_mm, 0, width_px / 2],
        [0, viewing_distance_mm * height_px / height_mm, height_px / 2],
        [0, 0, 1],
    ]
    return Camera(np.array(matrix), np.zeros(4))
