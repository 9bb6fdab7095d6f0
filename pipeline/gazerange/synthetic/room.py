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
PLACES = [(-480, 260, 150), (480, 250, 150), (-200, 560, 200)]  # x, y and radius of each dish
DISH_RINGS = [
    (12, 1.0, (80, 45, 25)),
    (0, 1.0, (240, 238, 232)),
    (2, 0.72, (205, 203, 198)),
    (5, 0.68, (232, 230, 225)),
]
CHAIRS_X = (-520, 520)  # without dishes and chairs, DETR sees no dining table
MENU = ["TODAY", "Leek and potato soup", "Pasta with tomatoes", "Baked apples", "Coffee or tea"]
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
    sitter, sheet = cutout("person"), Cutout.whole(_menu())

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
        _standing(_screen(rng), seat_x + rng.uniform(-120, 120), -455, 300, "tv"),
        person,
        _standing(_table(rng), 0, TABLE_EDGE_Y + TABLE_SIZE[1] / 2, TABLE_SIZE[1], "dining table"),
        _standing(cutout("cup"), plate_x, PLATE_Y, 210, "cup"),
        Thing(sheet, covering),
    ]
    return Room(_wall(rng), things, head, size_px, person)


def _standing(shape: Cutout, x: float, y: float, height: float, phrase: str | None = None) -> Thing:
    place = placement(x, y) @ centred(shape, height)
    return Thing(shape, lambda t: np.broadcast_to(place, (len(t), 3, 3)), phrase)


def _menu() -> Image:
    sheet = np.full((200, 400, 3), (226, 222, 212), np.uint8)
    for row, text in enumerate(MENU):
        cv2.putText(
            sheet, text, (24, 42 + 34 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (50, 50, 55), 1, cv2.LINE_AA
        )
    return sheet


def _screen(rng: np.random.Generator) -> Cutout:
    """A monitor on its foot, showing a window on a desktop."""
    image = np.full((340, 460, 3), (24, 24, 28), np.uint8)
    image[18:262, 18:442] = tinted(random_part("rocket", (424, 244), 0.8, rng), np.array([1.1, 1.5, 2.0]))
    image[50:200, 60:290] = cv2.resize(_menu(), (230, 150), interpolation=cv2.INTER_AREA)
    image[38:50, 60:290], image[250:262, 18:442] = (40, 90, 220), (200, 205, 215)
    right_half = [(459, 0), (459, 288), (262, 288), (266, 322), (335, 328), (335, 339)]
    outline = [*right_half, *((459 - x, y) for x, y in reversed(right_half))]
    return Cutout(image, np.array(outline, dtype=np.float64))


def _table(rng: np.random.Generator) -> Cutout:
    """Gravel, stretched far enough, passes for the grain of wood."""
    strip = photograph("gravel")[:, rng.integers(400) :][:, :40]
    grain = cv2.resize(strip, TABLE_SIZE, interpolation=cv2.INTER_CUBIC)
    wood = tinted(cv2.convertScaleAbs(grain, alpha=0.35, beta=95), np.array([1.2, 0.72, 0.4]))
    for x, y, radius in PLACES:
        _lay_place(wood, x + TABLE_SIZE[0] // 2, y - TABLE_EDGE_Y, radius)
    return Cutout.whole(with_grain(cv2.GaussianBlur(wood, (0, 0), 1), 0.08))


def _lay_place(table: Image, x: int, y: int, radius: int) -> None:
    """A dish with something on it, between a fork and a knife."""
    for drop, share, colour in DISH_RINGS:
        axes = (int(radius * share), int(radius * share * 0.5))
        cv2.ellipse(table, (x, y + drop), axes, 0, 0, 360, colour, cv2.FILLED, cv2.LINE_AA)
    food, size = cutout("flower"), (radius, radius // 2)
    patch = table[y - radius // 4 :, x - radius // 2 :][: size[1], : size[0]]
    cv2.copyTo(cv2.resize(food.image, size), cv2.resize(food.mask, size), patch)
    for side in (-1, 1):
        across = x + side * (radius + 25)
        cv2.line(table, (across, y - 50), (across + side * 15, y + 70), (200, 200, 205), 9, cv2.LINE_AA)


def _wall(rng: np.random.Generator) -> Image:
    bricks = cv2.rotate(random_part("brick", WALL_SIZE[::-1], 0.9, rng), cv2.ROTATE_90_CLOCKWISE)
    painted = tinted(
        cv2.convertScaleAbs(bricks, alpha=0.35, beta=160), rng.uniform(0.98, 1.02, 3) * [1.05, 1, 0.92]
    )
    for x in CHAIRS_X:
        _paint_chair_back(painted, x + WALL_SIZE[0] // 2, TABLE_EDGE_Y + WALL_SIZE[1] // 2)
    return with_grain(painted, 0.1)


def _paint_chair_back(wall: Image, x: int, bottom: int) -> None:
    for offset, half_width in ((-110, 12), (-55, 9), (0, 9), (55, 9), (110, 12)):
        wall[bottom - 250 : bottom + 20, x + offset - half_width : x + offset + half_width] = (80, 48, 28)
    wall[bottom - 250 : bottom - 200, x - 122 : x + 122] = (95, 58, 34)
