"""Trying a scene on a few fixations while it is being taught, with the code that will label it."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pandas as pd

from gazerange.arrays import Bools
from gazerange.cache import Cache
from gazerange.detections import Detection, Point
from gazerange.errors import GazerangeError
from gazerange.inference.executor import Executor
from gazerange.inference.loaded_models import InferenceSettings, load_model
from gazerange.inference.task import HashedVideo
from gazerange.labelling.flow import find_fixations, label_frames
from gazerange.labelling.frame_gaze import frame_table
from gazerange.labelling.small_steps import SmallSteps
from gazerange.models.detectors import Precision
from gazerange.models.lock import resolve
from gazerange.models.pin import ModelPin
from gazerange.models.precision import default_hardware
from gazerange.models.weights import local_folder, model_folder
from gazerange.progress import Progress, silent
from gazerange.recordings.discovery import open_recording
from gazerange.rules.zones import Zones
from gazerange.scenes.parts import Example
from gazerange.scenes.scene import Scene
from gazerange.sources.choice import models_for, segmenter_for, source_for
from gazerange.sources.source import Inputs

if TYPE_CHECKING:
    from gazerange.models.sam import EncodedFrame, Segmenter

PREVIEWED_FRAMES = 1800


class PreviewedFixation(NamedTuple):
    fixation_id: int
    frame_index: int
    gaze_px: Point
    label: str  # "" if unassigned
    object: str
    reason: str
    confidence: float  # NaN where the rule gives none
    detections: list[Detection]
    zones: Zones | None


class Previewer:
    """Safe to call from several threads. `segmenter` is the scene's, if it names one."""

    def __init__(self, segmenter: str | None = None) -> None:
        self._segmenter_name = segmenter
        self._folder = TemporaryDirectory(prefix="gazerange-", ignore_cleanup_errors=True)
        self._segmenter_lock, self._preview_lock = threading.Lock(), threading.Lock()
        self._is_closed = False
        self._open = lru_cache(maxsize=8)(open_recording)
        self._encoded = lru_cache(maxsize=16)(self._encode)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        self._folder.cleanup()

    @property
    def segmenter_pin(self) -> ModelPin:
        return segmenter_for(self._segmenter_name, "fast")

    def prepare(self, recording_path: Path, frame_index: int) -> None:
        """Encode a frame ahead of the first click on it."""
        with self._segmenter_lock:
            self._encoded(recording_path, frame_index)

    def outline(self, example: Example) -> Detection | None:
        with self._segmenter_lock:
            return self._segmenter.outline(self._encoded(example.recording, example.frame), example.prompt)

    def label_fixations(
        self, scene: Scene, recording_path: Path, count: int, progress: Progress = silent
    ) -> list[PreviewedFixation]:
        """Label about a minute of the recording as a run would, and give `count` of its fixations.

        `progress` cancels the preview by raising. What was inferred until then serves the next one.
        """

        def report(activity: str, done: float, total: float) -> None:
            if self._is_closed:
                raise GazerangeError("The server was stopped.")
            progress(activity, done, total)

        with self._turn(report):
            pins = models_for(scene, "fast")
            for name in to_download(pins.values()):
                report(f"Downloading {name}, which is needed once", 0, 0)
                model_folder(resolve(name))
            report("Opening the video", 0, 0)
            recording, cache = self._open(recording_path), Cache(Path(self._folder.name))
            with self._segmenter_lock:  # finding the precision imports torch
                settings = InferenceSettings(pins, self._precision)
            executor = Executor(settings, cache, SmallSteps(self._segmenter_lock, report))
            inputs = Inputs(recording, HashedVideo.of(recording.require_video(), cache), executor)
            source, fixations = source_for(scene, "fast"), find_fixations(inputs)
            unlabelled = frame_table(recording, fixations, scene, "fast")
            usable = (unlabelled["reason"] == "") & unlabelled["fixation_id"].notna()
            only = _spread_parts(usable, source.independent_frames)
            frames, prediction = label_frames(inputs, source, fixations, only=only)
            # A fixation that runs on into a part that was left out might get another label in a run.
            is_whole = ~frames["fixation_id"].isin(frames["fixation_id"][usable & ~only])
            shown = _middle_frames(
                frames.loc[prediction.answers.index][is_whole[prediction.answers.index]], count
            )
            evidence = prediction.evidence(shown)
        return [
            PreviewedFixation(
                fixation_id=int(row["fixation_id"]),
                frame_index=int(row["frame_index"]),
                gaze_px=(float(row["gaze_x"]), float(row["gaze_y"])),
                label=row["auto"],
                object=row["object"],
                reason=row["reason"],
                confidence=row["confidence"],
                detections=seen.detections,
                zones=seen.zones,
            )
            for row, seen in zip(frames.loc[shown].to_dict("records"), evidence, strict=True)
        ]

    @contextmanager
    def _turn(self, progress: Progress) -> Iterator[None]:
        """One preview at a time, and one that waits can be cancelled too."""
        while not self._preview_lock.acquire(timeout=0.2):
            progress("Waiting for the last preview to stop", 0, 0)
        try:
            yield
        finally:
            self._preview_lock.release()
            if self._is_closed:  # the step in hand has written to the folder since it was removed
                self._folder.cleanup()

    @cached_property
    def _precision(self) -> Precision:
        return default_hardware().precision

    @property
    def _segmenter(self) -> "Segmenter":
        return load_model("segmenter", self.segmenter_pin, True, self._precision)

    def _encode(self, recording_path: Path, frame_index: int) -> "EncodedFrame":
        return self._segmenter.encode([self._open(recording_path).require_video().frame(frame_index)])[0]


def to_download(pins: Iterable[ModelPin]) -> list[str]:
    """The names of the models that are not on this computer yet."""
    return [pin.name for pin in pins if pin.repository and not local_folder(pin)]


def _spread_parts(usable: pd.Series, part_frames: int) -> Bools:
    """The frames of some whole parts of the video, spread over those that have anything to label."""
    part_of_frame = np.arange(len(usable)) // part_frames
    parts = np.unique(part_of_frame[usable]).tolist()
    return np.isin(part_of_frame, _evenly(parts, PREVIEWED_FRAMES // part_frames))


def _middle_frames(frames: pd.DataFrame, count: int) -> list[int]:
    fixations = frames.groupby("fixation_id").indices.values()
    return _evenly(sorted(int(frames.index[rows[len(rows) // 2]]) for rows in fixations), count)


def _evenly(items: list[int], count: int) -> list[int]:
    return [items[pick] for pick in np.linspace(0, len(items) - 1, min(count, len(items))).astype(int)]
