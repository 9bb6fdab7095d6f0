"""The scene camera's lens model: from pixels to directions."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gazerange.arrays import Floats


@dataclass(frozen=True)
class Camera:
    matrix: Floats  # 3 x 3
    distortion: Floats  # OpenCV's order: k1, k2, p1, p2, k3, ...

    @property
    def px_per_degree(self) -> float:
        """At the image centre. A wide lens's distortion keeps it nearly constant outwards."""
        return float(self.matrix[0, 0] * np.pi / 180)

    def rays(self, points_px: ArrayLike) -> Floats:
        """Unit vectors (x right, y down, z forward) through N x 2 pixels of the distorted image."""
        points = np.asarray(points_px, dtype=np.float64).reshape(-1, 1, 2)
        flat = cv2.undistortPoints(points, self.matrix, self.distortion).reshape(-1, 2)
        rays = np.column_stack([flat, np.ones(len(flat))])
        return rays / np.linalg.norm(rays, axis=1, keepdims=True)

    def angle_deg(self, first_px: ArrayLike, second_px: ArrayLike) -> Floats:
        """The angle between the rays through each pair of pixels."""
        cosine = (self.rays(first_px) * self.rays(second_px)).sum(axis=1)
        return np.degrees(np.arccos(np.clip(cosine, -1, 1)))
