"""What objects look like, learnt from the user's examples or from a keyframe's detections."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import av
import numpy as np

from gazerange.arrays import Image
from gazerange.detections import Detection
from gazerange.errors import InputError
from gazerange.inference.desk import Desk, rgb
from gazerange.inference.finding import Outline, boxes_on, outlines_of
from gazerange.inference.recipe import Recipe
from gazerange.outlines import points_within
from gazerange.recordings.filler import is_filler
from gazerange.rules.objects import area_px
from gazerange.scenes.scene import Example
from gazerange.store import unpack
from gazerange.tracking.crops import Crop, crop_around, crop_side_px, tiles
from gazerange.tracking.motion import small_grey

if TYPE_CHECKING:
    from gazerange.models.matching import Lesson, Recogniser

# An example is also seen nearer, further and mirrored, at a few places on it.
EXAMPLE_SCALES, MIRRORED_SCALES, PLACES = (1, 0.5), (1.6, 1, 0.33), 3
SMALL_OBJECT = 0.1  # of a crop's area; a keyframe's smaller objects are also seen closer up
DOUBTFUL_SCORE = 0.2

# The latest scene's lessons, since every batch of a recording needs the same ones.
_latest: dict[str, tuple[list["Lesson"], "Recogniser"]] = {}


def examples_key(recipe: Recipe) -> object:
    """All that shapes the examples' lessons."""
    examples = [
        [name, recipe.example_footage[example.recording].sha256, example.frame, example.prompt]
        for name, example in recipe.scene.examples
    ]
    return [examples, recipe.model_key("segmenter"), recipe.model_key("matcher")]


def taught_by_examples(desk: Desk) -> tuple[list["Lesson"], "Recogniser"]:
    key = json.dumps(examples_key(desk.recipe))
    if (taught := _latest.get(key)) is None:
        desk.patch_encoder(uses=0)  # so that importing torch counts as loading
        from gazerange.models.matching import COUNTER_EXAMPLE, Recogniser

        by_frame: dict[tuple[Path, int], list[tuple[str, Example]]] = defaultdict(list)
        for name, example in desk.recipe.scene.examples:
            by_frame[example.recording, example.frame].append((name or COUNTER_EXAMPLE, example))
        lessons = [_example_lesson(desk, *frame, examples) for frame, examples in by_frame.items()]
        taught = lessons, Recogniser(lessons)
        _latest.clear()
        _latest[key] = taught
    return taught


def keyframe_lesson(desk: Desk, frame_index: int, frame: av.VideoFrame) -> "Lesson":
    from gazerange.models.matching import learn

    boxes, weak_boxes = boxes_on(desk, frame_index, frame)
    outlined = outlines_of(desk, frame_index, frame, boxes)
    size_px = frame.width, frame.height
    small = [thing for thing in outlined if area_px(thing) < SMALL_OBJECT * crop_side_px(size_px) ** 2]
    crops = [
        *tiles(size_px),
        *(crop_around(points_within(thing, size_px, 1)[0], size_px, 0.5) for thing in small),
    ]
    doubtful = [box for box in weak_boxes if box.score > DOUBTFUL_SCORE and not _repeats(box, boxes)]
    return learn(desk.patch_encoder(len(crops)), rgb(frame), outlined, crops, doubtful=doubtful)


def search(desk: Desk, recogniser: "Recogniser", image_rgb: Image, crops: Sequence[Crop]) -> list[Detection]:
    pictures = [crop.of(image_rgb) for crop in crops]
    return recogniser.find(crops, pictures, desk.patch_encoder(len(crops)).describe(pictures))


def _example_lesson(
    desk: Desk, recording: Path, frame_index: int, examples: list[tuple[str, Example]]
) -> "Lesson":
    from gazerange.models.matching import learn

    desk = replace(desk, footage=desk.recipe.example_footage[recording])
    [frame] = desk.frames([frame_index])
    if is_filler(*small_grey([frame])):
        raise InputError(f"Frame {frame_index} of {recording} is grey filler, so it cannot hold an example")
    stored = desk.answer(
        Outline(frame_index, tuple(example.prompt for _, example in examples)), iter([frame])
    )
    outlined = []
    for (name, example), found in zip(examples, stored, strict=True):
        if not found:
            raise InputError(
                f"Nothing can be outlined at {list(example.prompt)} on frame {frame_index} of {recording}"
            )
        outlined.append(replace(*unpack(found), name=name))
    size_px = frame.width, frame.height
    places = [point for thing in outlined for point in points_within(thing, size_px, PLACES)]
    close, mirrored = (
        list(dict.fromkeys(crop_around(point, size_px, scale) for scale in scales for point in places))
        for scales in (EXAMPLE_SCALES, MIRRORED_SCALES)
    )
    crops = [*tiles(size_px), *tiles(size_px, scale=2), *close]
    return learn(desk.patch_encoder(len(crops) + len(mirrored)), rgb(frame), outlined, crops, mirrored)


def _repeats(weak: Detection, accepted: list[Detection]) -> bool:
    """Whether a weak box lies mostly within an accepted one, and so casts no doubt on its surroundings."""
    overlaps = (
        np.minimum(weak.box[2:], box.box[2:]) - np.maximum(weak.box[:2], box.box[:2]) for box in accepted
    )
    return any(sides.clip(min=0).prod() > area_px(weak) / 2 for sides in overlaps)
