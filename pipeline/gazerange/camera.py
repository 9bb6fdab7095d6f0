"""The scene camera's lens model: from pixels to directions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gazerange.arrays import Floats
from gazerange.errors import InputError


@dataclass(frozen=True)
class Camera:
    matrix: Floats  # 3 x 3
    distortion: Floats  # OpenCV's order: k1, k2, p1, p2, k3, ...; or k1 to k4 of a fisheye
    is_fisheye: bool = False

    @classmethod
    def checked(cls, path: Path, matrix: Any, distortion: Any, is_fisheye: bool = False) -> "Camera":
        """The lens that `path` describes."""
        try:
            lens = np.array(matrix, dtype=np.float64).reshape(3, 3), np.array(distortion, np.float64).ravel()
            usable = len(lens[1]) in ((4,) if is_fisheye else (4, 5, 8, 12, 14)) and lens[0][0, 0] > 0
        except (TypeError, ValueError):
            usable = False
        if not (usable and all(np.isfinite(numbers).all() for numbers in lens)):
            raise InputError(f"{path}: has no usable camera matrix and distortion coefficients.")
        return cls(*lens, is_fisheye)

    @property
    def px_per_degree(self) -> float:
        """At the image centre. A wide lens's distortion keeps it nearly constant outwards."""
        return float(self.matrix[0, 0] * np.pi / 180)

    def rays(self, points_px: ArrayLike) -> Floats:
        """Unit vectors (x right, y down, z forward) through N x 2 pixels of the distorted image."""
        points = np.asarray(points_px, dtype=np.float64).reshape(-1, 1, 2)
        if not len(points):
            return np.empty((0, 3))
        if self.is_fisheye:
            flat = cv2.fisheye.undistortPoints(points, self.matrix, self.distortion)
        else:
            flat = cv2.undistortPoints(points, self.matrix, self.distortion)
        rays = np.column_stack([flat.reshape(-1, 2), np.ones(len(flat))])
        return rays / np.linalg.norm(rays, axis=1, keepdims=True)

    def angle_deg(self, first_px: ArrayLike, second_px: ArrayLike) -> Floats:
        """The angle between the rays through each pair of pixels."""
        cosine = (self.rays(first_px) * self.rays(second_px)).sum(axis=1)
        return np.degrees(np.arccos(np.clip(cosine, -1, 1)))
