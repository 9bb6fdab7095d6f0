"""`compare` on the masked recordings: the paper's method, and the fast one by words and by examples.

It reads the runs that the accuracy benchmark leaves in the work folder.
"""

from pathlib import Path

import tomlkit

import gazerange
from benchmarks.measure import SAMPLES, print_table
from gazerange.comparison.display import UNITS_NOTE, difference_tables, pooled_tables
from gazerange.files import write_text

CANDIDATES = {"paper": "paper", "words": "fast by words", "examples": "fast by examples"}
WORDING = {
    "question": "Does the fast method, by words or by examples, tell gaze on an object from gaze beside it "
    "as well as the paper's method?",
    "limitations": [
        "The gaze is scripted, and each DAVIS 2016 sequence stands in for a participant.",
        "Each scene has one prominent object and lasts a few seconds.",
        "The detector is DETR, where the paper used Grounding DINO.",
        "Only near and none occur.",
    ],
    "non_claims": ["These are not the GazeDepth paper's figures, and its dataset was not used."],
}


def main(work: Path, quick: bool) -> None:
    runs = {
        (folder, name): run
        for folder in sorted(SAMPLES.glob("masked/*"))
        for key, name in CANDIDATES.items()
        if (run := work / "accuracy" / f"{folder.name}-{key}").is_dir()
    }
    if not runs:
        print("Skipped: it needs the sample recordings, and the runs of `python -m benchmarks accuracy`.")
        return
    candidates = [
        {"name": name, "runs": [str(run) for (_, own), run in runs.items() if own == name]}
        for name in dict.fromkeys(name for _, name in runs)
    ]
    sessions = [
        {"recording": str(folder / "recording"), "reference": str(folder / "truth.csv")}
        for folder in dict.fromkeys(folder for folder, _ in runs)
    ]
    study = work / "compare" / "masked.toml"
    write_text(study, tomlkit.dumps(WORDING | {"candidates": candidates, "sessions": sessions}))
    result = gazerange.compare(study)
    for split, side in result.metrics.items():
        print(f"{split.title()} data. {UNITS_NOTE}\n")
        for table in [pooled_tables(side)[0], *difference_tables(result.differences, split)]:
            print(f"{table.title}\n")
            print_table(table.headers, table.rows)
    print(f"The whole report is in {study.with_name('masked-report')}.")
