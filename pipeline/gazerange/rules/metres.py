"""Distance in metres from a known size."""

import cv2
import numpy as np

from gazerange.camera import Camera
from gazerange.detections import Box, Detection

EDGE_MARGIN = 0.005  # of the longer side of whatever bounds the view


def is_cut_off(detection: Detection, view: Box) -> bool:
    margin_px = EDGE_MARGIN * max(view[2] - view[0], view[3] - view[1]) + 1
    (left, top, right, bottom), (view_left, view_top, view_right, view_bottom) = detection.box, view
    return min(left - view_left, top - view_top, view_right - right, view_bottom - bottom) <= margin_px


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
