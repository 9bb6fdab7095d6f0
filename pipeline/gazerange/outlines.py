"""Between masks and the polygons that stand for them."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from gazerange.arrays import Bools, Floats
from gazerange.detections import Detection, Point

MAX_ERROR_PX = 0.75  # in simplifying a traced edge
SMALL_MASK_WIDTH_PX = 400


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


def gaps_px(detections: Sequence[Detection], points_px: Floats, size_px: tuple[int, int]) -> Floats:
    """Points x detections: roughly how far each point is from each thing, and 0 on it."""
    gaps = np.empty((len(points_px), len(detections)))
    for column, detection in enumerate(detections):
        mask, scale = _small_mask(detection, size_px)
        distances = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)
        x, y = (points_px * scale).round().astype(int).clip(0, np.subtract(mask.shape[::-1], 1)).T
        gaps[:, column] = distances[y, x] / scale
    return gaps


def points_within(detection: Detection, size_px: tuple[int, int], count: int) -> list[Point]:
    """Points on a thing, spread from its top to its bottom."""
    mask, scale = _small_mask(detection, size_px)
    rows, columns = np.nonzero(mask)
    picks = ((np.arange(count) + 0.5) / count * len(rows)).astype(int)
    return [
        (float(np.median(columns[rows == rows[pick]]) / scale), float(rows[pick] / scale)) for pick in picks
    ]


def _small_mask(detection: Detection, size_px: tuple[int, int]) -> tuple[Bools, float]:
    scale = min(SMALL_MASK_WIDTH_PX / size_px[0], 1)
    width, height = (math.ceil(side * scale) + 1 for side in size_px)
    return fill([transformed(detection, np.eye(2, 3) * scale)], (width, height)), scale


def transformed(detection: Detection, matrix: Floats) -> Detection:
    """The detection under a 2 x 3 affine map."""
    moved = tuple(map_points(polygon, matrix).astype(np.float32) for polygon in detection.polygons)
    return Detection.from_outline(detection.name, detection.score, moved)


def map_points(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def translation(right_px: float, down_px: float) -> Floats:
    return np.array([[1.0, 0.0, right_px], [0.0, 1.0, down_px]])
