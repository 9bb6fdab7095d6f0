"""Two random samples of the study: the checks, and the pool from which the other fixations are chosen.

They come from opposite ends of one random order. If checks came from the pool, the hard fixations would
have been taken out of it, and the labels would seem better than they are.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Literal

from gazerange.teaching.fixations import Fixation

ChosenBy = Literal["random", "variety", "doubt"]
CHECK: ChosenBy = "random"
POOL_SIZE = 1000


@dataclass(frozen=True)
class Samples:
    order: Sequence[Fixation]
    asked: Mapping[Fixation, str]  # how each was chosen: CHECK, another word, or "" if not by `teach`

    def checks(self) -> list[Fixation]:
        """Up to the first gap, so that they still stand for the whole study once recordings are added."""
        unbroken = takewhile(self.asked.__contains__, reversed(self.order))
        return [fixation for fixation in unbroken if self.asked[fixation] == CHECK]

    def coming_checks(self, count: int) -> list[Fixation]:
        return list(islice(self._not_asked(reversed(self.order)), count))

    def pool(self) -> list[Fixation]:
        return list(islice(self._not_asked(iter(self.order)), POOL_SIZE))

    def _not_asked(self, fixations: Iterator[Fixation]) -> Iterator[Fixation]:
        return (fixation for fixation in fixations if fixation not in self.asked)
