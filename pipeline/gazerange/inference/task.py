"""One worker's share of the requests: decode their frames once, run the models, and cache the results."""

import os
import time
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

from gazerange.cache import Cache
from gazerange.hashing import Versions, check_unchanged, file_hash, versions_of
from gazerange.host import peak_memory_mb
from gazerange.inference.loaded_models import InferenceSettings, LoadedModels, RunStatistics
from gazerange.inference.request import FrameRequest, Request
from gazerange.recordings.video import Video

FRAMES_IN_BATCH = 8  # of requests that are about one frame each

Prepared = tuple[Request, list[Any]]


@dataclass(frozen=True)
class HashedVideo:
    video: Video
    sha256: str  # of each of its files, joined by +
    versions: Versions = field(default_factory=dict)  # of its files when they were hashed

    @classmethod
    def of(cls, video: Video, cache: Cache) -> "HashedVideo":
        versions = versions_of(video.paths)
        return cls(video, "+".join(file_hash(path, cache) for path in video.paths), versions)


@dataclass(frozen=True)
class Task:
    settings: InferenceSettings
    cache: Cache
    video: HashedVideo
    requests: list[Request]
    submitting_process: int


def cache_key(request: Request, video: HashedVideo, settings: InferenceSettings) -> object:
    model = settings.model_key(request.role) if request.role else None
    return [type(request).__name__, request.version, video.sha256, model, request.key_fields]


def run_task(task: Task) -> RunStatistics:
    start_cpu_s, models = time.process_time(), LoadedModels(task.settings)
    prepared = _prepared(task.video.video, task.requests)
    with closing(prepared), closing(_one_ahead(_batches(prepared, task.requests))) as batches:
        for batch in batches:
            for kind, alike in groupby(batch, lambda one: type(one[0])):
                requests, inputs = zip(*alike, strict=True)
                results = kind.compute_batch(requests, inputs, models)
                check_unchanged(task.video.versions)
                for request, result in zip(requests, results, strict=True):
                    task.cache.put(cache_key(request, task.video, task.settings), result)
    if os.getpid() != task.submitting_process:
        models.statistics.worker_cpu_s = time.process_time() - start_cpu_s
    models.statistics.peak_memory_mb = peak_memory_mb()
    return models.statistics


def _prepared(video: Video, requests: Sequence[Request]) -> Generator[Prepared]:
    """Each request with its frames, as soon as its last one has been decoded."""
    wanted_by, inputs = defaultdict(list), defaultdict(list)
    for number, request in enumerate(requests):
        for frame_index in request.frame_indices:
            wanted_by[frame_index].append(number)
    last_frames = [request.frame_indices[-1] for request in requests]
    for frame_index, frame in video.decoded(wanted_by):
        for number in wanted_by[frame_index]:
            inputs[number].append(requests[number].prepare(frame_index, frame))
            if frame_index == last_frames[number]:
                yield requests[number], inputs.pop(number)


def _batches(prepared: Iterator[Prepared], requests: Sequence[Request]) -> Iterator[list[Prepared]]:
    """A stretch makes a batch by itself, and waits only for the other requests about the same stretch."""
    size = FRAMES_IN_BATCH if isinstance(requests[0], FrameRequest) else len(set(map(type, requests)))
    while batch := list(islice(prepared, size)):
        yield batch


def _one_ahead(batches: Iterator[list[Prepared]]) -> Generator[list[Prepared]]:
    """Decode the next batch in another thread while the models work on this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch
