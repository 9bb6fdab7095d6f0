"""`validate` on a study of the paper's size, against the time to read its files."""

import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

import gazerange
from benchmarks.made_up_run import add_recording, new_run
from benchmarks.measure import COMMAND, print_table, seconds
from gazerange.labels import DISTANCES
from gazerange.runs.manual import manual_labels, manual_path, write_fixation_choices

ANNOTATORS = 3
FRAMES_PER_FIXATION = 10


def main(work: Path, quick: bool) -> None:
    participants, frames = (6, 25_000) if quick else (19, 25_000)
    study, tiny = work / "validate" / "study", work / "validate" / "tiny"
    _generate(study, participants, frames)
    _generate(tiny, 1, 2 * FRAMES_PER_FIXATION)

    def command_s(run: Path, *options: str) -> float:
        arguments = [COMMAND, "validate", str(run), "--json", *options]
        return seconds(lambda: subprocess.run(arguments, check=True, capture_output=True), repeats=9)

    read_s = seconds(lambda: [pd.read_csv(path) for path in study.rglob("*.csv")], repeats=9)
    start_up_s, whole_s = command_s(tiny), command_s(study)
    call_s = seconds(lambda: gazerange.validate(study), repeats=9)
    print(f"{participants} participants x {frames:,} frames x {ANNOTATORS} annotators. Target: at most 3x.\n")
    print_table(
        ["Step", "Seconds", "Against reading"],
        [
            ["Reading the files with pandas", f"{read_s:.2f}", ""],
            ["Start-up: the command on 20 frames", f"{start_up_s:.2f}", ""],
            ["`gazerange.validate()`", f"{call_s:.2f}", f"{call_s / read_s:.1f}x"],
            [
                "`gazerange validate`",
                f"{whole_s:.2f}",
                f"{(whole_s - start_up_s) / read_s:.1f}x plus start-up",
            ],
            ["`gazerange validate --flow`", f"{command_s(study, '--flow'):.2f}", ""],
        ],
    )


def _generate(folder: Path, participants: int, frames: int) -> None:
    if (done := folder / "generated").exists():
        return
    generator = np.random.default_rng(0)
    run = new_run(folder)
    spans = [(first, first + FRAMES_PER_FIXATION - 2) for first in range(0, frames, FRAMES_PER_FIXATION)]

    def with_slips(codes: np.ndarray, choices: int) -> np.ndarray:
        return np.where(
            generator.random(len(codes)) < 0.1, generator.integers(choices, size=len(codes)), codes
        )

    for number in range(1, participants + 1):
        name, truth = f"P{number}", generator.integers(4, size=len(spans))
        words = np.array(["near", "middle", "far", ""])
        auto, vergence = (words[with_slips(truth.repeat(FRAMES_PER_FIXATION), 4)] for _ in range(2))
        numbers = ("gaze_x", "gaze_y", "score", "distance_m", "vergence_confidence")
        columns = {column: generator.random(frames).round(3) for column in numbers}
        add_recording(run, name, auto, spans, columns=columns | {"object": auto, "vergence_label": vergence})
        for annotator in range(ANNOTATORS):
            choices = {i: manual_labels(DISTANCES)[code] for i, code in enumerate(with_slips(truth, 5), 1)}
            write_fixation_choices(
                manual_path(run, f"coder {annotator}", name), choices, run.fixation_labels(name)
            )
    done.touch()
