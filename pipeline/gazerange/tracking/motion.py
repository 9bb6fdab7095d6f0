"""How the whole picture moves from frame to frame: a shift, a turn and a change of scale."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from gazerange.arrays import Floats, Image

Complexes = NDArray[np.complexfloating[Any, Any]]

GRID_POINTS = (9, 7)
MAX_GREY_ERROR = 14  # mean difference in a followed window; more means it shows something else
MIN_FOLLOWED = 6


def step_between(previous: Image, current: Image) -> tuple[complex, complex] | None:
    """(a, b) such that the scene at x + iy moves to a(x + iy) + b, or None where it cannot be followed."""
    height, width = current.shape
    across, down = (np.linspace(0.1, 0.9, count) for count in GRID_POINTS)
    grid = np.stack(np.meshgrid(across * width, down * height), axis=-1).reshape(-1, 2).astype(np.float32)
    moved, found, error = cv2.calcOpticalFlowPyrLK(
        previous, current, grid, None, winSize=(16, 16), maxLevel=3
    )
    followed = (found.ravel() == 1) & (error.ravel() < MAX_GREY_ERROR)
    if followed.sum() < MIN_FOLLOWED:
        return None
    matrix, agreeing = cv2.estimateAffinePartial2D(grid[followed], moved[followed], ransacReprojThreshold=1.5)
    if matrix is None or agreeing.sum() < MIN_FOLLOWED:
        return None
    return complex(*matrix[:, 0]), complex(*matrix[:, 2])


@dataclass(frozen=True, eq=False)
class Motion:
    """Each frame's step from the frame before it, in the video's pixels. NaN where it was lost."""

    turns: Complexes
    shifts: Complexes

    def onward(self, first: int, last: int) -> tuple[Complexes, Complexes]:
        """The accumulated steps from `first` to each frame up to `last`, itself included."""
        turns = np.cumprod(np.append(1, self.turns[first + 1 : last + 1]))
        with np.errstate(invalid="ignore"):
            return turns, turns * np.cumsum(np.append(0, self.shifts[first + 1 : last + 1]) / turns)

    def shift_at(self, points_px: Floats) -> Floats:
        """How far the scene at one point of each frame has moved since the frame before."""
        points = points_px @ (1, 1j)
        with np.errstate(invalid="ignore"):
            shifts = points - (points - self.shifts) / self.turns
        return np.column_stack([shifts.real, shifts.imag])


def as_matrix(turn: complex, shift: complex) -> Floats:
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
