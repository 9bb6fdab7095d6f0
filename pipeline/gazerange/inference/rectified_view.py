"""What a camera without distortion would see, if it were turned towards the gaze."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from gazerange.arrays import Floats, Image
from gazerange.camera import Camera
from gazerange.detections import Point

FARTHEST_GAZE = 0.7  # from the view's centre, as a share of the angle to its side


@dataclass(frozen=True)
class RectifiedView:
    """A square picture."""

    camera: Camera
    axes: Floats  # 3 x 3; its rows are the view's right, down and forward, as the camera has them
    focal_px: float
    side_px: int

    @classmethod
    def towards(
        cls, gaze_px: Point, camera: Camera, size_px: tuple[int, int], focal_length: float, side_px: int
    ) -> "RectifiedView":
        """Centred on the gaze, but turned inwards near the picture's edge. `focal_length` is in sides."""
        half_rad = np.arctan(0.5 / focal_length)
        (width, height), (centre_x, centre_y) = size_px, camera.matrix[:2, 2]
        edges_px = [(0, centre_y), (centre_x, 0), (width, centre_y), (centre_x, height)]
        gaze, left, top, right, bottom = _yaw_and_pitch(camera.rays([gaze_px, *edges_px]))
        lowest = np.minimum(np.array([left[0], top[1]]) + half_rad, 0)
        highest = np.maximum(np.array([right[0], bottom[1]]) - half_rad, 0)
        turn = np.clip(gaze.clip(lowest, highest) - gaze, -FARTHEST_GAZE * half_rad, FARTHEST_GAZE * half_rad)
        yaw, pitch = gaze + turn
        forward = np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
        across = np.array([np.cos(yaw), 0, -np.sin(yaw)])
        return cls(
            camera, np.array([across, np.cross(forward, across), forward]), focal_length * side_px, side_px
        )

    @cached_property
    def rays(self) -> Floats:
        """Through each pixel, row by row, as the camera has them. Each goes 1 along the view's axis."""
        offsets = (np.arange(self.side_px) - (self.side_px - 1) / 2) / self.focal_px
        right, down = (grid.ravel() for grid in np.meshgrid(offsets, offsets))
        return np.column_stack([right, down, np.ones_like(right)]) @ self.axes

    def of(self, image: Image) -> Image:
        # Remapping alone would alias, so the picture is first brought to about the view's own scale.
        scale = min(self.focal_px / float(self.camera.matrix[0, 0]), 1.0)
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        places_px = (self.camera.pixels(self.rays) + 0.5) * scale - 0.5  # OpenCV counts from pixels' centres
        x_px, y_px = places_px.T.reshape(2, self.side_px, self.side_px).astype(np.float32, order="C")
        return cv2.remap(small, x_px, y_px, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def distances_near(self, gaze_px: Point, depth_m: Floats, radius_deg: float) -> Floats:
        """Metres along each ray near the gaze, from a map of metres along the view's axis."""
        lengths = np.linalg.norm(self.rays, axis=1)
        cosines = self.rays @ self.camera.rays([gaze_px])[0] / lengths
        return (depth_m.ravel() * lengths)[cosines >= np.cos(np.radians(radius_deg))]


def _yaw_and_pitch(rays: Floats) -> Floats:
    """In radians, to the right and downwards."""
    return np.column_stack([np.arctan2(rays[:, 0], rays[:, 2]), np.arcsin(rays[:, 1])])
