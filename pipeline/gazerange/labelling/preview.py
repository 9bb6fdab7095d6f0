"""Trying a scene on a few fixations while it is being taught, with the code that will label it."""

import threading
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pandas as pd

from gazerange.arrays import Bools
from gazerange.cache import Cache
from gazerange.detections import Detection, Point
from gazerange.inference.executor import Executor
from gazerange.inference.loaded_models import InferenceSettings, load_model
from gazerange.inference.task import HashedVideo
from gazerange.labelling.flow import find_fixations, label_frames
from gazerange.labelling.frame_gaze import frame_table
from gazerange.models.detectors import Precision
from gazerange.models.precision import default_hardware
from gazerange.recordings.discovery import open_recording
from gazerange.scenes.scene import Example, Scene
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
    detections: list[Detection]


class Previewer:
    """Safe to call from several threads. `segmenter` is the scene's, if it names one."""

    def __init__(self, segmenter: str | None = None) -> None:
        self._segmenter_name = segmenter
        self._folder = TemporaryDirectory(prefix="gazerange-", ignore_cleanup_errors=True)
        self._lock = threading.Lock()
        self._open = lru_cache(maxsize=8)(open_recording)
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
            return self._segmenter.outline(self._encoded(example.recording, example.frame), example.prompt)

    def label_fixations(self, scene: Scene, recording_path: Path, count: int) -> list[PreviewedFixation]:
        """Label about a minute of the recording as a run would, and give `count` of its fixations."""
        with self._lock:
            recording, cache = self._open(recording_path), Cache(Path(self._folder.name))
            executor = Executor(InferenceSettings(models_for(scene, "fast"), self._precision), cache)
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
                detections=seen.detections,
            )
            for row, seen in zip(frames.loc[shown].to_dict("records"), evidence, strict=True)
        ]

    @cached_property
    def _precision(self) -> Precision:
        return default_hardware().precision

    @property
    def _segmenter(self) -> "Segmenter":
        return load_model("segmenter", segmenter_for(self._segmenter_name, "fast"), True, self._precision)

    def _encode(self, recording_path: Path, frame_index: int) -> "EncodedFrame":
        return self._segmenter.encode([self._open(recording_path).require_video().frame(frame_index)])[0]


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
