"""A view's pictures, and the true outlines of the things in them."""

from collections.abc import Iterator

import cv2
import numpy as np

from gazerange.arrays import Floats, Image
from gazerange.detections import Detection
from gazerange.outlines import map_points, trace
from gazerange.synthetic.view import View, placement

LEAST_AREA_DEG2 = 4  # a smaller part of a thing is not listed

Patch = tuple[slice, slice]


def pictures(view: View, times_s: Floats) -> Iterator[Image]:
    height, width = view.backdrop.shape[:2]
    backdrop_maps = view.to_picture(times_s) @ placement(-width / 2, -height / 2)
    backdrop = _smoothed(view.backdrop, backdrop_maps[0])
    maps = [view.to_picture(times_s, index) for index in range(len(view.things))]
    images = [_smoothed(thing.cutout.image, at[0]) for thing, at in zip(view.things, maps, strict=True)]
    for frame, backdrop_map in enumerate(backdrop_maps):
        picture = cv2.warpAffine(backdrop, backdrop_map[:2], view.size_px, borderMode=cv2.BORDER_REPLICATE)
        for index, image in enumerate(images):
            if found := _footprint(view, index, maps[index][frame]):
                patch, to_patch, mask = found
                warped = cv2.warpAffine(image, to_patch, mask.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
                cv2.copyTo(warped, mask, picture[patch])
        yield picture


def true_detections(view: View, times_s: Floats) -> Iterator[list[Detection]]:
    """For each time, every visible part of the things that have a phrase."""
    maps = [view.to_picture(times_s, index) for index in range(len(view.things))]
    least_area = LEAST_AREA_DEG2 * view.px_per_degree**2
    for frame in range(len(times_s)):
        covered = np.zeros(view.size_px[::-1], np.uint8)
        detections = []
        for index, thing in reversed(list(enumerate(view.things))):
            if not (found := _footprint(view, index, maps[index][frame])):
                continue
            patch, _, mask = found
            if thing.phrase:
                corner = np.array([patch[1].start, patch[0].start], np.float32)
                detections += [
                    Detection.from_outline(thing.phrase, 1.0, (polygon + corner,))
                    for polygon in trace(mask > covered[patch])
                    if -cv2.contourArea(polygon, oriented=True) > least_area  # holes run the other way
                ]
            covered[patch] |= mask
        yield detections


def _footprint(view: View, index: int, to_picture: Floats) -> tuple[Patch, Floats, Image] | None:
    """The part of the picture that a thing touches, the map into that part, and the thing's mask there."""
    outline = map_points(view.things[index].cutout.outline, to_picture)
    left, top = corner = np.floor(outline.min(axis=0)).clip(0, view.size_px).astype(int)
    right, bottom = np.ceil(outline.max(axis=0) + 1).clip(0, view.size_px).astype(int)
    if left == right or top == bottom:
        return None
    mask = np.zeros((bottom - top, right - left), np.uint8)
    cv2.fillPoly(mask, [((outline - corner) * 16).round().astype(np.int32)], 255, shift=4)
    to_patch = to_picture[:2] - np.column_stack([np.zeros((2, 2)), corner])
    return np.s_[top:bottom, left:right], to_patch, mask


def _smoothed(image: Image, to_picture: Floats) -> Image:
    """Detail finer than the picture's pixels would shimmer."""
    scale = np.hypot(*to_picture[0, :2])
    return image if scale > 0.7 else cv2.GaussianBlur(image, (0, 0), 0.4 / scale)
