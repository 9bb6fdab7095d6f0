"""`summarise` against the time to read a run's tables, and how often its intervals hold the truth."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.conditions_study import code_truly, write_study
from benchmarks.measure import COMMAND, print_table, seconds
from benchmarks.planted_bias import Study, simulate
from gazerange.runs.sample import shared_sample
from gazerange.summaries.conditions import Conditions
from gazerange.summaries.run_summary import RunSummary
from gazerange.summaries.settings import Settings

STUDIES = {
    "480 codes from 12 participants": Study(),
    "1,800 codes": Study(codes_each=150),
    "204 codes": Study(codes_each=17),
    "96 codes": Study(codes_each=8),
    "200 codes from one recording": Study(1, 1, 200),
    "480 codes from 6 of 19 participants": Study(19, 6, 80),
    "85% accuracy": Study(accuracy=0.85),
    "99% accuracy": Study(accuracy=0.99),
    "Errors mostly on short fixations": Study(length_effect=-1),
    "Errors mostly on long fixations": Study(length_effect=1),
    "6 of 19 very unlike participants, 85% accuracy": Study(19, 6, 300, 0.85, 1.0),
}


def main(work: Path, quick: bool) -> None:
    shutil.rmtree(work := work / "summarise", ignore_errors=True)
    _speed(work, participants=2 if quick else 19, repeats=1 if quick else 5)
    simulations = 50 if quick else 1000
    print(
        f"{simulations:,} studies each, at 95% accuracy unless stated. Figures are for near, middle, far.\n"
    )
    print_table(
        ["Study", "Bias (points)", "Intervals holding the truth (%)", "Width against codes alone (%)"],
        (_simulated(name, study, simulations) for name, study in STUDIES.items()),
    )
    _through_files(work / "samples", samples=3 if quick else 1000)


def _speed(work: Path, participants: int, repeats: int) -> None:
    run, truth = write_study(work / "study", participants, frames=27_000, sessions=2)
    code_truly(run, truth, shared_sample(run, None, 50, 0).fixations)
    tiny, _ = write_study(work / "tiny", 1, frames=100)

    def command(folder: Path) -> object:
        return subprocess.run([COMMAND, "summarise", str(folder), "--json"], check=True, capture_output=True)

    tables = list(run.folder.rglob("*.csv"))
    steps = {
        "Reading the tables with pandas": lambda: [len(pd.read_csv(path)) for path in tables],
        "Start-up: the command on 100 frames": lambda: command(tiny.folder),
        "`gazerange summarise`": lambda: command(run.folder),
    }
    times_s = np.min([[_wall_and_cpu_s(step) for step in steps.values()] for _ in range(repeats)], axis=0)
    rows = [[name, *(f"{time_s:.2f}" for time_s in own)] for name, own in zip(steps, times_s, strict=True)]
    ratios = (times_s[2] - times_s[1]) / times_s[0]
    rows.append(["Beyond start-up, against reading", *(f"{ratio:.1f}x" for ratio in ratios)])
    print(f"{len(run.recordings)} recordings of 15 minutes, with 50 codes each. Target: at most 3x.\n")
    print_table(["Step", "Seconds", "CPU seconds"], rows)


def _wall_and_cpu_s(work: Callable[[], object]) -> tuple[float, float]:
    before_s = sum(os.times()[:4])  # of this process and its children
    return seconds(work), sum(os.times()[:4]) - before_s


def _simulated(name: str, study: Study, simulations: int) -> list[str]:
    found = simulate(study, simulations)
    return [name, *map(_percents, (found.bias, found.coverage, found.width / found.width_of_codes_alone))]


def _through_files(folder: Path, samples: int) -> None:
    """One run, and for each seed `annotate`'s own sample, a coder's files and the whole summary."""
    run, truth = write_study(folder, participants=4, frames=18_000)
    in_task = [truth[name][run.frame_labels(name, "reason")["reason"] != "outside_task"] for name in truth]
    true_shares = pd.concat(in_task).value_counts(normalize=True)[["near", "middle", "far"]]
    held = []
    for seed in range(samples):
        shutil.rmtree(folder / "manual", ignore_errors=True)
        (folder / "sample.json").unlink(missing_ok=True)
        code_truly(run, truth, shared_sample(run, None, 100, seed).fixations)
        estimates = RunSummary.of(run, Conditions(run, None), Settings()).estimates[:3]
        held.append([one.low <= true <= one.high for one, true in zip(estimates, true_shares, strict=True)])
    bias = np.array([one.uncorrected_share for one in estimates]) - true_shares.to_numpy()
    print(
        f"Through a run's files, over {samples:,} samples of 400 codes: bias {_percents(bias)} points; "
        f"intervals held the truth in {_percents(np.mean(held, axis=0))}%."
    )


def _percents(shares: np.ndarray) -> str:
    return ", ".join(f"{100 * share:.1f}" for share in shares)
