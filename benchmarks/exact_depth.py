"""A stand-in for the depth model, which returns the exact depth of a sloping plane, to check the geometry.

It is told nothing of the view. The pictures' colours encode each pixel's direction, from which it finds
where its view points. So a wrong rectification, turn or ray length shows as a wrong distance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from gazerange.arrays import Floats, Image
from gazerange.camera import Camera

# The factory calibration of one Neon, at 1600 x 1200.
NEON_SIZE_PX = 1600, 1200
NEON = Camera.checked(
    Path("Neon"),
    [[889.7148, 0, 817.0607], [0, 889.4711, 612.8950], [0, 0, 1]],
    [-0.1311445, 0.1089188, -0.0001524, -0.0002530, -0.0000280, 0.1715179, 0.0501765, 0.0255750],
)
PLANE_NORMAL, PLANE_M = np.array([0.1, 0.2, 1]) / np.linalg.norm([0.1, 0.2, 1]), 1.5
LEVELS = 125  # of a colour, for a whole unit of a direction's part


def true_distances_m(camera: Camera, points_px: Floats) -> Floats:
    return PLANE_M / (camera.rays(points_px) @ PLANE_NORMAL)


def direction_picture(camera: Camera, size_px: tuple[int, int], step_px: int = 4) -> Image:
    """It has a black frame, so that what a view shows beyond the picture is not taken for a direction."""
    across, down = (np.arange(side // step_px) * step_px + (step_px - 1) / 2 for side in size_px)
    rays = camera.rays(np.stack(np.meshgrid(across, down), axis=-1)).reshape(len(down), len(across), 3)
    picture = np.rint(128 + LEVELS * cv2.resize(rays, size_px)).astype(np.uint8)
    picture[:8] = picture[-8:] = picture[:, :8] = picture[:, -8:] = 0
    return picture


@dataclass
class ExactDepth:
    focal_length: float
    factor: float = 1.0  # an error of scale
    colour_shift: Floats | float = 0.0  # that a video's compression has added

    def estimate(self, images_rgb: Sequence[Image]) -> Floats:
        return self.factor * np.array([self._depth_m(image) for image in images_rgb])

    def _depth_m(self, image: Image) -> Floats:
        offsets = (np.arange(len(image)) - (len(image) - 1) / 2) / (self.focal_length * len(image))
        rays = np.dstack([*np.meshgrid(offsets, offsets), np.ones(image.shape[:2])])
        units, seen = (
            rays / np.linalg.norm(rays, axis=2, keepdims=True),
            (image - 128.0 - self.colour_shift) / LEVELS,
        )
        is_direction = abs(np.linalg.norm(seen, axis=2) - 1) < 0.03
        for _ in range(2):  # the second time, without what the black frame has tinted
            turn = Rotation.align_vectors(seen[is_direction], units[is_direction])[0].as_matrix()
            misfit = np.linalg.norm(units @ turn.T - seen, axis=2)
            assert np.median(misfit[is_direction]) < 0.015, "not a view through this model's lens"
            is_direction &= misfit < 0.03
        return PLANE_M / (rays @ turn.T @ PLANE_NORMAL)
