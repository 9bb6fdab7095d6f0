"""A made-up run with repeated and overlapping conditions, a biased labeller, and known truth."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.made_up_run import FRAME_NS, START_NS, add_recording, new_run
from gazerange.runs.manual import manual_path, write_fixation_choices
from gazerange.runs.run import Run
from gazerange.scenes.parts import SceneObject
from gazerange.scenes.scene import Scene

LABEL_OF = {"book": "near", "phone": "near", "screen": "middle", "window": "far", "": ""}
METRES = {"book": 0.4, "phone": 0.25, "screen": 0.8, "window": np.nan, "": np.nan}
# As shares of a recording's length. Music overlaps the others, and starts before the task.
TRIALS = {
    "task": [(0.05, 0.97)],
    "reading": [(0.1, 0.3), (0.55, 0.75)],
    "walking": [(0.3, 0.5), (0.78, 0.95)],
    "music": [(0.02, 0.4)],
}
FAR_MISSED, OTHER_ERRORS = 0.11, 0.02  # about 95% right in all

Truth = dict[str, pd.Series]  # by recording: the true label of each frame


def write_study(folder: Path, participants: int, frames: int, sessions: int = 1) -> tuple[Run, Truth]:
    objects = {name: SceneObject(distance=label, phrases=[name]) for name, label in LABEL_OF.items() if name}
    run = new_run(folder, scene=Scene(objects=objects), detections=folder / "found")
    truth = {}
    for number in range(participants * sessions):
        participant = f"P{number // sessions + 1:02}"
        name = f"{participant}_session{number % sessions + 1}"
        truth[name] = _add(run, name, participant, frames, np.random.default_rng(number))
    return run, truth


def _add(run: Run, name: str, participant: str, frames: int, rng: np.random.Generator) -> pd.Series:
    lengths = np.ceil(rng.lognormal(2.1, 0.6, frames)).astype(int) + 1
    fixation = np.repeat(np.arange(frames), lengths)[:frames]
    firsts = np.flatnonzero(np.diff(fixation, prepend=-1))
    lasts = np.append(firsts[1:] - 2, frames - 1)  # a frame of saccade follows each
    in_fixation = np.arange(frames) <= lasts[fixation]

    # A look at one thing lasts a few fixations.
    things = np.array(list(LABEL_OF))
    looks = rng.choice(len(things), len(firsts), p=rng.dirichlet([5, 2, 6, 9, 2]))
    true = things[looks[np.cumsum(rng.random(len(firsts)) < 0.3) % len(firsts)]]
    seen = np.where(rng.random(len(true)) < OTHER_ERRORS, rng.choice(things, len(true)), true)
    seen[(true == "window") & (rng.random(len(true)) < FAR_MISSED)] = "screen"

    times_ns = START_NS + FRAME_NS * np.arange(frames)
    events: dict[str, list[int]] = {"recording.begin": [START_NS], "recording.end": [int(times_ns[-1])]}
    for condition, spans in TRIALS.items():
        edges_ns = START_NS + (np.array(spans) * frames * FRAME_NS + rng.integers(FRAME_NS)).astype(np.int64)
        events[f"{condition}.start"], events[f"{condition}.end"] = edges_ns.T.tolist()
    in_task = (events["task.start"][0] <= times_ns) & (times_ns <= events["task.end"][0])

    def on_frames(by_fixation: np.ndarray) -> pd.Series:
        return pd.Series(np.where(in_task & in_fixation, by_fixation[fixation], ""))

    objects = on_frames(seen)
    auto = objects.map(LABEL_OF)
    reasons = np.select([~in_task, ~in_fixation, auto == ""], ["outside_task", "blink", "no_object"], "")
    columns = {"object": objects, "reason": reasons, "distance_m": objects.map(METRES)}
    columns |= {f"gaze_{axis}": rng.uniform(0, 1200, frames).round(3) for axis in "xy"}
    columns |= {column: rng.random(frames).round(3) for column in ("score", "confidence")}
    columns |= {"participant": participant, "time_s": ((times_ns - START_NS) / 1e9).round(6)}
    spans = list(zip(firsts, lasts, strict=True))
    add_recording(run, name, auto.tolist(), spans, columns=columns, participant=participant, events=events)
    fixations = run.fixation_labels(name).assign(
        frames=np.bincount(fixation, in_task & in_fixation).astype(int)
    )
    run.write_tables(name, run.frame_labels(name), fixations)
    return on_frames(true).map(LABEL_OF)


def code_truly(run: Run, truth: Truth, drawn: Mapping[str, list[int]], coder: str = "coder1") -> None:
    """Answer for these fixations, by recording, as a coder who makes no mistake."""
    for name, ids in drawn.items():
        labels = truth[name].groupby(run.frame_labels(name, "fixation_id")["fixation_id"]).max()
        choices = {fixation: labels[fixation] or "none" for fixation in ids}
        write_fixation_choices(manual_path(run, coder, name), choices, run.fixation_labels(name))
