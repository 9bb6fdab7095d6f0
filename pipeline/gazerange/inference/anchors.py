"""The `fast` method's question for the `zones` rule."""

from dataclasses import dataclass
from typing import Any

from gazerange.inference.desk import Desk, Frames, rgb
from gazerange.inference.finding import OnOneFrame, boxes_key, boxes_on, outlines_of
from gazerange.inference.lessons import examples_key, search, taught_by_examples
from gazerange.inference.recipe import Recipe
from gazerange.rules.objects import area_px
from gazerange.store import pack
from gazerange.tracking.crops import tiles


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
            found = search(desk, taught_by_examples(desk)[1], rgb(frame), tiles((frame.width, frame.height)))
            largest = {thing.name: thing for thing in sorted(found, key=area_px)}
            detected = {box.name for box in boxes}
            boxes = [*(thing for name, thing in largest.items() if name not in detected), *boxes]
        return pack(outlines_of(desk, self.frame_index, frame, boxes))
