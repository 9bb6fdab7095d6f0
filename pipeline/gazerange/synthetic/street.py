"""The outdoor-like world: a near cup, a person in the middle and a far motorcycle, among other things."""

from typing import NamedTuple

import numpy as np

from gazerange.arrays import Floats, Image
from gazerange.labels import Distance
from gazerange.synthetic.photographs import Cutout, cutout, random_part, tinted, with_grain
from gazerange.synthetic.view import Thing, View, centred, placement, pulse, sway

BACKDROP_SIZE = (2200, 1700)
ABOVE_HORIZON = ["palace", "palace", "rocket", "brick"]
GROUND = ["grass", "gravel", "brick"]
COLOUR_OF_GREY = {"grass": (0.7, 1.0, 0.5), "gravel": (1.1, 1.05, 0.95), "brick": (1.35, 1.0, 0.85)}


class Part(NamedTuple):
    name: str
    distance: Distance | None
    height: float
    y: float


# From back to front. Those without a distance are in no scene file.
PARTS = [
    Part("shuttle", None, 400, -280),
    Part("cat", None, 240, -60),
    Part("flower", None, 220, 330),
    Part("motorcycle", "far", 330, -130),
    Part("person", "middle", 520, 40),
    Part("cup", "near", 330, 260),
]
SCENE = {
    "rule": "objects",
    "objects": {
        part.name: {"distance": part.distance, "phrases": [part.name]} for part in PARTS if part.distance
    },
}


def street_view(size_px: tuple[int, int], start_s: float, length_s: float, rng: np.random.Generator) -> View:
    """Each call gives another backdrop, and other places, sizes and light for the things."""
    lanes = [*rng.permutation([-560, 0, 560]), *rng.permutation([-420, 0, 420])]
    leaver = rng.integers(len(PARTS) // 2, len(PARTS) + 1)  # in one view of four, all stay
    things = [
        _thing(part, lane, (start_s, length_s) if index == leaver else None, rng)
        for index, (part, lane) in enumerate(zip(PARTS, lanes, strict=True))
    ]
    x, y, roll, zoom = sway(170, 4, rng), sway(90, 3, rng), sway(8, 5, rng), sway(0.06, 7, rng)
    return View(_backdrop(rng), things, lambda t: placement(x(t), y(t), roll(t), 1 + zoom(t)), size_px)


def _thing(part: Part, lane: float, leaves: tuple[float, float] | None, rng: np.random.Generator) -> Thing:
    original = cutout(part.name)
    lit = Cutout(
        tinted(original.image, rng.uniform(0.8, 1.15) * rng.uniform(0.95, 1.05, 3)), original.outline
    )
    shape = np.diag([rng.choice([-1, 1]), 1, 1]) @ centred(lit, part.height * rng.uniform(0.8, 1.2))
    x, y, turn, growth = sway(170, 7, rng), sway(70, 6, rng), sway(8, 6, rng), sway(0.2, 8, rng)
    # The cup is lowered out of the picture; the others go off to the nearer side.
    exit_x, exit_y = (0, 800) if part.distance == "near" else (np.copysign(1400, lane) - lane, 0)

    def motion(t: Floats) -> Floats:
        away = pulse((t - leaves[0]) / leaves[1], 0.45, 0.6, ramp=0.3) if leaves else 0
        across, down = lane + x(t) + away * exit_x, part.y + y(t) + away * exit_y
        return placement(across, down, turn(t), 1 + growth(t)) @ shape

    return Thing(lit, motion, part.name if part.distance else None, part.distance)


def _backdrop(rng: np.random.Generator) -> Image:
    width, height = BACKDROP_SIZE
    horizon = int(height * rng.uniform(0.4, 0.6))
    halves = []
    for names, rows in ((ABOVE_HORIZON, horizon), (GROUND, height - horizon)):
        name = str(rng.choice(names))
        colour = np.array(COLOUR_OF_GREY.get(name, (1, 1, 1))) * rng.uniform(0.93, 1.07, 3)
        halves.append(tinted(random_part(name, (width, rows), 0.5, rng), colour * rng.uniform(0.8, 1.15)))
    return with_grain(np.vstack(halves), 0.1)
