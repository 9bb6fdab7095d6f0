"""The square crops of a picture that are searched for faces.

A network sees about 200 px, and finds fairly upright faces between a fifteenth and a half of that.
"""

import math
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from gazerange.arrays import Floats, Image
from gazerange.detections import Point

# Sides of crops, as shares of the picture's longer side.
DISTANT, WHOLE, MEDIUM, CLOSE = 2.2, 1.0, 0.6, 1 / 3
OVERLAP = 0.2  # of a crop's side, at least; a face that no crop holds whole is large enough for a wider one
OVERHANG = 0.15  # of a crop's side, beyond the picture: a cut face is found only if its centre is in the crop


class Crop(NamedTuple):
    centre_px: Point
    side_px: float
    turn_deg: float = 0.0

    def to_input(self, input_px: int) -> Floats:
        """The 2 x 3 map from the picture's pixels to the network's."""
        matrix = cv2.getRotationMatrix2D(self.centre_px, self.turn_deg, input_px / self.side_px)
        matrix[:, 2] += input_px / 2 - np.array(self.centre_px)
        return matrix


class Pyramid:
    """A picture, shrunk once for each scale at which it is cropped, since warping alone would alias."""

    def __init__(self, image: Image) -> None:
        self.levels = {1.0: image}

    def cropped(self, crop: Crop, input_px: int) -> Image:
        scale = min(1.0, input_px / crop.side_px)
        if scale not in self.levels:
            whole = self.levels[1.0]
            self.levels[scale] = cv2.resize(whole, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        matrix = crop.to_input(input_px) / [scale, scale, 1]
        return cv2.warpAffine(self.levels[scale], matrix, (input_px, input_px))


def whole_crop(size_px: tuple[int, int], side: float = WHOLE, turn_deg: float = 0.0) -> Crop:
    return Crop((size_px[0] / 2, size_px[1] / 2), side * max(size_px), turn_deg)


def pose_crop(size_px: tuple[int, int]) -> Crop:
    """With the picture near its top, where the pose network expects a head to be cut off."""
    side_px = max(size_px)
    return Crop((size_px[0] / 2, (0.5 - OVERHANG / 2) * side_px), side_px)


def face_crops(size_px: tuple[int, int]) -> list[Crop]:
    return [
        whole_crop(size_px, DISTANT),
        *(whole_crop(size_px, WHOLE, turn_deg) for turn_deg in (0, -75, 75, 180)),
        *(tile._replace(turn_deg=turn) for tile in _tiles(size_px, MEDIUM) for turn in (-35, 35)),
        *_tiles(size_px, CLOSE),
    ]


def _tiles(size_px: tuple[int, int], side: float) -> list[Crop]:
    side_px = side * max(size_px)

    def centres_px(length_px: int) -> list[float]:
        first_px = min((0.5 - OVERHANG) * side_px, length_px / 2)
        steps = math.ceil((length_px - 2 * first_px) / ((1 - OVERLAP) * side_px))
        return np.linspace(first_px, length_px - first_px, steps + 1).tolist()

    return [Crop((x_px, y_px), side_px) for x_px, y_px in product(*map(centres_px, size_px))]
