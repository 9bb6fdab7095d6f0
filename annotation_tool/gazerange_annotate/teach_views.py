"""What passes between the teaching page and its server."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from gazerange.detections import Box, Detection, Point
from gazerange.scenes.editing import DraftScene
from gazerange.scenes.parts import Example

ObjectName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Offer(BaseModel):
    scene_file: Path
    frame_counts: dict[str, int]  # by recording
    detectors: list[str]
    paths: list[Path]  # as the user gave them


class SceneView(BaseModel):
    scene: DraftScene
    recording_names: dict[str, str]  # by path as the file gives it, for those that the page can show
    object_labels: dict[str, str]  # by object, whether its distance is a label or metres; "none" without one
    codes_changed_s: float  # when the table of codes was last written, or 0
    undoable: str  # the change that Undo would take back; empty if none


class NextStep(BaseModel):
    command: str
    refusal: str  # why `label` would refuse the scene; empty if it would not
    downloads: list[str]  # models that the scene needs and this computer lacks
    segmenter_download: str  # the model for clicks, if this computer lacks it


class Place(BaseModel):
    recording: str
    frame: int


class Mark(Place):
    point: Point | None = None
    box: Box | None = None


class OldExample(BaseModel):
    name: str | None
    example: Example


class ObjectChange(BaseModel):
    """Only the keys that are sent change."""

    name: ObjectName
    distance: str | float | None = None
    phrases: list[str] | None = None
    size_cm: float | None = None


class NewExample(BaseModel):
    name: ObjectName | None  # None for a counter-example
    mark: Mark
    distance: str | None = None  # if sent, the object takes it
    replaces: list[OldExample] = []  # those that outline the same thing


class Renaming(BaseModel):
    name: str
    new_name: ObjectName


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
    why: str
    shapes: list[Shape]
    zones: list[Shape]  # named by label


class PreviewProgress(BaseModel):
    activity: str = "Starting"
    done: float = 0
    total: float = 0  # 0 where it is not known
