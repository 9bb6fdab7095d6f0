"""Keyframes for things that stay put, such as zone anchors: chosen by how far the view has moved."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gazerange.arrays import Floats, Ints
from gazerange.times import NS_PER_S
from gazerange.tracking.motion import Motion, as_matrix

FRESH_NS = 3 * NS_PER_S
REMEMBERED_NS = 8 * NS_PER_S
HELD_NS = NS_PER_S // 4  # where motion is lost, as in the dark, so that not every frame becomes a keyframe
MAX_DRIFT = 0.25  # of the picture's height, at the corner that has moved furthest


class Carried(NamedTuple):
    """A keyframe, and the motion from it to a later frame."""

    is_stale: bool
    drift: float
    keyframe: int
    turn: complex
    shift: complex

    @property
    def matrix(self) -> Floats:
        return as_matrix(self.turn, self.shift)


def plan_keyframes(
    frame_indices: list[int], times_ns: Ints, motion: Motion, size_px: tuple[int, int]
) -> dict[int, list[Carried]]:
    """For each frame, the keyframes that can be carried to it, best first.

    A frame becomes a keyframe when no recent one shows nearly the same view, so a head that nods away
    and back costs nothing new.
    """
    width, height = size_px
    corners = np.array([0, width, height * 1j, width + height * 1j])
    reaching: dict[int, list[Carried]] = defaultdict(list)
    for frame in frame_indices:
        if any(not carried.is_stale for carried in reaching[frame]):
            continue
        last = int(np.searchsorted(times_ns, times_ns[frame] + REMEMBERED_NS, side="right")) - 1
        turns, shifts = motion.onward(frame, last)
        held = np.isnan(shifts) & (times_ns[frame : last + 1] - times_ns[frame] <= HELD_NS)
        last_followed = np.count_nonzero(~np.isnan(shifts)) - 1
        turns[held], shifts[held] = turns[last_followed], shifts[last_followed]
        drifts = abs(np.outer(turns, corners) + shifts[:, None] - corners).max(axis=1) / height
        stale = (drifts > MAX_DRIFT) | (times_ns[frame : last + 1] - times_ns[frame] > FRESH_NS)
        for step in np.flatnonzero(~np.isnan(drifts)).tolist():
            reaching[frame + step].append(
                Carried(stale[step], drifts[step], frame, turns[step], shifts[step])
            )
    return {frame: sorted(reaching[frame]) for frame in frame_indices}
