"""The slope of the zone lines, from the table."""

from collections.abc import Sequence

import cv2
import numpy as np

from gazerange.detections import Detection
from gazerange.outlines import fill

EDGE_SAMPLES = 48
EDGE_TOLERANCE = 0.005  # of the picture's width
STEEPEST_EDGE = 0.85  # 40 degrees; anything steeper is one of the table's sides


def least_squares_slope(tables: Sequence[Detection], size_px: tuple[int, int]) -> float:
    """The paper's: y on x over every table pixel. Where the frame cuts the table, it is far too flat."""
    if not tables:
        return 0.0
    moments = cv2.moments(fill(tables, size_px).view(np.uint8), binaryImage=True)
    return float(moments["mu11"] / moments["mu20"]) if moments["mu20"] else 0.0


def far_edge_slope(tables: Sequence[Detection], size_px: tuple[int, int]) -> float | None:
    """The line that most of the table's upper edge lies on, whatever stands on the table or hides it."""
    if not tables:
        return None
    mask = fill(tables, size_px)
    columns = np.flatnonzero(mask.any(axis=0))
    x = np.unique(columns[np.linspace(0, len(columns) - 1, min(EDGE_SAMPLES, len(columns))).astype(int)])
    y = mask[:, x].argmax(axis=0)
    tolerance_px = EDGE_TOLERANCE * size_px[0]
    x, y = x[y > tolerance_px], y[y > tolerance_px]  # the frame's own top is no edge
    first, second = np.triu_indices(len(x), 1)
    slopes = (y[second] - y[first]) / (x[second] - x[first])
    on_line = abs(y - y[first, None] - slopes[:, None] * (x - x[first, None])) <= tolerance_px
    support = on_line.sum(axis=1) * (abs(slopes) <= STEEPEST_EDGE)
    if support.max(initial=0) < EDGE_SAMPLES / 4:
        return None
    edge = on_line[support.argmax()]
    return float(np.polyfit(x[edge], y[edge], 1)[0])
