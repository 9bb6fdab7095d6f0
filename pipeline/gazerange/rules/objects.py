"""The `objects` rule: the label is that of the thing under the gaze."""

from collections.abc import Iterable

import cv2
import numpy as np

from gazerange.detections import Detection, Point


def object_at(gaze_px: Point, detections: Iterable[Detection], tolerance_px: float) -> Detection | None:
    """The nearest thing within the tolerance, then the smallest, which is likeliest to be in front."""
    gaps = [(gap_px(gaze_px, detection), detection) for detection in detections]
    candidates = [(gap, detection) for gap, detection in gaps if gap <= tolerance_px]
    if not candidates:
        return None
    return min(candidates, key=lambda candidate: (candidate[0], area_px(candidate[1])))[1]


def gap_px(point_px: Point, detection: Detection) -> float:
    """From a point to the outline, or to the box where there is none; 0 on the thing."""
    if not detection.outline:
        (x, y), (left, top, right, bottom) = point_px, detection.box
        return float(np.hypot(max(left - x, 0, x - right), max(top - y, 0, y - bottom)))
    within = sum(cv2.pointPolygonTest(edge, point_px, measureDist=False) > 0 for edge in detection.outline)
    if within % 2:
        return 0.0
    return min(abs(cv2.pointPolygonTest(edge, point_px, measureDist=True)) for edge in detection.outline)


def area_px(detection: Detection) -> float:
    if detection.outline:
        return float(max(map(cv2.contourArea, detection.outline)))
    left, top, right, bottom = detection.box
    return (right - left) * (bottom - top)
