"""How long jobs report on themselves. The library prints nothing."""

from collections.abc import Callable

# Called with what is being done, the work finished and the work in all, in any one unit.
Progress = Callable[[str, float, float], None]


def silent(activity: str, done: float, total: float) -> None:
    """The Progress that shows nothing."""
