"""The `fast` method's questions: what lies around the gaze, and where the zone anchors are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gazerange.arrays import Image
from gazerange.detections import Detection
from gazerange.inference.desk import Desk, Frames, Question, rgb
from gazerange.inference.finding import OnOneFrame, boxes_key, boxes_on, outlines_of
from gazerange.inference.lessons import COUNTER_EXAMPLE, examples_key, keyframe_lesson, taught_by_examples
from gazerange.inference.recipe import Recipe
from gazerange.rules.metres import is_cut_off
from gazerange.rules.objects import area_px, object_at
from gazerange.store import pack
from gazerange.times import NS_PER_S
from gazerange.tracking.crops import Crop, tiles

if TYPE_CHECKING:
    from gazerange.models.matching import Lesson, Recogniser

# The detector runs when the thing under the gaze is less like anything it has seen than this...
FAMILIAR = 0.7
# ...but not sooner than the first gap after its last call, and not later than the second.
MIN_KEYFRAME_GAP_NS, MAX_KEYFRAME_GAP_NS = NS_PER_S // 2, 4 * NS_PER_S


@dataclass(frozen=True)
class Look(Question):
    """For each of some glances, the box that was searched and the outlines in it.

    Objects are known from the examples, and from keyframes that are chosen among the glances themselves.
    """

    crops: dict[int, Crop]  # by frame index
    times_ns: tuple[int, ...]
    batch_frames = 600

    @property
    def frame_indices(self) -> Sequence[int]:
        return list(self.crops)

    def shaped_by(self, recipe: Recipe) -> object:
        glances = [list(self.crops.values()), self.times_ns]
        return [glances, examples_key(recipe), boxes_key(recipe), _measured_names(recipe)]

    def answer(self, frames: Frames, desk: Desk) -> list[Any]:
        lessons, recogniser = taught_by_examples(desk)
        from gazerange.models.matching import Recogniser, familiarity

        keyframes: list[Lesson] = []
        keyframe_ns, described = 0, []
        for (frame_index, crop), time_ns, frame in zip(
            self.crops.items(), self.times_ns, frames, strict=True
        ):
            [features] = desk.patch_encoder(uses=1).describe([crop.of(rgb(frame))])
            described.append(features)
            gap_ns = time_ns - keyframe_ns
            if desk.recipe.phrases and (
                not keyframes
                or gap_ns > MAX_KEYFRAME_GAP_NS
                or (gap_ns >= MIN_KEYFRAME_GAP_NS and familiarity(keyframes, features) < FAMILIAR)
            ):
                keyframes.append(keyframe_lesson(desk, frame_index, frame))
                keyframe_ns = time_ns
        if keyframes:
            # Every glance gains from every keyframe, later ones too: one may find what another missed.
            recogniser = Recogniser([*lessons, *keyframes])
        seen = {
            frame_index: ([crop], recogniser.find([crop], features[None]))
            for (frame_index, crop), features in zip(self.crops.items(), described, strict=True)
        }
        wider = {
            index: crops for index, ([crop], things) in seen.items() if (crops := _wider(crop, things, desk))
        }
        again = iter([frame]) if list(wider) == [frame_index] else desk.frames(list(wider))
        for (frame_index, crops), frame in zip(wider.items(), again, strict=True):
            seen[frame_index] = crops, _search(desk, recogniser, rgb(frame), crops)
        return [
            [[*crops[0].box[:2], *crops[-1].box[2:]], pack(_reported(things))]
            for crops, things in seen.values()
        ]


@dataclass(frozen=True)
class FindAnchors(OnOneFrame):
    """Outlines of all the scene's objects in a whole frame."""

    def shaped_by(self, recipe: Recipe) -> object:
        taught = examples_key(recipe) if recipe.scene.examples else None
        return [boxes_key(recipe), taught, recipe.model_key("segmenter")]

    def answer(self, frames: Frames, desk: Desk) -> list[Any]:
        frame = next(frames)
        boxes, _ = boxes_on(desk, self.frame_index, frame)
        if desk.recipe.scene.examples:
            found = _search(desk, taught_by_examples(desk)[1], rgb(frame), tiles((frame.width, frame.height)))
            largest = {thing.name: thing for thing in sorted(_reported(found), key=area_px)}
            detected = {box.name for box in boxes}
            boxes = [*(thing for name, thing in largest.items() if name not in detected), *boxes]
        return pack(outlines_of(desk, self.frame_index, frame, boxes))


def _wider(crop: Crop, things: list[Detection], desk: Desk) -> list[Crop]:
    """More crops to search, if this one cuts off a thing whose size is to be measured."""
    measured = [thing for thing in things if thing.name in _measured_names(desk.recipe)]
    thing = object_at(crop.centre, measured, tolerance_px=crop.side / 8)
    width, height = size_px = desk.footage.video.size_px
    if thing is None or not is_cut_off(thing, crop.box) or is_cut_off(thing, (0, 0, width, height)):
        return []
    return tiles(size_px, region=crop.widened_towards(thing.box))


def _search(desk: Desk, recogniser: "Recogniser", image: Image, crops: list[Crop]) -> list[Detection]:
    return recogniser.find(crops, desk.patch_encoder(len(crops)).describe([crop.of(image) for crop in crops]))


def _reported(found: list[Detection]) -> list[Detection]:
    return [thing for thing in found if thing.name != COUNTER_EXAMPLE]


def _measured_names(recipe: Recipe) -> list[str]:
    return [name for name, thing in recipe.scene.objects.items() if thing.size_cm]
