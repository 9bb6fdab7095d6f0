"""Running a preview's tasks so that it shows progress, stops soon when asked, and lets clicks through."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from gazerange.inference.loaded_models import RunStatistics, load_model
from gazerange.inference.request import STRETCH_FRAMES, FrameRequest, Request
from gazerange.inference.task import Task
from gazerange.progress import Progress
from gazerange.runner import Runner

ACTIVITIES = {"detector": "Looking for the phrases", "segmenter": "Outlining", "matcher": "Describing views"}


@dataclass
class SmallSteps(Runner):
    """Takes an executor's tasks a frame or a stretch at a time."""

    segmenter_lock: threading.Lock  # which a click holds while it is outlined
    progress: Progress

    def map(self, work: Callable[[Any], Any], pieces: Sequence[Any]) -> Iterator[Any]:
        tasks: Sequence[Task] = pieces
        roles = {request.role for task in tasks for request in task.requests if request.role}
        activity = next((ACTIVITIES[role] for role in ACTIVITIES if role in roles), "Reading the video")
        settings = tasks[0].settings
        for role in roles:
            self.progress(f"Loading {settings.pins[role].name}", 0, 0)
            load_model(role, settings.pins[role], settings.tuned, settings.precision)

        done, total = 0, sum(len(task.requests) for task in tasks)
        for task in tasks:
            statistics = RunStatistics()
            for requests in (list(step) for _, step in groupby(task.requests, _step_of)):
                self.progress(activity, done, total)
                with self.segmenter_lock if "segmenter" in roles else nullcontext():
                    statistics.add(work(replace(task, requests=requests)))
                done += len(requests)
            yield statistics


def _step_of(request: Request) -> int:
    """Requests with the same step share their decoding."""
    last_frame = request.frame_indices[-1]
    return last_frame if isinstance(request, FrameRequest) else last_frame - last_frame % STRETCH_FRAMES
