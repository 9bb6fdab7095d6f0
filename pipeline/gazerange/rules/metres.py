"""Distance in metres from a known size."""

import cv2
import numpy as np

from gazerange.camera import Camera
from gazerange.detections import Detection

EDGE_MARGIN = 0.005  # of the longer side of the picture


def distance_m_if_whole(
    detection: Detection, size_cm: float | None, camera: Camera | None, size_px: tuple[int, int]
) -> float:
    """NaN without a size or a calibration, or where the picture's edge cuts the thing off."""
    left, top, right, bottom = detection.box
    is_cut_off = min(left, top, size_px[0] - right, size_px[1] - bottom) <= EDGE_MARGIN * max(size_px) + 1
    return distance_m(detection, size_cm, camera) if size_cm and camera and not is_cut_off else np.nan


def distance_m(detection: Detection, size_cm: float, camera: Camera) -> float:
    """From the camera to a thing that faces it and whose longest side measures `size_cm`."""
    rays = camera.rays(np.concatenate(detection.polygons))
    # Project onto the plane at right angles to the line of sight, where length is size over distance.
    sight = rays.min(axis=0) + rays.max(axis=0)
    sight /= np.linalg.norm(sight)
    across = np.cross((0.0, 1.0, 0.0), sight)
    across /= np.linalg.norm(across)
    flat = rays @ np.column_stack([across, np.cross(sight, across)]) / (rays @ sight)[:, None]
    _, sides, _ = cv2.minAreaRect(flat.astype(np.float32))
    return size_cm / 100 / max(sides) if max(sides) > 0 else np.nan
