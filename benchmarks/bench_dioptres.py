"""`vergence_dioptres` against the distances planted in a study whose wearers differ in offset and gain."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import gazerange
from benchmarks.measure import print_table
from gazerange.runs.run import Run
from gazerange.synthetic.eye_study import planted_wearers, write_task

CLOSE_DIOPTRES = 0.3


def main(work: Path, quick: bool) -> None:
    wearers = planted_wearers(3 if quick else 19, gains=(0.7, 1.3))
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        task = write_task(Path(scratch), "varied", wearers, 60, in_metres=True)
        run = gazerange.label(task.recordings, task.scene, Path(scratch, "run"))
        figures = pd.DataFrame([_figures(run, name) for name in run.recordings])
    rows = [
        [measure, *(f"{value:.2f}" for value in (own.mean(), own.min(), own.max()))]
        for measure, own in figures.items()
    ]
    print_table([f"{len(wearers)} wearers, a minute each", "Mean", "Lowest", "Highest"], rows)


def _figures(run: Run, name: str) -> dict[str, float | None]:
    frames, fit = run.frame_labels(name).dropna(subset="distance_m"), run.entry(name).vergence
    assert fit and fit.dioptres
    error = frames["vergence_dioptres"] - 1 / frames["distance_m"]
    return {
        "Held-out error that it reports (D)": fit.dioptres.held_out_error_dioptres,
        "Mean absolute error of a frame (D)": error.abs().mean(),
        "Largest bias at one distance (D)": error.groupby(frames["distance_m"]).mean().abs().max(),
        f"Share of frames within {CLOSE_DIOPTRES} D": float(np.mean(error.abs() <= CLOSE_DIOPTRES)),
    }
