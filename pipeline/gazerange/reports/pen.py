"""Lines, rings and tags on a picture, with the tags kept clear of each other."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gazerange.arrays import Image
from gazerange.detections import Detection
from gazerange.outlines import fill, transformed

Colour = tuple[int, ...]

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
FONT = cv2.FONT_HERSHEY_SIMPLEX
CELL = 12  # tags are placed on a grid of squares of this size


class Pen:
    """Sizes are in pixels of a picture 1600 wide, and scale with the picture."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.scale = max(max(image.shape[:2]) / 1600, 0.35)
        self._cell_px = self.px(CELL)
        self._is_free = np.ones([math.ceil(side / self._cell_px) for side in image.shape[:2]], bool)

    def px(self, size: float) -> int:
        return max(1, round(size * self.scale))

    def line(self, points: ArrayLike, colour: Colour, closed: bool = False, width: float = 4) -> None:
        cv2.polylines(
            self.image, [np.rint(points).astype(np.int32)], closed, colour, self.px(width), cv2.LINE_AA
        )

    def ring(self, centre: ArrayLike, radius: float, colour: Colour) -> None:
        x, y = np.rint(centre).astype(int).tolist()
        for paint, width in ((BLACK, 14), (colour, 8)):
            cv2.circle(self.image, (x, y), self.px(radius), paint, self.px(width), cv2.LINE_AA)
        reach = self.px(radius + 7)
        self._take(x - reach, y - reach, x + reach, y + reach)

    def tag(self, text: str, bottom_left: ArrayLike, colour: Colour, size: float = 1) -> None:
        """Black on the colour, moved as needed to stay within the picture."""
        (width, height), margin = self._tag_size_px(text, size), self.px(7 * size)
        furthest = (max(0, self.image.shape[1] - width), self.image.shape[0])
        left, bottom = np.clip(bottom_left, (0, height), furthest).astype(int).tolist()
        cv2.rectangle(self.image, (left, bottom - height), (left + width, bottom), colour, cv2.FILLED)
        origin = (left + margin, bottom - margin - margin // 3)
        cv2.putText(self.image, text, origin, FONT, size * self.scale, BLACK, self.px(2 * size), cv2.LINE_AA)
        self._take(left, bottom - height, left + width, bottom)

    def tag_area(self, text: str, area: Detection, colour: Colour, or_beside: bool) -> None:
        """Within the area's top left, if there is room; else, with `or_beside`, at the nearest free place."""
        rows, columns = self._is_free.shape
        inside = fill([transformed(area, np.eye(2, 3) / self._cell_px)], (columns, rows))
        width_px, height_px = self._tag_size_px(text, 1)
        shape = np.ones([math.ceil(side / self._cell_px) + 1 for side in (height_px, width_px)], np.uint8)
        for allowed in [inside, self._is_free] if or_beside and inside.any() else [inside]:
            room = cv2.erode((allowed & self._is_free).view(np.uint8), shape, anchor=(0, 0), borderValue=0)
            tops, lefts = np.nonzero(room)
            if len(tops):
                cells = np.argwhere(inside)
                top, left = cells[cells.sum(axis=1).argmin()]
                best = np.hypot(tops + len(shape) - top, lefts - left).argmin()
                self.tag(text, (lefts[best] * self._cell_px, tops[best] * self._cell_px + height_px), colour)
                return

    def _tag_size_px(self, text: str, size: float) -> tuple[int, int]:
        (width, height), _ = cv2.getTextSize(text, FONT, size * self.scale, self.px(2 * size))
        margins = 2 * self.px(7 * size)
        return width + margins, height + margins

    def _take(self, *box_px: int) -> None:
        left, top, right, bottom = (max(0, edge // self._cell_px) for edge in box_px)
        self._is_free[top : bottom + 1, left : right + 1] = False
