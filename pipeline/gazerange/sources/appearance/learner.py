"""What people taught: the scene's examples and codes, as a training set and a classifier."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gazerange.detections import Detection, Point
from gazerange.errors import InputError
from gazerange.inference.description import DescribeGaze, Quantised
from gazerange.inference.detection import Outline
from gazerange.inference.executor import Executor
from gazerange.inference.survey import FindFiller
from gazerange.rules.tolerance import Tolerance
from gazerange.scenes.parts import Example
from gazerange.scenes.scene import Scene
from gazerange.sources.appearance.classifier import Classifier
from gazerange.sources.appearance.confidence import Calibration, calibrate
from gazerange.sources.appearance.patches import MarkedFrame, example_request, marked_rows
from gazerange.sources.appearance.taught_videos import TaughtVideo, taught_videos
from gazerange.sources.appearance.training_set import Classes, Origin, Rows, TrainingSet
from gazerange.tracking.reuse import GazeSample


class Taught(NamedTuple):
    training: TrainingSet
    classifier: Classifier
    calibration: Calibration


@dataclass
class Learner:
    """Learns once, for whichever recording asks first."""

    scene: Scene
    _taught: Taught | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def taught(self, executor: Executor) -> Taught | None:
        """None for a scene that has only phrases."""
        with self._lock:
            if self._taught is None and (self.scene.examples or self.scene.coded):
                training, classes = self.training_set(executor), Classes.of(self.scene)
                self._taught = Taught(
                    training, Classifier.fit(training, classes), calibrate(training, classes)
                )
        return self._taught

    def training_set(self, executor: Executor) -> TrainingSet:
        """Of a scene that has examples or codes."""
        parts = []
        for path, video in taught_videos(self.scene, executor.cache).items():
            parts += self._example_rows(path, video, executor)
            parts += self._code_rows(path, video, executor)
        return TrainingSet.joined(parts)

    def _example_rows(self, path: Path, taught: TaughtVideo, executor: Executor) -> list[TrainingSet]:
        frames = self._outlined_frames(path, taught, executor)
        requests = [example_request(frame) for frame in frames]
        classes, parts = Classes.of(self.scene), []
        tolerance_px = learnt_tolerance(self.scene).in_px(taught.camera, taught.video.video.size_px[0])
        for frame, request, features in zip(
            frames, requests, executor.results(taught.video, requests), strict=True
        ):
            marked = {thing.name for thing in frame.outlines}
            # Only an object that has a frame of its own to set it apart may be anywhere in this one.
            unsearched = np.array([name not in marked and self._has_frames(name) for name in classes.objects])
            parts.append(
                marked_rows(frame, request, features, classes, Origin.EXAMPLE, unsearched, tolerance_px)
            )
        return parts

    def _has_frames(self, name: str) -> bool:
        return name in self.scene.objects and bool(
            self.scene.objects[name].examples or self.scene.objects[name].phrases
        )

    def _outlined_frames(self, path: Path, taught: TaughtVideo, executor: Executor) -> list[MarkedFrame]:
        by_frame: dict[int, list[tuple[str, Example]]] = defaultdict(list)
        for name, example in self.scene.examples:
            if example.recording == path:
                by_frame[example.frame].append((name or "", example))
        filler = executor.results(taught.video, [FindFiller(index, index + 1) for index in by_frame])
        for frame_index, is_filler in zip(by_frame, filler, strict=True):
            if is_filler[0]:
                raise InputError(
                    f"Frame {frame_index} of {path} is grey filler, so it cannot hold an example"
                )
        requests = [
            Outline(index, tuple(one.prompt for _, one in examples)) for index, examples in by_frame.items()
        ]
        frames = []
        for (frame_index, examples), outlines in zip(
            by_frame.items(), executor.results(taught.video, requests), strict=True
        ):
            things: list[Detection] = []
            for (name, example), outline in zip(examples, outlines, strict=True):
                if outline is None:
                    raise InputError(
                        f"Nothing can be outlined at {list(example.prompt)} on frame {frame_index} of {path}"
                    )
                things.append(replace(outline, name=name))
            frames.append(MarkedFrame(frame_index, taught.video.video.size_px, things))
        return frames

    def _code_rows(self, path: Path, taught: TaughtVideo, executor: Executor) -> list[TrainingSet]:
        codes = sorted(
            (code for code in self.scene.coded if code.recording == path), key=lambda code: code.frame
        )
        requests = [code_request(code.frame, (code.x, code.y)) for code in codes]
        classes, parts = Classes.of(self.scene), []
        for code, views in zip(codes, executor.results(taught.video, requests), strict=True):
            if not views[0].any():
                raise InputError(f"Frame {code.frame} of {path} is grey filler, so it cannot hold a code")
            parts.append(code_rows(views, [code.label], classes))
        return parts


def code_request(frame_index: int, point_px: Point) -> DescribeGaze:
    """Each code is described by itself, so that a new one leaves the others in the cache."""
    return DescribeGaze((GazeSample(frame_index, point_px, True),))


def code_rows(views: Sequence[Quantised], names: Sequence[str], classes: Classes) -> TrainingSet:
    """`views` are the fields of GazeDescriptions, with a row for each of the codes' `names`."""
    numbers = np.array([classes.named(name) for name in names], int)
    nowhere = np.zeros((len(names), len(classes.labels)), bool)
    known = numbers, np.full(len(names), Origin.CODE), nowhere, nowhere
    return TrainingSet(*(Rows(features, *known) for features in views))


def learnt_tolerance(scene: Scene) -> Tolerance:
    """None by default, since a description already takes in what lies just beside its point."""
    return Tolerance(scene.tolerance_deg, scene.tolerance_px)
