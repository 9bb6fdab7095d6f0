"""What counts as correct, wrong and abstained. `validate` and `compare` both score by this."""

from enum import IntEnum

import numpy as np

from gazerange.arrays import Bools, Ints

# The tracker gave the labeller nothing to work on.
LOST_REASONS = ("no_video", "no_gaze", "not_worn", "blink", "gaze_outside_frame")


class Outcome(IntEnum):
    CORRECT = 0
    WRONG = 1
    ABSTAINED = 2
    INVALID = 3  # tracking was lost
    POINT_ONLY = 4  # gaze was measured, but nothing was to be chosen


def outcomes(
    target: np.ndarray, chosen: np.ndarray, nothing: int | str, is_lost: Bools | bool = False
) -> Ints:
    """`nothing` stands for no target, or no choice. Choosing nothing is correct where there is no target."""
    return np.select(
        [is_lost, chosen == target, chosen != nothing],
        [Outcome.INVALID, Outcome.CORRECT, Outcome.WRONG],
        Outcome.ABSTAINED,
    )
