"""The one pass over every frame: which are filler, and how the picture moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gazerange.arrays import Bools, Image
from gazerange.inference.asking import Asker
from gazerange.inference.desk import Desk, Frames, Question
from gazerange.inference.recipe import Recipe
from gazerange.recordings.filler import is_filler
from gazerange.tracking.motion import Motion, small_grey, step_between


class Survey(NamedTuple):
    filler: Bools
    motion: Motion

    @classmethod
    def unknown(cls, frame_count: int) -> "Survey":
        """For frames that have not been looked at."""
        lost = np.full(frame_count, np.nan, dtype=complex)
        return cls(np.zeros(frame_count, dtype=bool), Motion(lost, lost))


@dataclass(frozen=True)
class SurveyStretch(Question):
    """From a frame that is already known, or frame 0, to the end of its stretch."""

    first: int
    last: int
    uses_models = False

    @property
    def frame_indices(self) -> Sequence[int]:
        return range(self.first, self.last + 1)

    def shaped_by(self, recipe: Recipe) -> object:
        return None

    def answer(self, frames: Frames, desk: Desk) -> list[Any]:
        rows = []
        previous: Image | None = None
        for grey in small_grey(frames):
            filler = is_filler(grey)
            step = None if filler or previous is None else step_between(previous, grey)
            turn, shift = step or (complex(np.nan), complex(np.nan))
            shift *= desk.footage.video.size_px[0] / grey.shape[1]
            rows.append(
                [int(filler), *(round(part, 5) for part in (turn.real, turn.imag, shift.real, shift.imag))]
            )
            previous = None if filler else grey
        return rows


def survey(asker: Asker) -> Survey:
    count, length = asker.footage.video.frame_count, SurveyStretch.batch_frames
    stretches = [
        SurveyStretch(max(start - 1, 0), min(start + length, count) - 1) for start in range(0, count, length)
    ]
    first, *later = asker.ask(stretches)
    rows = np.array([*first, *(row for stretch in later for row in stretch[1:])])
    return Survey(rows[:, 0] == 1, Motion(rows[:, 1] + 1j * rows[:, 2], rows[:, 3] + 1j * rows[:, 4]))
