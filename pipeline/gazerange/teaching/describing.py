"""Describing fixations a few at a time, with the requests that `label` makes for codes."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from gazerange.cache import Cache
from gazerange.errors import InputError
from gazerange.inference.description import GazeDescriptions, Quantised
from gazerange.inference.executor import Executor
from gazerange.inference.loaded_models import InferenceSettings
from gazerange.inference.task import HashedVideo
from gazerange.models.device import leave_one_core_free
from gazerange.models.lock import resolve
from gazerange.models.precision import default_hardware
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.recording import Recording
from gazerange.scenes.scene import Scene
from gazerange.sources.appearance.learner import Learner, code_request
from gazerange.sources.appearance.training_set import TrainingSet
from gazerange.sources.choice import MATCHER, segmenter_for
from gazerange.teaching.fixations import Place


class Describer:
    """One thread describes, and any may read what has been described."""

    def __init__(self, recordings: Iterable[Recording], store: Cache) -> None:
        self.faults: dict[Path, str] = {}  # by recording, where it could not be read
        self._views: dict[Place, Sequence[Quantised] | None] = {}  # None for filler, or after a fault
        self._opened = {recording.path: recording for recording in recordings}
        self._store = store
        self._video = cache(self._hashed_video)

    def has_tried(self, place: Place) -> bool:
        return place in self._views

    def has(self, place: Place) -> bool:
        return self._views.get(place) is not None

    def descriptions(self, places: Sequence[Place]) -> GazeDescriptions:
        """Of at least one place, and only of those that it `has`."""
        views = (self._views[place] or () for place in places)
        return GazeDescriptions(*map(np.concatenate, zip(*views, strict=True)))

    def describe(self, places: Iterable[Place]) -> None:
        executor = Executor(self._settings, self._store)
        for path, group in groupby(sorted(places), lambda place: place.recording):
            own = list(group)
            try:
                requests = [code_request(place.frame, place.gaze_px) for place in own]
                results = executor.results(self._video(path), requests)
            except InputError as error:  # one recording's fault must not hold up the others
                self.faults[path] = str(error)
                self._views |= dict.fromkeys(own)
                continue
            for place, views in zip(own, results, strict=True):
                self._views[place] = views if views[0].any() else None

    def example_rows(self, scene: Scene) -> TrainingSet:
        """Of a scene that has examples."""
        pins = {**self._settings.pins, "segmenter": segmenter_for(scene.segmenter, "fast")}
        executor = Executor(InferenceSettings(pins, self._settings.precision), self._store)
        return Learner(scene.model_copy(update={"codes": []})).training_set(executor)

    @cached_property
    def _settings(self) -> InferenceSettings:
        """Not at start-up, since this imports torch."""
        leave_one_core_free()
        return InferenceSettings({"matcher": resolve(MATCHER)}, default_hardware().precision)

    def _hashed_video(self, path: Path) -> HashedVideo:
        recording = self._opened.get(path) or open_recording(path)
        return HashedVideo.of(recording.require_video(), self._store)
