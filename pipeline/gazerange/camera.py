"""The scene camera's lens model: from pixels to directions."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import ArrayLike, NDArray

from gazerange.arrays import Floats
from gazerange.errors import InputError

WIDEST_DEG, WIDEST_FISHEYE_DEG = 85, 135  # from the optical axis
TABLE_ROWS = 8192
TOLERANCE_PX = 0.001
MAX_ROUNDS = 30

Complexes = NDArray[np.complex128]

ASSUMED_FIELD_OF_VIEW_DEG = 90  # across the picture, for a camera without calibration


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
        """Unit vectors (x right, y down, z forward) through N x 2 pixels of the distorted image.

        OpenCV's `undistortPoints` does not converge near the edges of a wide lens, so the model is
        inverted here. Points are complex numbers x + iy, in focal lengths from the optical axis.
        """
        points = np.asarray(points_px, dtype=np.float64).reshape(-1, 1, 2)
        if not len(points):
            return np.empty((0, 3))
        seen = self._off_the_sensor(points).view(np.complex128).ravel()
        radial = seen if self.is_fisheye else self._without_tangential(seen)
        angles = self._angles_at(abs(radial))
        across = np.sign(radial) * np.sin(angles)
        return np.column_stack([across.real, across.imag, np.cos(angles)])

    def pixels(self, rays: Floats) -> Floats:
        """The inverse of `rays`, also beyond the model's reach, where OpenCV's would turn back."""
        across = rays[:, 0] + 1j * rays[:, 1]
        angles, (known_radii, known_angles) = np.arctan2(abs(across), rays[:, 2]), self._radial_table
        radii = np.interp(angles, known_angles, known_radii) + np.maximum(angles - known_angles[-1], 0)
        seen = np.sign(across) * radii
        if not self.is_fisheye:
            seen += self._tangential_shift(np.sign(across) * np.tan(np.minimum(angles, known_angles[-1])))
        corners_px = np.array([[[0.0, 0]], [[1000, 0]], [[1000, 1000]], [[0, 1000]]])
        to_sensor, _ = cv2.findHomography(self._off_the_sensor(corners_px), corners_px)
        return cv2.perspectiveTransform(seen.view(np.float64).reshape(-1, 1, 2), to_sensor)[:, 0]

    def angle_deg(self, first_px: ArrayLike, second_px: ArrayLike) -> Floats:
        """The angle between the rays through each pair of pixels."""
        cosine = (self.rays(first_px) * self.rays(second_px)).sum(axis=1)
        return np.degrees(np.arccos(np.clip(cosine, -1, 1)))

    @cached_property
    def _coefficients(self) -> Floats:
        return np.pad(self.distortion, (0, 14 - len(self.distortion)))

    @cached_property
    def _radial_table(self) -> tuple[Floats, Floats]:
        """Radii in the image, and the angles from the axis that they show, until the model turns back."""
        widest_deg = WIDEST_FISHEYE_DEG if self.is_fisheye else WIDEST_DEG
        angles = np.linspace(0, np.radians(widest_deg), TABLE_ROWS)
        if self.is_fisheye:
            radii = angles * polyval(angles**2, [1, *self.distortion])
        else:
            k1, k2, _, _, k3, k4, k5, k6 = self._coefficients[:8]
            flat = np.tan(angles)
            radii = flat * polyval(flat**2, [1, k1, k2, k3]) / polyval(flat**2, [1, k4, k5, k6])
        rows = np.argmin(np.append(np.diff(radii) > 0, False)) + 1
        return radii[:rows], angles[:rows]

    def _off_the_sensor(self, points_px: Floats) -> Floats:
        """With no coefficients but the sensor's tilt, OpenCV has nothing to iterate."""
        tilt_only = np.concatenate([np.zeros(12), self._coefficients[12:]])
        return cv2.undistortPoints(points_px, self.matrix, tilt_only)

    def _tangential_shift(self, flat: Complexes) -> Complexes:
        """With the thin prism's, for a point as a camera without distortion would see it."""
        p1, p2 = self._coefficients[2:4]
        s1, s2, s3, s4 = self._coefficients[8:12]
        squared = abs(flat) ** 2
        tangential = 2 * squared * complex(p2, p1) + flat**2 * complex(p2, -p1)
        return tangential + squared * complex(s1, s3) + squared**2 * complex(s2, s4)

    def _angles_at(self, radii: Floats) -> Floats:
        """Beyond the model's reach, as in Neon's far corners, the angle grows as it does at the centre."""
        known_radii, known_angles = self._radial_table
        return np.interp(radii, known_radii, known_angles) + np.maximum(radii - known_radii[-1], 0)

    def _without_tangential(self, seen: Complexes) -> Complexes:
        """The tangential and thin-prism shifts depend on the ray. Being small, they soon settle."""
        radial, unsettled = seen.copy(), np.arange(len(seen))
        for _ in range(MAX_ROUNDS):
            guess = radial[unsettled]
            flat = np.sign(guess) * np.tan(np.interp(abs(guess), *self._radial_table))
            better = seen[unsettled] - self._tangential_shift(flat)
            radial[unsettled] = better
            unsettled = unsettled[abs(better - guess) * self.matrix[0, 0] > TOLERANCE_PX]
            if not len(unsettled):
                break
        return radial


def assumed_camera(size_px: tuple[int, int]) -> Camera:
    width, height = size_px
    focal_px = width / 2 / np.tan(np.radians(ASSUMED_FIELD_OF_VIEW_DEG / 2))
    return Camera(np.array([[focal_px, 0, width / 2], [0, focal_px, height / 2], [0, 0, 1]]), np.zeros(5))


def px_per_degree(camera: Camera | None, width_px: int) -> float:
    return camera.px_per_degree if camera else width_px / ASSUMED_FIELD_OF_VIEW_DEG
