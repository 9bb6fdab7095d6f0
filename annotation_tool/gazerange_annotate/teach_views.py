"""What passes between the teaching page and its server."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from gazerange.detections import Box, Detection, Point
from gazerange.scenes.editing import DraftScene
from gazerange.scenes.scene import Example

ObjectName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Offer(BaseModel):
    scene_file: Path
    frame_counts: dict[str, int]  # by recording
    detectors: list[str]


class SceneView(BaseModel):
    scene: DraftScene
    recording_names: dict[str, str]  # by path as the file gives it, for those that the page can show
    lacks: str  # what the scene needs before it can label; empty if nothing


class Place(BaseModel):
    recording: str
    frame: int


class Mark(Place):
    point: Point | None = None
    box: Box | None = None


class NewExample(BaseModel):
    name: ObjectName | None  # None for a counter-example
    mark: Mark


class OldExample(BaseModel):
    name: str | None
    example: Example


class ObjectChange(BaseModel):
    """Only the keys that are sent change."""

    name: ObjectName
    distance: str | None = None
    phrases: list[str] | None = None
    size_cm: float | None = None


class SettingsChange(BaseModel):
    rule: Literal["objects", "zones"] | None = None
    detector: str | None = None


class Shape(BaseModel):
    name: str
    polygons: list[list[Point]]

    @classmethod
    def of(cls, found: Detection) -> "Shape":
        return cls(name=found.name, polygons=[points.round().tolist() for points in found.polygons])


class Preview(BaseModel):
    fixation_id: int
    frame: int
    gaze: Point
    label: str
    object: str
    shapes: list[Shape]
