"""Which frames need a whole-frame pass of their own, and where the other samples' gaze falls in those."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from gazerange.arrays import Image
from gazerange.detections import Point
from gazerange.tracking.motion import as_matrix, step_between

PASSES_TRIED = 2  # the nearest in time
FIXATION_REACH_FRAMES, SACCADE_REACH_FRAMES = 75, 15
MAX_ZOOM = 0.15
# In pixels of the small grey picture, where a patch is about 16.
WINDOW_PX, SEARCH_PX = 33, 8
MAX_GREY_ERROR = 12  # root mean square, over the window


class GazeSample(NamedTuple):
    frame_index: int
    gaze_px: Point
    in_fixation: bool
    neighbours: tuple[
        tuple[int, Point], ...
    ] = ()  # frames of its fixation that may stand in, with their gaze


def plan_passes(
    samples: Sequence[GazeSample], greys: Mapping[int, Image], size_px: tuple[int, int]
) -> dict[int, tuple[int, Point]]:
    """For each row of `samples` that is in `greys`: the row whose pass serves it, and the point there."""
    places: dict[int, tuple[int, Point]] = {}
    passes: list[int] = []
    for row in sorted(greys, key=lambda row: not samples[row].in_fixation):  # fixations choose first
        sample, scale = samples[row], greys[row].shape[1] / size_px[0]
        reach = FIXATION_REACH_FRAMES if sample.in_fixation else SACCADE_REACH_FRAMES
        gaps = sorted((abs(samples[other].frame_index - sample.frame_index), other) for other in passes)
        for other in (other for gap, other in gaps[:PASSES_TRIED] if gap <= reach):
            point = same_place(complex(*sample.gaze_px) * scale, greys[row], greys[other], sample.in_fixation)
            if point is not None:
                places[row] = other, (point.real / scale, point.imag / scale)
                break
        else:
            places[row] = row, sample.gaze_px
            passes.append(row)
    return places


def same_place(point: complex, grey: Image, other: Image, must_match: bool) -> complex | None:
    """Where a point of one picture lies in another, if that shows it. With `must_match`, unchanged too."""
    step = step_between(grey, other)
    turn, shift = step or (1, 0)  # a plain view cannot be followed, yet may be the same
    if abs(turn - 1) > MAX_ZOOM:
        return None
    if must_match or step is None:
        # Near things move against the rest of the view, so the place is looked for round its prediction.
        window = _window(grey, 1, point, WINDOW_PX)
        around = _window(other, turn, turn * point + shift, WINDOW_PX + 2 * SEARCH_PX)
        errors = np.sqrt(cv2.matchTemplate(around, window, cv2.TM_SQDIFF).clip(min=0)) / WINDOW_PX
        down, across = np.indices(errors.shape) - SEARCH_PX
        best = (errors + 0.1 * np.hypot(across, down)).argmin()  # among equals, the least movement
        if errors.flat[best] > MAX_GREY_ERROR:
            return None
        point += complex(across.flat[best], down.flat[best])
    there = turn * point + shift
    return there if 0 <= there.real < other.shape[1] and 0 <= there.imag < other.shape[0] else None


def _window(grey: Image, turn: complex, centre: complex, side_px: int) -> Image:
    matrix = as_matrix(turn, centre - turn * (1 + 1j) * (side_px - 1) / 2).astype(float)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(grey, matrix, (side_px, side_px), flags=flags, borderMode=cv2.BORDER_REPLICATE)
