"""The indoor-like world: a cup on a table, a person across it and a screen above her.

The cup plays the paper's plate. Once in each cycle a sheet of paper hides it, and once the head tilts back
until it is out of the picture.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from gazerange.arrays import Floats, Image
from gazerange.synthetic.photographs import Cutout, cutout, photograph, random_part, tinted, with_grain
from gazerange.synthetic.view import Thing, View, Words, centred, mapped, placement, pulse, sway

WALL_SIZE = (2600, 2400)
TABLE_SIZE = (3000, 1000)
TABLE_EDGE_Y = 130
PLATE_Y = 350
HIDDEN, OUT_OF_VIEW = (0.27, 0.42), (0.7, 0.82)  # as shares of a cycle

SCENE = {
    "rule": "zones",
    "zones": {"near_line": "plate", "far_line": "opponent", "slope": "table", "display": "screen"},
    "objects": {
        "plate": {"phrases": ["cup"]},
        "opponent": {"phrases": ["person"]},
        "table": {"phrases": ["dining table"]},
        "screen": {"phrases": ["tv"]},
    },
}


@dataclass(frozen=True)
class Room(View):
    person: Thing

    def label_at(self, times_s: Floats, points_px: Floats) -> Words:
        """From where the plate and the person are in the level world, whether they can be seen or not."""
        x, y = np.moveaxis(mapped(np.linalg.inv(self.to_picture(times_s)), points_px), -1, 0)
        outline = mapped(self.person.motion(times_s), self.person.cutout.outline[None])
        (left, top), (right, _) = outline.min(axis=1).T[..., None], outline.max(axis=1).T[..., None]
        zones = [y > PLATE_Y, y < top, (left <= x) & (x <= right)]
        return np.select(zones, ["near", "far", "middle"], "none")


def room_view(size_px: tuple[int, int], cycle_s: float, rng: np.random.Generator) -> View:
    seat_x = rng.uniform(-80, 80)
    plate_x = seat_x + rng.uniform(-50, 50)
    lean, slouch = sway(25, 6, rng), sway(8, 5, rng)
    x, y, roll = sway(150, 5, rng), sway(45, 2.5, rng), sway(16, 7, rng)
    sitter, sheet = cutout("person"), Cutout.whole(photograph("page"))

    def sitting(t: Floats) -> Floats:
        return placement(seat_x + lean(t), TABLE_EDGE_Y - 205 + slouch(t)) @ centred(sitter, 440)

    def covering(t: Floats) -> Floats:
        aside = 1 - pulse(t / cycle_s % 1, *HIDDEN, ramp=0.05)
        return placement(plate_x + 520 * aside, PLATE_Y + 130 * aside, -6) @ centred(sheet, 250)

    def head(t: Floats) -> Floats:
        tilt = pulse(t / cycle_s % 1, *OUT_OF_VIEW, ramp=0.08)
        return placement(0, 0, roll(t)) @ placement(x(t), y(t) + 470 * tilt)

    person = Thing(sitter, sitting, "person")
    things = [
        _standing(_screen(rng), seat_x + rng.uniform(-120, 120), -455, 260, "tv"),
        person,
        _standing(_table(rng), 0, TABLE_EDGE_Y + TABLE_SIZE[1] / 2, TABLE_SIZE[1], "dining table"),
        _standing(cutout("flower"), plate_x - 430, 300, 170),
        _standing(cutout("cup"), plate_x, PLATE_Y, 190, "cup"),
        Thing(sheet, covering),
    ]
    return Room(_wall(rng), things, head, size_px, person)


def _standing(shape: Cutout, x: float, y: float, height: float, phrase: str | None = None) -> Thing:
    place = placement(x, y) @ centred(shape, height)
    return Thing(shape, lambda t: np.broadcast_to(place, (len(t), 3, 3)), phrase)


def _screen(rng: np.random.Generator) -> Cutout:
    picture = random_part("palace", (420, 232), 0.8, rng)
    return Cutout.whole(cv2.copyMakeBorder(picture, 12, 18, 12, 12, cv2.BORDER_CONSTANT, value=(14, 14, 16)))


def _table(rng: np.random.Generator) -> Cutout:
    """Gravel, stretched far enough, passes for the grain of wood."""
    strip = photograph("gravel")[:, rng.integers(400) :][:, :40]
    grain = cv2.resize(strip, TABLE_SIZE, interpolation=cv2.INTER_CUBIC)
    wood = tinted(cv2.convertScaleAbs(grain, alpha=0.35, beta=95), np.array([1.2, 0.72, 0.4]))
    return Cutout.whole(with_grain(wood, 0.08))


def _wall(rng: np.random.Generator) -> Image:
    bricks = cv2.rotate(random_part("brick", WALL_SIZE[::-1], 0.9, rng), cv2.ROTATE_90_CLOCKWISE)
    painted = tinted(
        cv2.convertScaleAbs(bricks, alpha=0.35, beta=160), rng.uniform(0.98, 1.02, 3) * [1.05, 1, 0.92]
    )
    return with_grain(painted, 0.1)
