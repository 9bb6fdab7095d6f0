"""One frame's gaze, objects, zones and label, drawn on its picture."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gazerange.arrays import Floats, Image
from gazerange.detections import Detection
from gazerange.labels import COLOURS, UNASSIGNED_COLOUR, label_colours
from gazerange.reports.pen import BLACK, WHITE, Colour, Pen
from gazerange.rules.objects import area_px, object_at
from gazerange.rules.zones import Zones
from gazerange.scenes.scene import Scene

COLOUR_TOLERANCE = 30  # of 255
GAZE_RADIUS = 36


class FrameLabel(NamedTuple):
    """The columns of frame_labels.csv that are drawn."""

    frame_index: int
    gaze_x: float
    gaze_y: float
    auto: str
    final: str
    object: str
    reason: str
    distance_m: float = np.nan

    @property
    def caption(self) -> str:
        cause = "corrected" if self.final != self.auto else self.object if self.final else self.reason
        caption = ": ".join(filter(None, [self.final or "unassigned", cause]))
        is_measured = self.distance_m > 0 and self.final == self.auto
        return f"{caption}, {self.distance_m:.2f} m" if is_measured else caption


def draw_frame(
    image: Image,
    label: FrameLabel,
    detections: Sequence[Detection],
    zones: Zones | None,
    scene: Scene,
) -> Image:
    """Draw on `image` itself, and return it."""
    pen = Pen(image)
    rgb = {name: _rgb(colour) for name, colour in label_colours(scene.labels).items()}
    # An area is named by its object or, where it was only coded, by its label.
    label_of = {name: name for name in scene.labels} | scene.object_labels
    areas = [(area, label_of[area.name] or "unassigned") for area in detections]
    areas.sort(key=lambda pair: area_px(pair[0]), reverse=True)
    has_gaze = 0 <= label.gaze_x < image.shape[1] and 0 <= label.gaze_y < image.shape[0]
    gaze_px, colour = (label.gaze_x, label.gaze_y), rgb[label.final or "unassigned"]
    for area, own in areas:
        for polygon in area.polygons:
            pen.line(polygon, rgb[own], closed=True, width=2)
    if zones is not None:
        _draw_zones(pen, zones, rgb)
        label = label._replace(object="")  # an anchor, and not what is looked at
    elif has_gaze:
        named = [area for area in detections if area.name == (label.object or label.auto)]
        if looked_at := object_at(gaze_px, named, pen.px(GAZE_RADIUS)):
            _draw_boldly(pen, looked_at, rgb[label.auto or "unassigned"])
            areas.sort(key=lambda pair: pair[0] is not looked_at)

    pen.tag(_numbered(label.caption, label.final, scene), (0, 0), colour, size=2)
    pen.tag(f"frame {label.frame_index}", (0, image.shape[0]), WHITE)
    if has_gaze:
        pen.ring(gaze_px, GAZE_RADIUS, colour)
        pen.ring(gaze_px, 2, WHITE)
    _name_areas(pen, areas, rgb, scene, with_labels=zones is None)
    return image


def _draw_boldly(pen: Pen, area: Detection, colour: Colour) -> None:
    for paint, width in ((BLACK, 13), (colour, 7)):
        for polygon in area.polygons:
            pen.line(polygon, paint, closed=True, width=width)


def _name_areas(
    pen: Pen,
    areas: Sequence[tuple[Detection, str]],
    rgb: Mapping[str, Colour],
    scene: Scene,
    with_labels: bool,
) -> None:
    """Each thing's first area is named, and its others where the tag fits inside."""
    named = set()
    for area, own in areas:
        says_label = with_labels and own not in (area.name, "unassigned")
        text = f"{own}: {area.name}" if says_label else area.name
        pen.tag_area(_numbered(text, own, scene), area, rgb[own], or_beside=area.name not in named)
        named.add(area.name)


def _numbered(text: str, label: str, scene: Scene) -> str:
    """The font lacks most scripts, which would leave only the colour."""
    return text if label.isascii() else f"#{list(scene.labels).index(label) + 1} {text}"


def is_drawn(image: Image) -> bool:
    """Whether a picture has the two tags of `draw_frame`, even after compression."""
    pen = Pen(image)
    caption, frame_number = image[: pen.px(60), : pen.px(150)], image[-pen.px(30) :, : pen.px(120)]
    colours = map(_rgb, (*COLOURS, UNASSIGNED_COLOUR))
    return _is_tag(frame_number, WHITE) and any(_is_tag(caption, colour) for colour in colours)


def _rgb(colour: str) -> Colour:
    return tuple(bytes.fromhex(colour[1:]))


def _is_tag(patch: Image, colour: Colour) -> bool:
    """Much of it has the colour, and some is black writing."""
    coloured = np.abs(patch.astype(int) - colour).max(axis=2) < COLOUR_TOLERANCE
    written = patch.mean(axis=2) < np.mean(colour) / 2
    return bool(coloured.mean() > 0.2 and written.mean() > 0.02)


def _draw_zones(pen: Pen, zones: Zones, rgb: Mapping[str, Colour]) -> None:
    height, width = pen.image.shape[:2]
    down = zones.downwards
    along = np.array([down[1], -down[0]]) * (width + height)

    def boundary(anchor: Floats, distance: str, text: str, text_drop: int) -> None:
        pen.line([anchor - along, anchor + along], rgb[distance], width=6)
        at_left_edge = anchor[1] - zones.slope * anchor[0]
        if 0 <= anchor[1] <= height:
            pen.tag(text, (0, at_left_edge + text_drop), rgb[distance])

    near, far = zones.near_point, zones.far_point
    if zones.opponent is not None and far is not None:
        top_left, top_right = zones.opponent[:2]
        across = (top_right - top_left) / (np.linalg.norm(top_right - top_left) or 1)
        # The middle zone's sides run from one line to the other, square to the opponent's box.
        side = np.array([-across[1], across[0]])
        for corner in (top_left, top_right):
            start = (far - corner) @ down / (side @ down)
            end = width + height if near is None else (near - corner) @ down / (side @ down)
            pen.line([corner + start * side, corner + max(start, end) * side], rgb["middle"], width=6)
        boundary(far, "far", "far", 0)
    if near is not None:
        boundary(near, "near", "near (anchor estimated)" if zones.plate_is_estimated else "near", pen.px(44))
        pen.ring(near, 4, rgb["near"])
