"""Recordings with known truth, written as Pupil Cloud exports. docs/generated-recordings.md describes them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
import pandas as pd
import tomlkit

from gazerange.arrays import Floats, Ints
from gazerange.camera import Camera
from gazerange.errors import InputError
from gazerange.files import atomic_path, write_text
from gazerange.recordings.cloud_writer import VIDEO_NAME, write_cloud_tables
from gazerange.recordings.recording import Recording
from gazerange.recordings.video_writer import write_video
from gazerange.synthetic import room, street
from gazerange.synthetic.looking import SAMPLE_RATE_HZ, look, true_labels
from gazerange.synthetic.painting import pictures, true_detections
from gazerange.synthetic.view import FOCAL_LENGTH, View
from gazerange.tables import write_table
from gazerange.times import NS_PER_S, nearest_sample

Kind = Literal["objects", "zones"]

START_NS = 1_750_000_000_000_000_123
DETECTOR = "detr-resnet-50"
TEACHING_VIEWS, TEACHING_VIEW_S = 5, 0.2
EXAMPLES_PER_THING = 2
# With these, a pixel spans the same angle all over the picture, as it nearly does in Neon's.
DISTORTION = [4 / 15, 0, 0, 0, 0, 3 / 5, 0, 0]


@dataclass(frozen=True)
class Generated:
    """Where a generated recording's files are."""

    path: Path

    @property
    def truth(self) -> Path:
        return self.path / "truth.csv"

    @property
    def roll(self) -> Path:
        return self.path / "roll.csv"

    @property
    def words(self) -> Path:
        return self.path / "words.toml"

    @property
    def examples(self) -> Path:
        return self.path / "examples.toml"

    @property
    def detections(self) -> Path:
        return self.path / "detections.jsonl"

    @property
    def teaching(self) -> Path:
        """Hidden, so that labelling the folder above passes it by."""
        return self.path.with_name(f".{self.path.name}-teaching")


@dataclass(frozen=True)
class Script:
    """Everything that decides a recording."""

    kind: Kind
    seconds: float
    seed: tuple[int, ...]
    size_px: tuple[int, int]
    view_s: float

    def random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([*purpose, *self.seed])

    def frame_times_s(self) -> Floats:
        """About 30 a second, with jitter and the odd early or dropped frame."""
        rng, most = self.random(1), int(self.seconds * 33) + 9
        steps = rng.choice([0.4, 1, 2], most, p=[0.015, 0.975, 0.01]) / 30 + rng.normal(0, 0.0004, most)
        times_s = np.concatenate([[0], steps.cumsum()])
        return times_s[times_s < self.seconds]

    def stretches(self) -> Iterator[tuple[View, float, float]]:
        """Each view, with when it starts and ends."""
        if self.kind == "zones":
            yield room.room_view(self.size_px, 2 * self.view_s, self.random(2)), 0, self.seconds
            return
        starts_s = np.arange(max(1, np.ceil(self.seconds / self.view_s - 0.1))) * self.view_s
        for number, (start_s, end_s) in enumerate(pairwise([*starts_s, self.seconds])):
            yield (
                street.street_view(self.size_px, start_s, self.view_s, self.random(2, number)),
                start_s,
                end_s,
            )

    def each_frame(self, of: Callable[[View, Floats], Iterator[Any]]) -> Iterator[Any]:
        times_s = self.frame_times_s()
        for view, start_s, end_s in self.stretches():
            yield from of(view, times_s[(times_s >= start_s) & (times_s < end_s)])


def generate_recording(
    folder: str | Path,
    kind: Kind,
    *,
    seconds: float,
    seed: int,
    size_px: tuple[int, int] = (1600, 1200),
    view_s: float = 5.0,
    detections: bool = False,
    wearer: str = "generated",
) -> Generated:
    """Write a recording into `folder`, with its truth and scene files. `detections` adds the true outlines.

    An `objects` recording cuts to a new view every `view_s`; a `zones` one loses its plate as often.
    """
    if min(seconds, view_s) < TEACHING_VIEW_S or any(side < 64 or side % 2 for side in size_px):
        raise InputError(f"a generated view lasts {TEACHING_VIEW_S} s or more, with even sides from 64 px")
    generated = Generated(Path(folder).resolve())
    script = Script(kind, seconds, (seed, 1), size_px, view_s)
    scene = street.SCENE if kind == "objects" else room.SCENE
    write_text(generated.words, tomlkit.dumps({"detector": DETECTOR, **scene}))
    if kind == "objects":
        lesson = Script(kind, TEACHING_VIEWS * TEACHING_VIEW_S, (seed, 2), size_px, TEACHING_VIEW_S)
        _write_recording(Generated(generated.teaching), lesson, wearer)
        write_text(generated.examples, tomlkit.dumps(_taught_scene(lesson, f"../{generated.teaching.name}")))
    if detections:
        _write_detections(generated.detections, script)
    _write_recording(generated, script, wearer)
    return generated


def _write_recording(generated: Generated, script: Script, wearer: str) -> None:
    frame_times_s = script.frame_times_s()
    gaze, fixations, labels, roll_deg = [], [], [], []
    for number, (view, start_s, end_s) in enumerate(script.stretches()):
        samples_s = np.arange(round(start_s * SAMPLE_RATE_HZ), round(end_s * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
        samples_ns = _clock_ns(samples_s)
        points_px, blink, spans = look(view, samples_s, script.random(3, number))
        x_px, y_px = points_px.T
        gaze.append(pd.DataFrame({"timestamp_ns": samples_ns, "x_px": x_px, "y_px": y_px, "blink": blink}))
        fixations.append(samples_ns[np.array(spans)])
        frames_s = frame_times_s[(frame_times_s >= start_s) & (frame_times_s < end_s)]
        nearest = nearest_sample(_clock_ns(frames_s), samples_ns)
        labels += true_labels(view, frames_s, points_px[nearest], blink[nearest])
        roll_deg += view.roll_deg(frames_s).round(3).tolist()
    starts_ns, ends_ns = np.concatenate(fixations).T
    focal_px, (width, height) = FOCAL_LENGTH * view.px_per_unit, script.size_px
    lens = np.array([[focal_px, 0, width / 2], [0, focal_px, height / 2], [0, 0, 1]])
    ends = _clock_ns(np.array([0, script.seconds]))
    recording = Recording(
        path=generated.path,
        format="neon-cloud",
        frame_times_ns=_clock_ns(frame_times_s),
        video=None,
        gaze=pd.concat(gaze, ignore_index=True).assign(worn=True),
        fixations=pd.DataFrame(
            {"fixation_id": np.arange(len(starts_ns)) + 1, "start_ns": starts_ns, "end_ns": ends_ns}
        ),
        events=pd.DataFrame({"timestamp_ns": ends, "name": ["recording.begin", "recording.end"]}),
        camera=Camera(lens, np.array(DISTORTION)),
        wearer=wearer,
        files=(),
    )
    write_cloud_tables(generated.path, recording)
    write_video(
        generated.path / VIDEO_NAME, script.each_frame(pictures), recording.frame_times_ns, "ultrafast"
    )
    frame_indices = np.arange(len(frame_times_s))
    write_table(generated.roll, pd.DataFrame({"frame_index": frame_indices, "roll_deg": roll_deg}))
    # Last, so that its presence means a finished recording.
    write_table(generated.truth, pd.DataFrame({"frame_index": frame_indices, "label": labels}))


def _clock_ns(times_s: Floats) -> Ints:
    return START_NS + (times_s * NS_PER_S).round().astype(np.int64)


def _write_detections(path: Path, script: Script) -> None:
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        for frame_index, detections in enumerate(script.each_frame(true_detections)):
            listed = [
                {"phrase": one.name, "score": one.score, "box": one.box, "polygon": one.outline[0].tolist()}
                for one in detections
            ]
            print(json.dumps({"frame_index": frame_index, "detections": listed}), file=file)


def _taught_scene(lesson: Script, recording: str) -> dict[str, Any]:
    """A box round each thing in the views where most of it shows, as a user would choose."""
    times_s = lesson.frame_times_s()
    sightings: dict[str, list[tuple[float, dict[str, Any]]]] = {}
    for view, start_s, _ in lesson.stretches():
        frame = int(np.searchsorted(times_s, start_s))
        [detections] = true_detections(view, times_s[[frame]])
        for detection in detections:
            index = [thing.phrase for thing in view.things].index(detection.name)
            scale = abs(np.linalg.det(view.to_picture(times_s[[frame]], index)[0]))
            whole = scale * cv2.contourArea(view.things[index].cutout.outline.astype(np.float32))
            example = {"recording": recording, "frame": frame, "box": list(map(int, detection.box))}
            sightings.setdefault(detection.name, []).append(
                (cv2.contourArea(detection.outline[0]) / whole, example)
            )
    objects = {}
    for part in street.PARTS:
        if part.distance:
            best = sorted(sightings[part.name], key=lambda sighting: -sighting[0])[:EXAMPLES_PER_THING]
            objects[part.name] = {"distance": part.distance, "examples": [example for _, example in best]}
    return {"rule": "objects", "objects": objects}
