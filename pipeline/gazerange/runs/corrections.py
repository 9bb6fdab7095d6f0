"""A reviewer's corrections, RUN/corrections/<recording>.csv, and the `final` column that they set."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from filelock import FileLock

from gazerange.labels import NEVER_LABELLED
from gazerange.runs.columns import SPAN_COLUMNS
from gazerange.runs.layout import LOCK_NAME
from gazerange.runs.manifest_file import read_manifest
from gazerange.runs.manual import read_fixation_choices
from gazerange.runs.run import Run

CORRECTIONS_FOLDER = "corrections"


def corrections_path(run_folder: Path, name: str) -> Path:
    return run_folder / CORRECTIONS_FOLDER / f"{name}.csv"


def read_corrections(
    run_folder: Path, name: str, fixations: pd.DataFrame, labels: Iterable[str]
) -> dict[int, str]:
    """By fixation id. `fixations` is the run's table or the recording's."""
    path = corrections_path(run_folder, name)
    as_in_run = {theirs: ours for ours, theirs in SPAN_COLUMNS.items()}
    fixations = fixations.rename(columns=as_in_run)
    return read_fixation_choices(path, fixations, tuple(labels)) if path.exists() else {}


def with_final(
    run_folder: Path,
    name: str,
    frames: pd.DataFrame,
    fixations: pd.DataFrame,
    labels: Iterable[str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables with `final` set: `auto`, unless the fixation is corrected. `skip` corrects nothing."""
    choices = read_corrections(run_folder, name, fixations, labels)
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
    with FileLock(run.folder / LOCK_NAME):
        run = Run(run.folder, read_manifest(run.folder))  # it may have been relabelled since it was opened
        stored = run.frame_labels(name), run.fixation_labels(name)
        updated = with_final(run.folder, name, *stored, run.manifest.scene.labels)
        if any((old["final"] != new["final"]).any() for old, new in zip(stored, updated, strict=True)):
            run.write_tables(name, *updated)
