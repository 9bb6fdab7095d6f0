"""The square crops in which objects are recognised. One size serves for learning and for looking."""

import math
from typing import NamedTuple

import numpy as np

from gazerange.arrays import Image
from gazerange.detections import Box, Point

CROP_SHARE = 0.35  # of the side of a square as large as the picture: 31 degrees of Neon's view
GRID_STEPS = 8  # crops start on a grid, so that slightly moved gaze is answered from the store


class Crop(NamedTuple):
    left: int
    top: int
    side: int

    @property
    def box(self) -> Box:
        return self.left, self.top, self.left + self.side, self.top + self.side

    def widened_towards(self, box: Box) -> Box:
        """Extended by half its side past each edge that the box comes close to."""
        outwards = np.array([-1, -1, 1, 1])
        close = (np.subtract(self.box, box) * outwards) < self.side / 16
        return tuple((self.box + outwards * close * (self.side // 2)).tolist())

    def of(self, image: Image) -> Image:
        return image[self.top : self.top + self.side, self.left : self.left + self.side]

    def shows(self, point_px: Point, size_px: tuple[int, int]) -> bool:
        """Whether the point lies well inside, or as well inside as the picture's own edge allows."""
        margin_px = self.side / 10
        return all(
            start + (margin_px if start else 0) <= at <= end - (margin_px if end < length else 0)
            for at, start, end, length in zip(point_px, self.box[:2], self.box[2:], size_px, strict=True)
        )


def crop_side_px(size_px: tuple[int, int], scale: float = 1.0) -> int:
    return min(round(CROP_SHARE * scale * math.sqrt(math.prod(size_px))), *size_px)


def crop_around(point_px: Point, size_px: tuple[int, int], scale: float = 1.0) -> Crop:
    side = crop_side_px(size_px, scale)
    step = max(side // GRID_STEPS, 1)
    left, top = (
        min(max(round((at - side / 2) / step) * step, 0), length - side)
        for at, length in zip(point_px, size_px, strict=True)
    )
    return Crop(left, top, side)


def tiles(size_px: tuple[int, int], scale: float = 1.0, region: Box | None = None) -> list[Crop]:
    """The fewest crops that cover a region of the picture, by default all of it."""
    side = crop_side_px(size_px, scale)
    box = region or (0, 0, *size_px)
    lefts, tops = (
        np.linspace(start, end - side, math.ceil((end - start) / side)).clip(0, length - side).astype(int)
        for start, end, length in zip(box[:2], box[2:], size_px, strict=True)
    )
    return [Crop(left, top, side) for top in np.unique(tops).tolist() for left in np.unique(lefts).tolist()]
