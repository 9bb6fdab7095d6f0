"""The frames and views of a generated recording, all drawn from its seed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from gazerange.arrays import Floats
from gazerange.synthetic import room, street
from gazerange.synthetic.view import View

Kind = Literal["objects", "zones"]


@dataclass(frozen=True)
class Script:
    kind: Kind
    seconds: float
    seed: tuple[int, ...]
    size_px: tuple[int, int]
    view_s: float

    def random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([*purpose, *self.seed])

    def frame_times_s(self) -> Floats:
        """About 30 a second, with jitter and the odd early or dropped frame."""
        rng, most = self.random(1), int(self.seconds * 33) + 9
        steps = rng.choice([0.4, 1, 2], most, p=[0.015, 0.975, 0.01]) / 30 + rng.normal(0, 0.0004, most)
        times_s = np.concatenate([[0], steps.cumsum()])
        return times_s[times_s < self.seconds]

    def stretches(self) -> Iterator[tuple[View, float, float]]:
        """Each view, with when it starts and ends."""
        if self.kind == "zones":
            yield room.room_view(self.size_px, 2 * self.view_s, self.random(2)), 0, self.seconds
            return
        starts_s = np.arange(max(1, np.ceil(self.seconds / self.view_s - 0.1))) * self.view_s
        for number, (start_s, end_s) in enumerate(pairwise([*starts_s, self.seconds])):
            yield (
                street.street_view(self.size_px, start_s, self.view_s, self.random(2, number)),
                start_s,
                end_s,
            )

    def each_frame(self, of: Callable[[View, Floats], Iterator[Any]]) -> Iterator[Any]:
        times_s = self.frame_times_s()
        for view, start_s, end_s in self.stretches():
            yield from of(view, times_s[(times_s >= start_s) & (times_s < end_s)])
