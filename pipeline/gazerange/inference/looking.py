"""The `fast` method's question for the `objects` rule: what lies around the gaze."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import av

from gazerange.detections import Detection
from gazerange.inference.desk import Desk, Frames, Question, rgb
from gazerange.inference.finding import boxes_key
from gazerange.inference.lessons import examples_key, keyframe_lesson, search, taught_by_examples
from gazerange.inference.recipe import Recipe
from gazerange.rules.metres import is_cut_off
from gazerange.rules.objects import edge_gap_px, object_at
from gazerange.store import pack
from gazerange.times import NS_PER_S
from gazerange.tracking.crops import Crop, tiles
from gazerange.tracking.glances import Glance

if TYPE_CHECKING:
    import torch

    from gazerange.models.matching import Lesson

# The detector runs when the thing under the gaze is less like anything it has seen than this...
FAMILIAR = 0.7
# ...but not sooner than the first gap after its last call, and not later than the second.
MIN_KEYFRAME_GAP_NS, MAX_KEYFRAME_GAP_NS = NS_PER_S // 2, 4 * NS_PER_S
DOUBT_MARGIN = 1 / 16  # of a crop's side: gaze this close to an outline could be on either side of it


@dataclass(frozen=True)
class Look(Question):
    """[frame index, box searched, outlines] for each glance, and for the spares of doubtful ones.

    Objects are known from the examples, and from keyframes that are chosen among the glances themselves.
    """

    glances: tuple[Glance, ...]

    @property
    def frame_indices(self) -> Sequence[int]:
        return sorted(glance.frame_index for glance in self._with_spares())

    def shaped_by(self, recipe: Recipe) -> object:
        glances = [[glance.time_ns, glance.crop, glance.rough_gaze_px] for glance in self._with_spares()]
        return [glances, examples_key(recipe), boxes_key(recipe), _measured_names(recipe)]

    def answer(self, frames: Frames, desk: Desk) -> list[Any]:
        lessons, recogniser = taught_by_examples(desk)
        from gazerange.models.matching import Recogniser

        frame_at = dict(zip(self.frame_indices, frames, strict=True))
        pictures = [glance.crop.of(rgb(frame_at[glance.frame_index])).copy() for glance in self.glances]
        described = desk.patch_encoder(len(pictures)).describe(pictures)
        if desk.recipe.phrases:
            # Every glance gains from every keyframe, later ones too: one may find what another missed.
            recogniser = Recogniser([*lessons, *self._keyframe_lessons(described, frame_at, desk)])

        answers = []

        def note(glance: Glance, searched: Sequence[Crop], things: list[Detection] | None = None) -> None:
            if things is None:
                things = search(desk, recogniser, rgb(frame_at[glance.frame_index]), searched)
            answers.append([glance.frame_index, [*searched[0].box[:2], *searched[-1].box[2:]], pack(things)])

        for glance, picture, features in zip(self.glances, pictures, described, strict=True):
            things = recogniser.find([glance.crop], [picture], features[None])
            if wider := _crops_to_measure(glance, things, desk):
                note(glance, wider)
            else:
                note(glance, [glance.crop], things)
            if any(edge_gap_px(glance.rough_gaze_px, t) < DOUBT_MARGIN * glance.crop.side for t in things):
                for spare in glance.spares:
                    note(spare, [spare.crop])
        return answers

    def _with_spares(self) -> list[Glance]:
        return [one for glance in self.glances for one in (glance, *glance.spares)]

    def _keyframe_lessons(
        self, described: "torch.Tensor", frame_at: dict[int, av.VideoFrame], desk: Desk
    ) -> list["Lesson"]:
        from gazerange.models.matching import familiarity

        lessons: list[Lesson] = []
        keyframe_ns = 0
        for glance, features in zip(self.glances, described, strict=True):
            gap_ns = glance.time_ns - keyframe_ns
            if (
                not lessons
                or gap_ns > MAX_KEYFRAME_GAP_NS
                or (
                    gap_ns >= MIN_KEYFRAME_GAP_NS
                    and familiarity(lessons, features, glance.crop, glance.rough_gaze_px) < FAMILIAR
                )
            ):
                lessons.append(keyframe_lesson(desk, glance.frame_index, frame_at[glance.frame_index]))
                keyframe_ns = glance.time_ns
        return lessons


def _crops_to_measure(glance: Glance, things: list[Detection], desk: Desk) -> list[Crop]:
    """More crops to search, if the glance cuts off a thing whose size is wanted."""
    measured = [thing for thing in things if thing.name in _measured_names(desk.recipe)]
    thing = object_at(glance.rough_gaze_px, measured, DOUBT_MARGIN * glance.crop.side)
    size_px = desk.footage.video.size_px
    if thing is None or not is_cut_off(thing, glance.crop.box) or is_cut_off(thing, (0, 0, *size_px)):
        return []
    return tiles(size_px, region=glance.crop.widened_towards(thing.box))


def _measured_names(recipe: Recipe) -> list[str]:
    return [name for name, thing in recipe.scene.objects.items() if thing.size_cm]
