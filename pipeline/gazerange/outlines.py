"""Between masks and the polygons that stand for them."""

from collections.abc import Iterable

import cv2
import numpy as np

from gazerange.arrays import Bools, Floats
from gazerange.detections import Detection, Point

MAX_ERROR_PX = 0.75  # in simplifying a traced edge


def trace(mask: Bools) -> tuple[Floats, ...]:
    """The polygons round a mask's parts and holes, through the centres of their edge pixels."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    polygons = (cv2.approxPolyDP(contour, MAX_ERROR_PX, closed=True)[:, 0] for contour in contours)
    return tuple(polygon.astype(np.float32) for polygon in polygons if len(polygon) >= 3)


def fill(detections: Iterable[Detection], size_px: tuple[int, int]) -> Bools:
    """The mask of the pixels that any of the detections covers."""
    mask = np.zeros(size_px[::-1], np.uint8)
    for detection in detections:
        cv2.fillPoly(mask, [polygon.round().astype(np.int32) for polygon in detection.polygons], 1)
    return mask.view(np.bool_)


def points_within(detection: Detection, size_px: tuple[int, int], count: int) -> list[Point]:
    """Points on a thing, spread from its top to its bottom."""
    rows, columns = np.nonzero(fill([detection], size_px))
    picks = ((np.arange(count) + 0.5) / count * len(rows)).astype(int)
    return [(float(np.median(columns[rows == rows[pick]])), float(rows[pick])) for pick in picks]


def transformed(detection: Detection, matrix: Floats) -> Detection:
    """The detection under a 2 x 3 affine map."""
    moved = tuple(map_points(polygon, matrix).astype(np.float32) for polygon in detection.polygons)
    return Detection.from_outline(detection.name, detection.score, moved)


def map_points(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def translation(right_px: float, down_px: float) -> Floats:
    return np.array([[1.0, 0.0, right_px], [0.0, 1.0, down_px]])
