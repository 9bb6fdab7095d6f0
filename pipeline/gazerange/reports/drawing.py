"""One frame's gaze, objects, zones and label, drawn on its picture."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gazerange.arrays import Floats, Image
from gazerange.detections import Detection
from gazerange.labels import COLOURS, UNASSIGNED_COLOUR, label_colours
from gazerange.rules.zones import Zones
from gazerange.scenes.scene import Scene

Colour = tuple[int, ...]

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
FONT = cv2.FONT_HERSHEY_SIMPLEX
COLOUR_TOLERANCE = 30  # of 255


class FrameLabel(NamedTuple):
    """The columns of frame_labels.csv that are drawn."""

    frame_index: int
    gaze_x: float
    gaze_y: float
    auto: str
    final: str
    object: str
    reason: str

    @property
    def caption(self) -> str:
        cause = "corrected" if self.final != self.auto else self.object if self.final else self.reason
        return ": ".join(filter(None, [self.final or "unassigned", cause]))


def draw_frame(
    image: Image,
    label: FrameLabel,
    detections: Sequence[Detection],
    zones: Zones | None,
    scene: Scene,
) -> Image:
    """Draw on `image` itself, and return it."""
    pen = _Pen(image)
    rgb = {name: _rgb(colour) for name, colour in label_colours(scene.labels).items()}
    # An area is named by its object or, where it was only coded, by its label.
    label_of = {name: name for name in scene.labels} | scene.object_labels
    colours = [rgb[label_of[detection.name] or "unassigned"] for detection in detections]
    for detection, colour in zip(detections, colours, strict=True):
        for polygon in detection.polygons:
            pen.line(polygon, colour, closed=True, width=4 if zones is None else 2)
    if zones is not None:
        _draw_zones(pen, zones, rgb)
        label = label._replace(object="")  # an anchor, and not what is looked at
    for detection, colour in zip(detections, colours, strict=True):
        corners = np.concatenate(detection.polygons)
        pen.tag(detection.name, corners[corners.sum(axis=1).argmin()], colour)
    colour = rgb[label.final or "unassigned"]
    # The font lacks most scripts, which would leave only the colour.
    number = "" if label.final.isascii() else f"#{list(scene.labels).index(label.final) + 1} "
    pen.tag(number + label.caption, (0, 0), colour, size=2)
    pen.tag(f"frame {label.frame_index}", (0, image.shape[0]), WHITE)
    if 0 <= label.gaze_x < image.shape[1] and 0 <= label.gaze_y < image.shape[0]:
        pen.ring((label.gaze_x, label.gaze_y), 36, colour)
        pen.ring((label.gaze_x, label.gaze_y), 2, WHITE)
    return image


def is_drawn(image: Image) -> bool:
    """Whether a picture has the two tags of `draw_frame`, even after compression."""
    pen = _Pen(image)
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


class _Pen:
    """Sizes are in pixels of a picture 1600 wide, and scale with the picture."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.scale = max(max(image.shape[:2]) / 1600, 0.35)

    def px(self, size: float) -> int:
        return max(1, round(size * self.scale))

    def line(self, points: ArrayLike, colour: Colour, closed: bool = False, width: float = 4) -> None:
        cv2.polylines(
            self.image, [np.rint(points).astype(np.int32)], closed, colour, self.px(width), cv2.LINE_AA
        )

    def ring(self, centre: ArrayLike, radius: float, colour: Colour) -> None:
        at = np.rint(centre).astype(int).tolist()
        for paint, width in ((BLACK, 14), (colour, 8)):
            cv2.circle(self.image, at, self.px(radius), paint, self.px(width), cv2.LINE_AA)

    def tag(self, text: str, bottom_left: ArrayLike, colour: Colour, size: float = 1) -> None:
        """Black on the colour, moved as needed to stay within the picture."""
        font_scale, weight, margin = size * self.scale, self.px(2 * size), self.px(7 * size)
        (width, height), _ = cv2.getTextSize(text, FONT, font_scale, weight)
        width, height = width + 2 * margin, height + 2 * margin
        furthest = (max(0, self.image.shape[1] - width), self.image.shape[0])
        left, bottom = np.clip(bottom_left, (0, height), furthest).astype(int).tolist()
        cv2.rectangle(self.image, (left, bottom - height), (left + width, bottom), colour, cv2.FILLED)
        origin = (left + margin, bottom - margin - margin // 3)
        cv2.putText(self.image, text, origin, FONT, font_scale, BLACK, weight, cv2.LINE_AA)


def _draw_zones(pen: _Pen, zones: Zones, rgb: Mapping[str, Colour]) -> None:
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
