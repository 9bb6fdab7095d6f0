"""The interface that every source of labels has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from gazerange.arrays import Floats
from gazerange.detections import Detection, Point
from gazerange.inference.executor import Executor
from gazerange.inference.request import Request
from gazerange.inference.task import HashedVideo
from gazerange.labels import NEVER_LABELLED, DistanceSource, Method
from gazerange.recordings.recording import Recording
from gazerange.rules.zones import Zones
from gazerange.runs.manifest import Table3
from gazerange.scenes.scene import Scene

NO_LABEL = ""


@dataclass(frozen=True)
class Inputs:
    """What a source may use for one recording."""

    recording: Recording
    video_or_none: HashedVideo | None
    executor: Executor
    detections: Path | None = None
    depth_m: Floats | None = None  # by frame, from --depth

    @property
    def video(self) -> HashedVideo:
        self.recording.require_video()
        assert self.video_or_none
        return self.video_or_none

    @property
    def size_px(self) -> tuple[int, int]:
        return self.video.video.size_px


class Answer(NamedTuple):
    """What a source makes of one frame by itself."""

    label: str = NO_LABEL
    object: str = ""
    score: float = np.nan
    reason: str = ""
    distance_m: float = np.nan


class Evidence(NamedTuple):
    """What a frame's label rests on, for drawing. Detections are named by scene object."""

    detections: list[Detection]
    zones: Zones | None = None


class Prediction(NamedTuple):
    """Both tables have a row for each frame that had no `reason` yet."""

    scores: pd.DataFrame  # a column for each of the scene's labels and for NO_LABEL; each row sums to 1
    answers: pd.DataFrame  # the fields of Answer
    evidence: Callable[[Sequence[int]], list[Evidence]]  # for any frames; it may run a model
    table3: Table3 | None = None
    depth_scale: float | None = None


@dataclass
class Source(ABC):
    """`frames` has timestamp, gaze_x, gaze_y, fixation_id and reason, by frame index."""

    scene: Scene
    method: Method

    gives_probabilities: ClassVar[bool] = False
    distance_source: ClassVar[DistanceSource] = "size"  # of its answers' metres

    @property
    def pools_fixations(self) -> bool:
        """Whether a fixation's frames all take the label that is best over them together."""
        return self.method == "fast"

    @property
    def independent_frames(self) -> int:
        """The length of the parts of a video that are labelled without regard to each other, or nearly."""
        return 1800

    @property
    def stated_metres(self) -> dict[str, float]:
        """By an answer's object, where that is the thing looked at and not an anchor."""
        return self.scene.object_metres if self.scene.rule == "objects" else {}

    def plan(self, frames: pd.DataFrame, inputs: Inputs) -> Sequence[Request]:
        """What `predict` will ask for throughout the video, so that one decoding serves for all of it."""
        return []

    @abstractmethod
    def predict(self, frames: pd.DataFrame, inputs: Inputs) -> Prediction: ...

    def all_or_nothing(
        self,
        answers: Mapping[int, Answer],
        evidence_on: Callable[[int], Evidence] = lambda frame_index: Evidence([]),
        table3: Table3 | None = None,
    ) -> Prediction:
        """For a rule that names one label, which gets the whole score."""
        table = answer_table(answers.keys(), answers.values())
        scores = pd.DataFrame({label: table["label"] == label for label in (*self.scene.labels, NO_LABEL)})
        return Prediction(
            scores.astype(float), table, lambda indices: list(map(evidence_on, indices)), table3
        )


def answer_table(frame_indices: Iterable[int], answers: Iterable[Answer]) -> pd.DataFrame:
    kinds = {name: type(default) for name, default in Answer._field_defaults.items()}
    return pd.DataFrame(list(answers), pd.Index(list(frame_indices), dtype="int64"), list(kinds)).astype(
        kinds
    )


def gaze_to_label(frames: pd.DataFrame) -> dict[int, Point]:
    """The gaze on each frame that a source may decide."""
    rows = frames[frames["reason"] == ""]
    return dict(zip(rows.index, zip(rows["gaze_x"], rows["gaze_y"], strict=True), strict=True))


def frames_in_task(frames: pd.DataFrame) -> list[int]:
    """Those that may be shown to a model, with gaze or without."""
    return frames.index[~frames["reason"].isin(NEVER_LABELLED)].tolist()
