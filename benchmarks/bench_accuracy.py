"""`paper` and `fast` against truth, side by side. Both find words with DETR."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.inputs import excerpt, generated_recording
from benchmarks.labelling import Labelled, label, share
from benchmarks.measure import SAMPLES, print_table
from gazerange.labelling.replay import evidence_on
from gazerange.synthetic.generator import Generated, generate_recording

HEADERS = ["Recordings", "`paper`", "`fast` by words", "`fast` by examples"]
WAYS = {"paper": ("words", "paper"), "words": ("words", "fast"), "examples": ("examples", "fast")}
ZONES_SEEDS = (10, 11, 12)


def main(work: Path, quick: bool) -> None:
    runs = work / "accuracy"
    if SAMPLES.is_dir():
        print_table(HEADERS, _masked(runs, quick))
        _window(runs)
    else:
        print("The sample recordings are absent, so only generated ones are scored.\n")
    print_table(HEADERS, _generated_objects(work, quick))
    _generated_zones(work, quick)


def _masked(runs: Path, quick: bool) -> Iterator[list[str]]:
    totals = {way: np.zeros(2, int) for way in WAYS}
    for folder in sorted(SAMPLES.glob("masked/car-shadow" if quick else "masked/*")):
        cells = dict.fromkeys(WAYS, "DETR has no name for it")
        for way, (scene, method) in WAYS.items():
            if (file := folder / f"{scene}.toml").exists():
                done = label(folder / "recording", file, runs / f"{folder.name}-{way}", "--method", method)
                score = done.score(folder / "truth.csv")
                totals[way] += score
                cells[way] = share(*score)
        yield [f"masked/{folder.name}", *cells.values()]
    yield ["masked, pooled", *(share(*total) for total in totals.values())]


def _window(runs: Path) -> None:
    window = SAMPLES / "window"

    def row(name: str) -> list[str]:
        words, examples = (
            label(window / name, window / f"{way}.toml", runs / f"window-{name}-{way}")
            for way in ("words", "examples")
        )
        fit, metres = examples.entry.vergence, words.frames["distance_m"]
        return [
            f"window/{name}",
            *(share(*done.score(window / "truth.csv")) for done in (words, examples)),
            share(fit.held_out_correct, fit.fixations),
            f"{metres.min():.2f} to {metres.max():.2f} m on {metres.count()} frames",
        ]

    headers = ["Recordings", *HEADERS[2:], "Vergence, held-out fixations", "The phone's `distance_m`"]
    print_table(headers, map(row, ("native", "cloud")))


def _generated_objects(work: Path, quick: bool) -> Iterator[list[str]]:
    made, runs = generated_recording(work, "objects", 10 if quick else 90), work / "accuracy"
    fast = [label(made.path, scene, runs / f"objects-{scene.stem}") for scene in (made.words, made.examples)]
    yield ["Generated `objects`, every frame", "", *(share(*done.score(made.truth)) for done in fast)]
    picks = list(range(0, fast[0].entry.frames, 30))
    sample = excerpt(made.path, picks, runs / "objects-sample")
    paper = label(sample, made.words, runs / "objects-paper", "--method", "paper")
    pd.read_csv(made.truth).iloc[picks].to_csv(picked := runs / "objects-picks.csv", index=False)
    yield [
        "The same, every 30th frame",
        share(*paper.score(sample / "truth.csv")),
        *(share(*done.score(picked)) for done in fast),
    ]


def _generated_zones(work: Path, quick: bool) -> None:
    """The paper's rule is given the true outlines, which is better than any detector could do for it."""
    scores: dict[str, list[tuple[int, int]]] = {}
    slopes: dict[str, list[pd.DataFrame]] = {}
    for seed in ZONES_SEEDS[: 1 if quick else None]:
        made = Generated(work / "generated" / f"zones-seed-{seed}")
        if not made.truth.exists():
            generate_recording(made.path, "zones", seconds=8 if quick else 30, seed=seed, detections=True)
        ways = {
            "The paper's rule, given the true outlines": [
                "--method",
                "paper",
                "--detections",
                made.detections,
            ],
            "`fast`, given the true outlines": ["--detections", made.detections],
            "`fast`, with DETR and SAM 2.1 tiny": [],
        }
        for way, options in ways.items():
            done = label(made.path, made.words, work / "accuracy" / "zones", *options)
            scores.setdefault(way, []).append(done.score(made.truth))
            slopes.setdefault(way, []).append(_line_angles(done, made))

    def row(way: str) -> list[object]:
        (right, scored), angles = np.sum(scores[way], axis=0), pd.concat(slopes[way])
        gain = np.polyfit(angles["roll_deg"], angles["line_deg"], 1)[0]
        error_deg = (angles["line_deg"] - angles["roll_deg"]).abs().mean()
        return [way, share(right, scored), scored - right, f"{gain:.2f}", f"{error_deg:.2f}°"]

    print_table(
        ["Generated `zones`", "Right", "Errors", "Line angle ÷ true roll", "Mean angle error"],
        map(row, scores),
    )


def _line_angles(done: Labelled, made: Generated) -> pd.DataFrame:
    roll = pd.read_csv(made.roll)
    slopes = [seen.zones.slope for seen in evidence_on(done.run, done.name, roll["frame_index"].tolist())]
    return roll.assign(line_deg=np.degrees(np.arctan(slopes)))
