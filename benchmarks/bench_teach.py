"""Coding by keys: what the keys buy, whether the interval is honest, and how long the coder waits."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, sync_playwright

import gazerange
from benchmarks.bench_annotate import NEXT_PICTURE, start_stopwatch, waits_row
from benchmarks.inputs import LONG_S, generated_recording
from benchmarks.long_study import long_study
from benchmarks.measure import SAMPLES, print_table
from benchmarks.scripted_coder import code, teach_page, wait_for_fixation
from benchmarks.simulated_coding import SimulatedSitting, World, one_frame_fixations
from gazerange.recordings.discovery import open_recording
from gazerange.scenes.codes import scene_rows
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.parts import Code
from gazerange.scenes.scene import Scene
from gazerange.teaching.fixations import StudyFixations

SCENES = ("hands/cards", "hands/puzzle", "kitchen")
PRESSES = (10, 20, 30, 45, 60)
RANDOM_DRAWS = 5
WORLDS = {
    "Clear looks": World(),
    "Blurred looks": World(blur=1.3),
    "A fifth of labels unrelated": World(unrelated_share=0.2),
    "All unrelated": World(unrelated_share=1),
    "All unrelated, 80% one label": World(unrelated_share=1, unrelated_odds=(0.8, 0.1, 0.1)),
}
STUDY_RECORDINGS, SHORT_S = 19, 20
# From a key until the reply to the request that refits and chooses, which the page does not wait for.
REFIT_STOPWATCH = """() => {
  window.refits = [];
  let pressed = [];
  addEventListener("keydown", (event) => pressed.push(event.timeStamp), true);
  new PerformanceObserver((list) => {
    for (const { name, startTime, responseEnd } of list.getEntries()) {
      if (!name.endsWith("/next")) continue;
      refits.push(...pressed.filter((at) => at < startTime).map((at) => responseEnd - at));
      pressed = pressed.filter((at) => at >= startTime);
    }
  }).observe({ type: "resource" });
}"""


def _truth(recording: Path) -> pd.Series:
    return pd.read_csv(recording / "truth.csv").set_index("frame_index")["label"]


def _wrong_frames(folder: Path, codes: list[Code], work: Path) -> np.ndarray:
    """For each scored frame of `second`, whether `label` gets it wrong."""
    scene = Scene(codes=[one for one in codes if one.label != "skip"])
    with tempfile.TemporaryDirectory(dir=work) as out:
        run = gazerange.label(folder / "second", scene, out, store=work / "teach-store")
        auto, truth = run.frame_labels("second")["auto"], _truth(folder / "second")
    return (auto.replace("", "none") != truth)[truth != "skip"].to_numpy()


def _page_codes(browser: Browser, folder: Path, work: Path, presses: int, per_s: float) -> list[Code]:
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        with teach_page(browser, folder / "first", Path(scratch) / "scene.toml") as page:
            wait_for_fixation(page)
            code(page, _truth(folder / "first").__getitem__, presses, per_s)
        return [row.code for row in scene_rows(SceneFile(Path(scratch) / "scene.toml"))]


def _random_codes(folder: Path, seed: int, presses: int) -> list[Code]:
    study = StudyFixations(
        {str(seed): open_recording(folder / "first")}, Scene(rule="fixed", distance="near")
    )
    places, truth = map(study.place, study.in_random_order[:presses]), _truth(folder / "first")
    return [place.coded(truth[place.frame]) for place in places]


def errors_by_key_presses(browser: Browser, work: Path, quick: bool) -> None:
    folders = [SAMPLES / name for name in (SCENES[-1:] if quick else SCENES)]
    presses, draws = (PRESSES[:2], 1) if quick else (PRESSES, RANDOM_DRAWS)
    ways = {
        f"The page, {per_s} a second": [
            [_page_codes(browser, one, work, presses[-1], per_s) for one in folders]
        ]
        for per_s in (1, 4)
    }
    ways[f"Random, mean of {draws}"] = [
        [_random_codes(one, seed, presses[-1]) for one in folders] for seed in range(draws)
    ]

    def error(sittings: list[list[Code]], count: int) -> float:
        pairs = zip(folders, sittings, strict=True)
        return float(np.concatenate([_wrong_frames(one, codes[:count], work) for one, codes in pairs]).mean())

    print("Frames of `second` wrong, pooled, after so many keys on `first`. Skips count as keys.\n")
    rows = (
        [way, *(f"{np.mean([error(one, count) for one in repeats]):.2%}" for count in presses)]
        for way, repeats in ways.items()
    )
    print_table(["Fixations chosen by", *map(str, presses)], rows)


def interval_coverage(work: Path, quick: bool) -> None:
    seeds, stops = (2, (60,)) if quick else (20, (30, 60, 120))

    def rows(scratch: Path) -> Iterator[list[object]]:
        study = StudyFixations(
            {"made-up": one_frame_fixations(scratch / "made-up")}, SceneFile(scratch / "none").draft()
        )
        for number, (name, world) in enumerate(WORLDS.items()):
            results = []
            for seed in range(number * seeds, (number + 1) * seeds):
                sitting = SimulatedSitting(study, scratch / f"{seed}.toml", world, seed)
                for keys, more in zip(stops, np.diff(stops, prepend=0), strict=True):
                    sitting.press(more)
                    assert sitting.session.accuracy
                    results.append(
                        {"keys": keys, "true": sitting.true_accuracy(), **sitting.session.accuracy._asdict()}
                    )
            for keys, one in pd.DataFrame(results).groupby("keys"):
                shares = one["true"].mean(), (one["right"] / one["checks"]).mean()
                held = one["true"].between(one["low"], one["high"]).sum()
                verdicts = [(one["verdict"] == word).sum() for word in ("stopped_helping", "cannot_tell")]
                yield [name, keys, *(f"{share:.1%}" for share in shares), held, *verdicts]

    print(f"Of {seeds} simulated sittings for each kind of study.\n")
    headers = ["Study", "Keys", "True", "Shown", "Interval holds", '"Stopped helping"', '"Cannot tell"']
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        print_table(headers, rows(Path(scratch)))


def waits(browser: Browser, work: Path, quick: bool) -> None:
    short, presses = generated_recording(work, "objects", SHORT_S).path, 20 if quick else 150
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        study = long_study(
            short, 2 if quick else LONG_S // SHORT_S, STUDY_RECORDINGS, Path(scratch) / "study"
        )
        start_s = time.perf_counter()
        with teach_page(browser, study, Path(scratch) / "scene.toml") as page:
            wait_for_fixation(page)
            print(f"First fixation on screen {time.perf_counter() - start_s:.1f} s after the command.\n")
            start_stopwatch(page, "keydown", NEXT_PICTURE)
            page.evaluate(REFIT_STOPWATCH)
            code(page, lambda frame_index: ("near", "middle", "far")[frame_index % 3], presses, per_s=1.5)
            rows = [waits_row("Key to next picture, 1.5 keys a second", page, presses)]
            page.wait_for_function("(count) => (waits = refits).length == count", arg=presses)
            rows.append(waits_row("Key until saved, refitted, and another chosen and decoded", page, presses))
    print_table(["Wait", "Count", "Median ms", "95th percentile ms", "Longest ms"], rows)


def main(work: Path, quick: bool) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        waits(browser, work, quick)
        if SAMPLES.is_dir():
            errors_by_key_presses(browser, work, quick)
        else:
            print("The sample recordings are absent, so errors by key presses are not measured.\n")
    interval_coverage(work, quick)
