"""The tables within a scene file."""

import math
import re
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from gazerange.detections import Box, Point, normalise_phrase
from gazerange.errors import suggestion
from gazerange.paths import PortablePath


def lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _label_or_metres(value: Any) -> Any:
    is_metres = isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < math.inf
    if not (is_metres or isinstance(value, str)):
        raise ValueError(f"give a label's name, or metres as a number above 0, not {value!r}")
    return lower_case(value)


def _as_list(value: Any) -> Any:
    """One string may be a whole prompt, such as "cell phone, hand."."""
    return [part for part in re.split("[.,;]", value) if part.strip()] if isinstance(value, str) else value


LabelName = Annotated[str, BeforeValidator(lower_case)]
LabelOrMetres = Annotated[str | float, BeforeValidator(_label_or_metres)]
Phrase = Annotated[str, AfterValidator(normalise_phrase), Field(min_length=1)]
Threshold = Annotated[float, Field(ge=0, le=1)]


class Table(BaseModel):
    """A TOML table that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {suggestion(key, cls.model_fields)}")
        return given


class Example(Table):
    """A point or a box on one frame of one recording."""

    recording: PortablePath
    frame: int = Field(ge=0)
    point: Point | None = None
    box: Box | None = None

    @property
    def prompt(self) -> Point | Box:
        prompt = self.point or self.box
        assert prompt
        return prompt

    @model_validator(mode="after")
    def _point_or_box(self) -> Self:
        if (self.point is None) == (self.box is None):
            raise ValueError("give either point = [x, y] or box = [left, top, right, bottom]")
        if self.box and (self.box[0] >= self.box[2] or self.box[1] >= self.box[3]):
            raise ValueError("a box is [left, top, right, bottom], with left < right and top < bottom")
        return self


class Code(Table):
    """What a person said that the gaze was on, at a point of one frame."""

    recording: PortablePath
    frame: int = Field(ge=0)
    x: float
    y: float
    label: str  # a label's name, an object's name, or "none"


class Label(Table):
    meaning: str = ""  # for the people who code
    under_m: float | None = Field(default=None, gt=0, strict=True)


class SceneObject(Table):
    distance: LabelOrMetres | None = None
    phrases: Annotated[list[Phrase], BeforeValidator(_as_list)] = []
    examples: list[Example] = []
    size_cm: float | None = Field(default=None, gt=0)


class ZoneRoles(Table):
    """The objects that play each part in the `zones` rule."""

    near_line: str | None = None
    far_line: str | None = None
    slope: str | None = None
    display: str | None = None


class TaskEvents(Table):
    """None leaves an end to the default event, which unlike a named one may be absent."""

    start: str | None = None
    end: str | None = None

    @property
    def names(self) -> tuple[str, str]:
        start = "task.start" if self.start is None else self.start
        return start, "task.end" if self.end is None else self.end


class Interval(Table):
    """For the `fixed` rule: one distance from one event to another."""

    start: str
    end: str
    distance: LabelOrMetres
