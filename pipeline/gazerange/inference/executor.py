"""The one way to a model's results: look in the cache, and have workers compute what it lacks."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from gazerange.cache import Cache
from gazerange.errors import GazerangeError
from gazerange.inference.loaded_models import InferenceSettings, RunStatistics
from gazerange.inference.request import STRETCH_FRAMES, Request, Result
from gazerange.inference.task import HashedVideo, Task, cache_key, run_task
from gazerange.models.weights import model_folder
from gazerange.runner import Runner

TASK_FRAMES = 4 * STRETCH_FRAMES


@dataclass(frozen=True)
class Executor:
    settings: InferenceSettings
    cache: Cache
    runner: Runner = field(default_factory=Runner)
    statistics: RunStatistics = field(default_factory=RunStatistics)
    # Called with the share of one call's requests that is done.
    on_progress: Callable[[float], None] = lambda share: None

    def results(self, video: HashedVideo, requests: Sequence[Request[Result]]) -> list[Result]:
        keys = [cache_key(request, video, self.settings) for request in requests]
        found = [self.cache.get(key) for key in keys]
        self._compute(video, [one for one, result in zip(requests, found, strict=True) if result is None])
        return [
            self._computed(key) if result is None else result for key, result in zip(keys, found, strict=True)
        ]

    def prefetch(self, video: HashedVideo, requests: Sequence[Request]) -> None:
        """Put results in the cache. Requests of any kinds that share frames share their decoding."""
        missing = [one for one in requests if self.cache.get(cache_key(one, video, self.settings)) is None]
        self._compute(video, missing)

    def _compute(self, video: HashedVideo, requests: list[Request]) -> None:
        if not requests:
            return
        with self.statistics.loading():  # downloaded here, once, rather than by each worker
            for role in {request.role for request in requests if request.role}:
                model_folder(self.settings.pins[role])
        _ = video.video.parts  # indexed here, so that the index travels with it
        tasks = [Task(self.settings, self.cache, video, group, os.getpid()) for group in _grouped(requests)]
        done = 0
        self.on_progress(0.0)
        for task, statistics in zip(tasks, self.runner.map(run_task, tasks), strict=True):
            self.statistics.add(statistics)
            done += len(task.requests)
            self.on_progress(done / len(requests))

    def _computed(self, key: object) -> Result:  # type: ignore[type-var]
        if (result := self.cache.get(key)) is None:
            raise GazerangeError(
                f"{self.cache.folder}: the workers' results are not here. Share this folder."
            )
        return result


def _grouped(requests: list[Request]) -> Iterator[list[Request]]:
    """By place in the video, so that each part of it is decoded by one task."""
    in_order = sorted(requests, key=lambda request: request.frame_indices[-1])
    for _, neighbours in groupby(in_order, lambda request: request.frame_indices[-1] // TASK_FRAMES):
        group = list(neighbours)
        most = min(request.most_in_task for request in group)
        for first in range(0, len(group), most):
            yield group[first : first + most]
