"""Lines, rings and tags on a picture, with the tags kept clear of each other."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gazerange.arrays import Bools, Image, Ints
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
        """Within the area's top left, if there is room; else, with `or_beside`, nearby and with a pointer."""
        size_px = np.array(self._tag_size_px(text, 1))
        if not or_beside and (np.subtract(area.box[2:], area.box[:2]) < size_px).any():
            return
        rows, columns = self._is_free.shape
        inside = fill([transformed(area, np.eye(2, 3) / self._cell_px)], (columns, rows))
        if len(within_px := self._places_px(size_px, inside)):
            self.tag(text, within_px[within_px.sum(axis=1).argmin()], colour)
        elif or_beside and inside.any() and len(free_px := self._places_px(size_px, self._is_free)):
            points_px = np.argwhere(inside)[:, ::-1] * self._cell_px
            target_px = _nearest(points_px, points_px.mean(axis=0))
            place_px = _nearest(free_px, points_px[0])
            self.line([place_px + size_px * (0.5, -0.5), target_px], colour)
            self.tag(text, place_px, colour)

    def _places_px(self, size_px: Ints, allowed: Bools) -> Ints:
        """The bottom left corners at which a tag would cover only cells that are allowed and free."""
        cells = np.ones(size_px[::-1] // self._cell_px + 2, np.uint8)
        fits = cv2.erode((allowed & self._is_free).view(np.uint8), cells, anchor=(0, 0), borderValue=0)
        return np.argwhere(fits)[:, ::-1] * self._cell_px + (0, size_px[1])

    def _tag_size_px(self, text: str, size: float) -> tuple[int, int]:
        (width, height), _ = cv2.getTextSize(text, FONT, size * self.scale, self.px(2 * size))
        margins = 2 * self.px(7 * size)
        return width + margins, height + margins

    def _take(self, *box_px: int) -> None:
        left, top, right, bottom = (max(0, edge // self._cell_px) for edge in box_px)
        self._is_free[top : bottom + 1, left : right + 1] = False


def _nearest(points_px: Ints, to_px: ArrayLike) -> Ints:
    return points_px[np.linalg.norm(np.subtract(points_px, to_px), axis=1).argmin()]
