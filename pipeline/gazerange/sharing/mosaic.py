"""Which parts of a frame to cover, and covering them."""

import math
from collections.abc import Sequence

import cv2

from gazerange.arrays import Image
from gazerange.detections import Box, Detection

HOLD_FRAMES = 5  # a box also covers this many frames before and after its own
PADDING_SHARE = 0.15  # of a box's width and height, on each side
MIN_PADDING_PX = 8
MAX_CELLS = 8  # along a box's longer side, so that a near face is as unreadable as a distant one
MIN_CELL_PX = 16


def boxes_to_cover(found: Sequence[Sequence[Detection]], frame_index: int) -> list[Box]:
    """The padded boxes of one frame and its neighbours, given what was found in every frame."""
    nearby = found[max(0, frame_index - HOLD_FRAMES) : frame_index + HOLD_FRAMES + 1]
    return [_padded(detection.box) for detections in nearby for detection in detections]


def cover(image: Image, boxes: Sequence[Box]) -> Image:
    """A copy of the picture with a mosaic over each box."""
    covered = image.copy()
    for left, top, right, bottom in boxes:
        region = covered[_pixels(top, bottom), _pixels(left, right)]
        if not region.size:
            continue
        height, width = region.shape[:2]
        cell_px = max(MIN_CELL_PX, math.ceil(max(right - left, bottom - top) / MAX_CELLS))
        grid = (max(1, width // cell_px), max(1, height // cell_px))
        cells = cv2.resize(region, grid, interpolation=cv2.INTER_AREA)
        region[:] = cv2.resize(cells, (width, height), interpolation=cv2.INTER_NEAREST)
    return covered


def _pixels(start_px: float, end_px: float) -> slice:
    """A negative bound would count from the picture's far side."""
    return slice(max(0, int(start_px)), max(0, math.ceil(end_px)))


def _padded(box: Box) -> Box:
    left, top, right, bottom = box
    across, down = (max(MIN_PADDING_PX, PADDING_SHARE * side) for side in (right - left, bottom - top))
    return left - across, top - down, right + across, bottom + down
