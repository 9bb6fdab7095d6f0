"""Trying a scene on a few fixations while it is being taught, with the code that will label it."""

import threading
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pandas as pd

from gazerange.detections import Detection, Point
from gazerange.inference.asking import Asker
from gazerange.inference.desk import load_model
from gazerange.inference.recipe import Footage, Recipe, footage_of_examples, models_for, segmenter_for
from gazerange.inference.survey import Survey
from gazerange.labelling.stages import Stages
from gazerange.models.detectors import Precision
from gazerange.models.device import choose_device
from gazerange.models.precision import choose_precision
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.filler import is_filler
from gazerange.runner import Runner
from gazerange.scenes.scene import Example, Scene
from gazerange.store import Store
from gazerange.tracking.motion import small_grey

if TYPE_CHECKING:
    from gazerange.models.sam import EncodedFrame, Segmenter


class PreviewedFixation(NamedTuple):
    fixation_id: int
    frame_index: int
    gaze_px: Point
    label: str  # "" if unassigned
    object: str
    detections: list[Detection]


class Previewer:
    """Safe to call from several threads. `segmenter` is the scene's, if it names one."""

    def __init__(self, segmenter: str | None = None) -> None:
        self._segmenter_name = segmenter
        self._folder = TemporaryDirectory(prefix="gazerange-")
        self._lock = threading.Lock()
        self._open = lru_cache(maxsize=8)(open_recording)
        self._footage = lru_cache(maxsize=None)(Footage.of)
        self._encoded = lru_cache(maxsize=16)(self._encode)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def prepare(self, recording_path: Path, frame_index: int) -> None:
        """Encode a frame ahead of the first click on it."""
        with self._lock:
            self._encoded(recording_path, frame_index)

    def outline(self, example: Example) -> Detection | None:
        with self._lock:
            outline = self._segmenter.outline(self._encoded(example.recording, example.frame), example.prompt)
        return Detection.from_outline("", 1.0, outline) if outline else None

    def label_fixations(self, scene: Scene, recording_path: Path, count: int) -> list[PreviewedFixation]:
        """Label only the middle frames of `count` fixations, spread over the recording."""
        with self._lock:
            recording = self._open(recording_path)
            store, examples = Store(Path(self._folder.name)), footage_of_examples(scene, self._footage)
            recipe = Recipe(scene, "fast", models_for(scene, "fast"), self._precision, store, examples)
            video = recording.require_video()
            stages = Stages(recording, recipe, Asker(recipe, self._footage(video), Runner()))
            unknown = Survey.unknown(video.frame_count)
            frames = stages.frames(unknown, stages.fixations(unknown.motion), (0, 0))
            middles = _middle_frames(frames, count)
            greys = small_grey(frame for _, frame in video.decoded(middles))
            shown = [index for index, grey in zip(middles, greys, strict=True) if not is_filler(grey)]
            frames.loc[~frames.index.isin(shown), "reason"] = "outside_task"
            findings = stages.findings(frames, unknown.motion)
        return [
            PreviewedFixation(
                fixation_id=int(frames["fixation_id"][index]),
                frame_index=index,
                gaze_px=(float(frames["gaze_x"][index]), float(frames["gaze_y"][index])),
                label=findings.verdicts[index].auto,
                object=findings.verdicts[index].object,
                detections=findings.view(index).detections,
            )
            for index in shown
        ]

    @cached_property
    def _precision(self) -> Precision:
        return choose_precision(choose_device())

    @property
    def _segmenter(self) -> "Segmenter":
        return load_model("segmenter", segmenter_for(self._segmenter_name, "fast"), True, self._precision)

    def _encode(self, recording_path: Path, frame_index: int) -> "EncodedFrame":
        return self._segmenter.encode(self._open(recording_path).require_video().frame(frame_index))


def _middle_frames(frames: pd.DataFrame, count: int) -> list[int]:
    usable = frames[frames["reason"] == ""]
    middles = [
        int(usable.index[rows[len(rows) // 2]]) for rows in usable.groupby("fixation_id").indices.values()
    ]
    return sorted(
        middles[pick] for pick in np.linspace(0, len(middles) - 1, min(count, len(middles))).astype(int)
    )
