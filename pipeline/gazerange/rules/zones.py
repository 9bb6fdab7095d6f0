"""The `zones` rule: two parallel lines, through the plate and over the opponent, divide the picture.

"Plate", "opponent" and "screen" are the paper's names for the near_line, far_line and display roles.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gazerange.arrays import Floats
from gazerange.detections import Detection, Point
from gazerange.labels import Distance
from gazerange.outlines import map_points
from gazerange.scenes.parts import ZoneRoles


@dataclass(frozen=True, eq=False)
class Zones:
    """The anchors of one frame, in pixels."""

    slope: float = 0.0  # of both lines: y rises by this for each pixel to the right
    plates: Floats = field(default_factory=lambda: np.empty((0, 2)))  # centres
    # The opponent's box: top left, top right, bottom right, bottom left. `fast` tilts it with the head.
    opponent: Floats | None = None
    plate_is_estimated: bool = False
    plate_score: float = np.nan
    opponent_score: float = np.nan

    @property
    def near_point(self) -> Floats | None:
        """Where the near line is anchored."""
        return self.plates.sum(axis=0) / len(self.plates) if len(self.plates) else None

    @property
    def far_point(self) -> Floats | None:
        """Where the far line is anchored."""
        return None if self.opponent is None else (self.opponent[0] + self.opponent[1]) / 2

    @property
    def downwards(self) -> Floats:
        """The unit vector at right angles to the lines."""
        return np.array([-self.slope, 1.0]) / np.hypot(self.slope, 1.0)

    def moved(self, matrix: Floats) -> "Zones":
        """Under a 2 x 3 map that shifts, turns and scales."""
        run, rise = matrix[:, :2] @ (1.0, self.slope)
        opponent = None if self.opponent is None else map_points(self.opponent, matrix)
        return replace(self, slope=rise / run, plates=map_points(self.plates, matrix), opponent=opponent)


def find_zones(detections: Sequence[Detection], roles: ZoneRoles, slope: float, tilt_boxes: bool) -> Zones:
    """Choose the anchors. Boxes are upright as in the paper, or else square to the slope."""
    angle = np.arctan(slope) if tilt_boxes else 0.0
    to_picture = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])

    def boxes(role: str | None) -> list[tuple[Floats, Floats, float]]:
        found = [(np.concatenate(d.polygons) @ to_picture, d.score) for d in detections if d.name == role]
        return [(points.min(axis=0), points.max(axis=0), score) for points, score in found]

    screens = boxes(roles.display)
    plates = [
        (centre, score)
        for centre, score in (((low + high) / 2, score) for low, high, score in boxes(roles.near_line))
        if not any(((low <= centre) & (centre <= high)).all() for low, high, _ in screens)
    ]
    opponents = [
        (low, high, score)
        for low, high, score in boxes(roles.far_line)
        if not any((low[1] + high[1]) / 2 > centre[1] for centre, _ in plates)
    ]
    zones = Zones(slope)
    if plates:
        centres, scores = zip(*plates, strict=True)
        zones = replace(zones, plates=np.array(centres) @ to_picture.T, plate_score=max(scores))
    if opponents:
        (left, top), (right, bottom), score = max(opponents, key=lambda box: box[0][0])
        corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        zones = replace(zones, opponent=corners @ to_picture.T, opponent_score=score)
    return zones


def zone_at(gaze_px: Point, zones: Zones) -> Distance | None:
    def drop_below(anchor: Floats) -> float:
        return float(gaze_px[1] - anchor[1] - zones.slope * (gaze_px[0] - anchor[0]))

    if (near_point := zones.near_point) is not None and drop_below(near_point) > 0:
        return "near"
    if zones.opponent is None or (far_point := zones.far_point) is None:
        return None
    if drop_below(far_point) < 0:
        return "far"
    top_edge = zones.opponent[1] - zones.opponent[0]
    return "middle" if 0 <= (gaze_px - zones.opponent[0]) @ top_edge <= top_edge @ top_edge else None
