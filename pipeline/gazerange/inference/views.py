"""The views of a frame that the patch encoder is shown: all of it for context, and close-ups for detail."""

import math
from typing import NamedTuple

import av
import cv2
import numpy as np

from gazerange.arrays import Floats, Image
from gazerange.detections import Point
from gazerange.outlines import map_points
from gazerange.recordings.filler import resized

PATCH_PX = 14
WHOLE_PATCHES = 320
CLOSE_PATCHES_ACROSS = 7
CLOSE_SHARE = 0.2  # of the side of a square as large as the picture: 18 degrees of Neon's view

Size = tuple[int, int]


class View(NamedTuple):
    """A rectangle of the frame, in its pixels, divided into patches."""

    centre_px: Point
    size_px: tuple[float, float]
    patches: Size  # across and down
    turn_deg: float = 0.0
    mirrored: bool = False

    @property
    def to_frame(self) -> Floats:
        """The 2 x 3 map to the frame's pixels from a position counted in patches."""
        cosine, sine = math.cos(math.radians(self.turn_deg)), math.sin(math.radians(self.turn_deg))
        steps_px = np.divide(self.size_px, self.patches) * (-1 if self.mirrored else 1, 1)
        linear = np.array([[cosine, -sine], [sine, cosine]]) * steps_px
        return np.column_stack([linear, self.centre_px - linear @ self.patches / 2])

    @property
    def patch_centres_px(self) -> Floats:
        """Row by row."""
        grid = np.stack(np.meshgrid(*map(np.arange, self.patches)), axis=-1).reshape(-1, 2)
        return map_points(grid + 0.5, self.to_frame)

    def of(self, picture: "Picture") -> Image:
        width, height = (PATCH_PX * count for count in self.patches)
        scale = np.divide((width, height), self.size_px)
        # Warping alone would alias, so the picture is first brought to about the view's own scale.
        source = picture.image
        if picture.frame_size_px[0] * scale[0] < 0.9 * source.shape[1]:
            size_px = np.rint(scale * picture.frame_size_px).astype(int).tolist()
            source = cv2.resize(source, size_px, interpolation=cv2.INTER_AREA)
        to_source = self.to_frame * np.divide(source.shape[1::-1], picture.frame_size_px)[:, None]
        to_source[:, :2] /= PATCH_PX
        to_source[:, 2] += to_source[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixels' centres
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(source, to_source, (width, height), flags=flags, borderMode=cv2.BORDER_REFLECT)

    def interpolated(self, grid: Floats, point_px: Point) -> Floats:
        """The value at a point of the frame, from a rows x columns x values grid of this view's patches."""
        position = map_points(np.array(point_px), cv2.invertAffineTransform(self.to_frame)) - 0.5
        across, down = (
            (1 - abs(np.arange(count) - np.clip(at, 0, count - 1))).clip(min=0)
            for at, count in zip(position, self.patches, strict=True)
        )
        return across @ np.tensordot(down, grid, 1)


class Picture(NamedTuple):
    """A frame at the scale of its close-ups, which is all the detail that any view has."""

    image: Image
    frame_size_px: Size

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Picture":
        size_px = frame.width, frame.height
        scale = PATCH_PX * CLOSE_PATCHES_ACROSS / close_side_px(size_px)
        return cls(resized(frame, round(frame.width * scale), "rgb24"), size_px)

    def patch_at(self, point_px: Point) -> Image:
        """One patch of a close-up, centred on a point of the frame."""
        x, y = np.multiply(point_px, self.image.shape[1] / self.frame_size_px[0]).tolist()
        return cv2.getRectSubPix(self.image, (PATCH_PX, PATCH_PX), (x, y))


def whole_view(size_px: Size) -> View:
    width, height = size_px
    patch_px = math.sqrt(width * height / WHOLE_PATCHES)
    return View(
        (width / 2, height / 2), size_px, (max(round(width / patch_px), 1), max(round(height / patch_px), 1))
    )


def close_side_px(size_px: Size) -> float:
    return min(CLOSE_SHARE * math.sqrt(math.prod(size_px)), *size_px)


def close_view(point_px: Point, size_px: Size) -> View:
    """Centred on the point, as far as the picture's edges allow."""
    side_px = close_side_px(size_px)
    x, y = np.clip(point_px, side_px / 2, np.subtract(size_px, side_px / 2)).round(1).tolist()
    return View((x, y), (side_px, side_px), (CLOSE_PATCHES_ACROSS, CLOSE_PATCHES_ACROSS))
