"""A reviewer's corrections, RUN/corrections/<recording>.csv, and the `final` column that they set."""

from pathlib import Path

import pandas as pd
from filelock import FileLock

from gazerange.labels import NEVER_LABELLED
from gazerange.runs.manual import read_fixation_choices
from gazerange.runs.run import Run

CORRECTIONS_FOLDER = "corrections"
RUN_LOCK_NAME = ".lock"


def corrections_path(run_folder: Path, name: str) -> Path:
    return run_folder / CORRECTIONS_FOLDER / f"{name}.csv"


def with_final(
    run_folder: Path, name: str, frames: pd.DataFrame, fixations: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables with `final` set: `auto`, unless the fixation is corrected. `skip` corrects nothing."""
    path = corrections_path(run_folder, name)
    choices = read_fixation_choices(path, fixations) if path.exists() else {}
    corrected = {key: "" if label == "none" else label for key, label in choices.items() if label != "skip"}

    def final(table: pd.DataFrame) -> pd.Series:
        corrections = table["fixation_id"].astype("Int64").map(corrected)
        return table["auto"].where(corrections.isna(), corrections.astype("str"))

    return (
        frames.assign(final=final(frames).mask(frames["reason"].isin(NEVER_LABELLED), "")),
        fixations.assign(final=final(fixations)),
    )


def apply_corrections(run: Run, name: str) -> None:
    """Bring a recording's tables up to date, once no labelling holds the run."""
    with FileLock(run.folder / RUN_LOCK_NAME):
        stored = run.frame_labels(name), run.fixation_labels(name)
        updated = with_final(run.folder, name, *stored)
        if any((old["final"] != new["final"]).any() for old, new in zip(stored, updated, strict=True)):
            run.write_tables(name, *updated)
