"""Where a job's pieces run. The flows supply a Runner that makes each piece a Prefect task."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")


class Runner:
    """Runs every piece in this process, one after another."""

    # How many recordings are worth having in hand at once.
    concurrency = 1

    def call(self, name: str, work: Callable[[], Result]) -> Result:
        """Run a step that stays in this process, such as one recording; it may itself call `map`."""
        return work()

    def map(self, work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> Iterator[Result]:
        """Yield each piece's result in order. Pieces may run in other processes, and more than once."""
        return map(work, pieces)
