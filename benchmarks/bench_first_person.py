"""Real first-person footage with scripted gaze: taught on each `first`, and scored on its `second`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import gazerange
from benchmarks.labelling import share
from benchmarks.measure import SAMPLES, print_table
from gazerange.scenes.parts import Code
from gazerange.scenes.scene import Scene

FOLDERS = [SAMPLES / name for name in ("hands/cards", "hands/puzzle", "kitchen")]
CODES, DRAWS = 50, 5
HEADERS = ["Taught by", "Right", "Mean confidence", "Errors in the least confident fifth"]


def main(work: Path, quick: bool) -> None:
    if not SAMPLES.is_dir():
        print("The sample recordings are absent.\n")
        return
    cards, puzzle, kitchen = FOLDERS
    folders, draws = ([kitchen], 1) if quick else (FOLDERS, DRAWS)
    rows = [_row(f"Examples, `{one.name}`", [_scored(one, one / "examples.toml", work)]) for one in folders]
    rows.append(_row('Examples and the phrase "tv", `kitchen`', [_scored(kitchen, _with_tv(work), work)]))
    drawn = {
        one: [_scored(one, _random_codes(one, seed, work), work) for seed in range(draws)] for one in folders
    }
    rows += [_row(f"{CODES} random codes, `{one.name}`", tables) for one, tables in drawn.items()]
    rows.append(_row("The same, pooled", [pd.concat(draw) for draw in zip(*drawn.values(), strict=True)]))
    if not quick:
        rows.append(
            _row("`kitchen`'s codes, on `cards`", [_scored(cards, _random_codes(kitchen, 0, work), work)])
        )
        shuffled = _random_codes(puzzle, 0, work, shuffled=True)
        rows.append(_row("Codes with shuffled labels, `puzzle`", [_scored(puzzle, shuffled, work)]))
    print_table(HEADERS, rows)
    if not quick:
        on_hands = _scored(cards, cards / "zones.toml", work).query("label != 'none'")
        print(
            f"`zones` on `cards`, with the gaze on a hand: {share(on_hands['right'].sum(), len(on_hands))}\n"
        )


def _labelled(recording: Path, scene: Path | Scene, work: Path) -> gazerange.Run:
    shutil.rmtree(work / "first-person", ignore_errors=True)
    return gazerange.label(recording, scene, work / "first-person", store=work / "first-person-store")


def _scored(folder: Path, scene: Path | Scene, work: Path) -> pd.DataFrame:
    truth = pd.read_csv(folder / "second" / "truth.csv").query("label != 'skip'")
    frames = _labelled(folder / "second", scene, work).frame_labels("second").merge(truth, on="frame_index")
    return frames.assign(right=frames["auto"].replace("", "none") == frames["label"])


def _random_codes(folder: Path, seed: int, work: Path, shuffled: bool = False) -> Scene:
    """Fixations of `first`, each with the truth of its middle frame."""
    run = _labelled(folder / "first", Scene(rule="fixed", distance="near"), work)
    truth = pd.read_csv(folder / "first" / "truth.csv").query("label != 'skip'")
    known = run.fixation_labels("first").merge(truth, left_on="middle_frame", right_on="frame_index")
    drawn = known.sample(min(CODES, len(known)), random_state=seed)
    if shuffled:
        drawn["label"] = np.random.default_rng(seed).permutation(drawn["label"].to_numpy())
    return Scene(
        codes=[
            Code(
                recording=folder / "first", frame=row.frame_index, x=row.gaze_x, y=row.gaze_y, label=row.label
            )
            for row in drawn.itertuples()
        ]
    )


def _with_tv(work: Path) -> Path:
    kitchen = SAMPLES / "kitchen"
    taught = (kitchen / "examples.toml").read_text().replace('"first"', json.dumps(str(kitchen / "first")))
    scene = work / "kitchen-with-tv.toml"
    scene.write_text(
        f'detector = "detr-resnet-50"\n{taught}\n[objects.tv]\ndistance = "far"\nphrases = ["tv"]'
    )
    return scene


def _row(title: str, draws: list[pd.DataFrame]) -> list[str]:
    frames = pd.concat(draws)
    doubtful = pd.concat(draw.nsmallest(len(draw) // 5, "confidence") for draw in draws)
    return [
        title,
        share(frames["right"].sum(), len(frames)),
        f"{frames['confidence'].mean():.1%}",
        f"{(~doubtful['right']).sum()} of {(~frames['right']).sum()}",
    ]
