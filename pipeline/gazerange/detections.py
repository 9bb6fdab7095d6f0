"""The one type that carries what any model found."""

from dataclasses import dataclass, field

import numpy as np

from gazerange.arrays import Floats

Point = tuple[float, float]  # x, y in pixels of the scene video, from its top-left corner
Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True)
class Detection:
    """One thing in one frame. A detector names it by phrase; the rules see it named by scene object."""

    name: str
    score: float
    box: Box
    # Closed polygons, each N x 2; a point inside an odd number of them is on the object. Empty: box only.
    outline: tuple[Floats, ...] = field(default=(), compare=False)

    @classmethod
    def from_outline(cls, name: str, score: float, outline: tuple[Floats, ...]) -> "Detection":
        points = np.concatenate(outline)
        (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        return cls(name, score, (left, top, right, bottom), outline)

    @property
    def polygons(self) -> tuple[Floats, ...]:
        """The outline, or the box where there is none."""
        left, top, right, bottom = self.box
        corners = [[left, top], [right, top], [right, bottom], [left, bottom]]
        return self.outline or (np.array(corners, dtype=np.float32),)


def normalise_phrase(phrase: str) -> str:
    """Case, stops, commas and spacing change what a detector finds, so they are made uniform."""
    return " ".join(phrase.lower().replace(".", " ").replace(",", " ").split())
