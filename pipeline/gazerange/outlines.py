"""Between masks and the polygons that stand for them."""

from collections.abc import Iterable

import cv2
import numpy as np

from gazerange.arrays import Bools, Floats, Image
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


def trimmed_by_colour(mask: Bools, image_rgb: Image, band_px: int) -> Bools:
    """Take from a mask's rim the pixels that are clearly coloured like their surroundings, not its core."""
    covered = mask.astype(np.uint8)
    core = cv2.erode(covered, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * band_px + 1,) * 2))
    around = 1 - cv2.dilate(covered, np.ones((3, 3), np.uint8))
    colours = cv2.cvtColor(image_rgb, cv2.COLOR_RGB2RGBA).astype(np.float32)

    def unlikeness(region: Image) -> tuple[Floats, Floats]:
        # The constant alpha channel blurs into the region's weight.
        sums = cv2.GaussianBlur(colours * region[..., None], (0, 0), band_px)[rim]
        means = 255 * sums[:, :3] / sums[:, 3:].clip(min=1e-3)
        return ((image_rgb[rim] - means) ** 2).sum(axis=1), sums[:, 3] / 255

    rim = mask & (core == 0)
    (from_core, core_nearby), (from_around, _) = unlikeness(core), unlikeness(around)
    trimmed = mask.copy()
    trimmed[rim] = (core_nearby < 0.02) | (2 * from_around >= from_core)  # thin parts have no core to go by
    return trimmed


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
