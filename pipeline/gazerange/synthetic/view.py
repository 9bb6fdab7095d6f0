"""A flat world of moving cutouts, and what a moving camera sees of it.

World units are the pixels of a 1600 x 1200 camera at rest, from the middle of its picture, with y down.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazerange.arrays import Floats, Image, Ints
from gazerange.labels import Distance
from gazerange.synthetic.photographs import Cutout

REST_SIZE = (1600, 1200)
FOCAL_LENGTH = 890.0  # as Neon's
BACKDROP = -1  # in place of a thing's index

Signal = Callable[[Floats], Floats]  # from T times in seconds to T values
Motion = Callable[[Floats], Floats]  # from T times in seconds to T x 3 x 3 maps
Words = NDArray[np.str_]


@dataclass(frozen=True)
class Thing:
    cutout: Cutout
    motion: Motion  # from the cutout's pixels to the world
    phrase: str | None = None  # what a detector should call it; None for what is in no scene file
    distance: Distance | None = None


@dataclass(frozen=True)
class View:
    """Points come as T x K x 2: K of them for each of T times."""

    backdrop: Image  # centred on the world's origin, one pixel to a unit
    things: list[Thing]  # from back to front
    head: Motion  # from the world to the picture at rest size, about its middle
    size_px: tuple[int, int]

    @property
    def px_per_unit(self) -> float:
        return min(self.size_px[0] / REST_SIZE[0], self.size_px[1] / REST_SIZE[1])

    @property
    def px_per_degree(self) -> float:
        return self.px_per_unit * FOCAL_LENGTH * np.pi / 180

    def to_picture(self, times_s: Floats, index: int = BACKDROP) -> Floats:
        """Maps to the picture's pixels from the world, or from one thing's cutout."""
        width, height = self.size_px
        camera = placement(width / 2, height / 2, scale=self.px_per_unit) @ self.head(times_s)
        return camera if index == BACKDROP else camera @ self.things[index].motion(times_s)

    def roll_deg(self, times_s: Floats) -> Floats:
        """The angle in the picture of a level line; positive where it falls to the right."""
        head = self.head(times_s)
        return np.degrees(np.arctan2(head[:, 1, 0], head[:, 0, 0]))

    def thing_at(self, times_s: Floats, points_px: Floats) -> Ints:
        """The index of the front thing at each point."""
        front = np.full(points_px.shape[:2], BACKDROP)
        world = mapped(np.linalg.inv(self.to_picture(times_s)), points_px)
        for index, thing in enumerate(self.things):
            x, y = np.moveaxis(mapped(np.linalg.inv(thing.motion(times_s)), world).round().astype(int), -1, 0)
            height, width = thing.cutout.mask.shape
            within = (x >= 0) & (x < width) & (y >= 0) & (y < height)
            front[within & (thing.cutout.mask[y * within, x * within] > 0)] = index
        return front

    def label_at(self, times_s: Floats, points_px: Floats) -> Words:
        """The true label at each point: near, middle, far or none."""
        labels = np.array([*(thing.distance or "none" for thing in self.things), "none"])
        return labels[self.thing_at(times_s, points_px)]

    def labels_around(self, times_s: Floats, points_px: Floats, radius_deg: float) -> Words:
        """T x K x 12 labels, on a ring round each point."""
        angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        ring = radius_deg * self.px_per_degree * np.column_stack([np.cos(angles), np.sin(angles)])
        around = (points_px[:, :, None] + ring).reshape(len(times_s), -1, 2)
        return self.label_at(times_s, around).reshape(*points_px.shape[:2], -1)


def mapped(matrices: Floats, points: Floats) -> Floats:
    return points @ matrices[:, :2, :2].swapaxes(1, 2) + matrices[:, None, :2, 2]


def placement(x: ArrayLike, y: ArrayLike, angle_deg: ArrayLike = 0.0, scale: ArrayLike = 1.0) -> Floats:
    """Maps that scale and turn about the origin, then move it to x, y."""
    values: Any = np.broadcast_arrays(x, y, np.radians(angle_deg), scale)
    right, down, angle, size = values
    cos, sin, zero = size * np.cos(angle), size * np.sin(angle), np.zeros(angle.shape)
    return np.stack([cos, -sin, right, sin, cos, down, zero, zero, zero + 1], -1).reshape(*angle.shape, 3, 3)


def centred(cutout: Cutout, height: float) -> Floats:
    """The map that puts a cutout's middle at the origin and gives it a height."""
    left, top = -(cutout.size_px - 1) / 2
    return placement(0, 0, scale=height / cutout.size_px[1]) @ placement(left, top)


def sway(reach: float, period_s: float, rng: np.random.Generator) -> Signal:
    """Smooth wandering within `reach` of zero: a slow wave with two quicker ones on it."""
    rates = 2 * np.pi / period_s * np.array([1, 2.3, 6.1]) * rng.uniform(0.8, 1.2, 3)
    phases, weights = rng.uniform(0, 2 * np.pi, 3), reach * np.array([0.75, 0.2, 0.05])
    return lambda times_s: np.sin(times_s[:, None] * rates + phases) @ weights


def pulse(phase: Floats, start: float, end: float, ramp: float) -> Floats:
    """1 from `start` to `end`, easing from and to 0 over `ramp` on either side."""
    level = np.clip(np.minimum(phase - start, end - phase) / ramp + 1, 0, 1)
    return level * level * (3 - 2 * level)
