"""Reading `--detections`: what another detector found, as JSON Lines."""

import json
import logging
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from gazerange.detections import Box, Detection, Point, normalise_phrase
from gazerange.errors import InputError
from gazerange.files import read_text
from gazerange.scenes.loading import validated
from gazerange.scenes.scene import Scene

log = logging.getLogger(__name__)


class _Found(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    phrase: str
    score: float = 1.0
    box: Box = Field(validation_alias=AliasChoices("box", "bbox_xyxy_px"))
    polygon: (
        Annotated[list[Point], Field(min_length=3)] | Annotated[list[Point], Field(max_length=0)] | None
    ) = None


class _Line(BaseModel):
    frame_index: int = Field(ge=0, validation_alias=AliasChoices("frame_index", "frame_idx"))
    detections: list[_Found]


def read_detections(path: Path, scene: Scene, frame_count: int) -> dict[int, list[Detection]]:
    """By frame, named by scene object. A frame that the file leaves out has none."""
    objects = {normalise_phrase(name): name for name in scene.objects} | scene.object_of_phrase
    found: dict[int, list[Detection]] = {}
    strangers, any_known = set(), False
    for number, text in enumerate(read_text(path).split("\n"), start=1):
        if not text.strip():
            continue
        where = f"{path}, line {number}"
        try:
            line = validated(json.loads(text), _Line, where)
        except json.JSONDecodeError as error:
            raise InputError(f"{where}: not valid JSON ({error.msg}). Give one frame a line.") from None
        if line.frame_index >= frame_count:
            raise InputError(f"{where}: frame {line.frame_index}, but the video has {frame_count}, from 0")
        things = found.setdefault(line.frame_index, [])
        for thing in line.detections:
            if thing.box[0] > thing.box[2] or thing.box[1] > thing.box[3]:
                raise InputError(f"{where}: a box is [left, top, right, bottom], not {list(thing.box)}")
            if (name := objects.get(normalise_phrase(thing.phrase))) is None:
                strangers.add(thing.phrase)
                continue
            any_known = True
            if scene.box_threshold is None or thing.score > scene.box_threshold:
                outline = (np.array(thing.polygon, np.float32),) if thing.polygon else ()
                things.append(Detection(name, thing.score, thing.box, outline))
    if not found:
        raise InputError(f"{path}: the file is empty")
    if strangers:
        listed = ", ".join(map(repr, sorted(strangers)[:10]))
        log.warning(
            "%s: left out %s phrases that the scene lacks: %s", path, "some" if any_known else "all", listed
        )
    return found
