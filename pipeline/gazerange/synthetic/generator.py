"""Recordings with known truth, written as Pupil Cloud exports."""

import json
from dataclasses import dataclass
from pathlib import Path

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
from gazerange.synthetic.script import Kind, Script
from gazerange.synthetic.teaching import taught_scene
from gazerange.synthetic.view import FOCAL_LENGTH
from gazerange.tables import write_table
from gazerange.times import NS_PER_S, nearest_sample

START_NS = 1_750_000_000_000_000_123
DETECTOR = "detr-resnet-50"
TEACHING_VIEWS, TEACHING_VIEW_S = 5, 0.2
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
        write_text(generated.examples, tomlkit.dumps(taught_scene(lesson, f"../{generated.teaching.name}")))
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
