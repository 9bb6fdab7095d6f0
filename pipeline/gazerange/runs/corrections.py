"""A reviewer's corrections, RUN/corrections/<recording>.csv, and the `final` column that they set."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from filelock import FileLock

from gazerange.labels import NEVER_LABELLED
from gazerange.runs.columns import SPAN_COLUMNS
from gazerange.runs.decisions import Decision, read_decisions
from gazerange.runs.layout import LOCK_NAME
from gazerange.runs.manifest_file import read_manifest
from gazerange.runs.run import Run

CORRECTIONS_FOLDER = "corrections"


def corrections_path(run_folder: Path, name: str) -> Path:
    return run_folder / CORRECTIONS_FOLDER / f"{name}.csv"


def read_corrections(
    run_folder: Path, name: str, fixations: pd.DataFrame, labels: Iterable[str]
) -> dict[int, Decision]:
    """By fixation id, leaving out skips and undos. `fixations` is the run's table or the recording's."""
    path = corrections_path(run_folder, name)
    as_in_run = {theirs: ours for ours, theirs in SPAN_COLUMNS.items()}
    fixations = fixations.rename(columns=as_in_run)
    decisions = read_decisions(path, fixations, tuple(labels))
    return {key: one for key, one in decisions.items() if one.label not in ("", "skip")}


def with_final(
    run_folder: Path,
    name: str,
    frames: pd.DataFrame,
    fixations: pd.DataFrame,
    labels: Iterable[str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables with `final` and `final_object`: `auto` and `object`, unless the fixation is corrected."""
    corrections = read_corrections(run_folder, name, fixations, labels)
    label_of = {key: _in_table(one.label) for key, one in corrections.items()}
    object_of = {key: _in_table(one.object) for key, one in corrections.items() if one.object}

    def corrected(table: pd.DataFrame) -> pd.DataFrame:
        ids = table["fixation_id"].astype("Int64")
        new_labels, new_objects = ids.map(label_of), ids.map(object_of)
        final = table["auto"].where(new_labels.isna(), new_labels.astype("str"))
        # The automatic object does not outlast the label that it gave.
        objects = table["object"].where(final == table["auto"], "")
        return table.assign(
            final=final, final_object=objects.where(new_objects.isna(), new_objects.astype("str"))
        )

    frames = corrected(frames)
    frames.loc[frames["reason"].isin(NEVER_LABELLED), ["final", "final_object"]] = ""
    return frames, corrected(fixations)


def _in_table(word: str) -> str:
    return "" if word == "none" else word


def apply_corrections(run: Run, name: str) -> None:
    """Bring a recording's tables up to date, once no labelling holds the run."""
    with FileLock(run.folder / LOCK_NAME):
        run = Run(run.folder, read_manifest(run.folder))  # it may have been relabelled since it was opened
        stored = run.frame_labels(name), run.fixation_labels(name)
        updated = with_final(run.folder, name, *stored, run.manifest.scene.labels)
        pairs = zip(stored, updated, strict=True)
        if any(_differs(old, new) for old, new in pairs):
            run.write_tables(name, *updated)


def _differs(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    objects = old["final_object"].astype("str").fillna(old["object"])  # an older table has no such column
    return bool((old["final"] != new["final"]).any() or (objects != new["final_object"]).any())
