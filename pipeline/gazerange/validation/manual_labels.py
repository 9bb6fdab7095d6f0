"""Finding and reading the labels that annotators gave to a run's fixations."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from gazerange.errors import InputError, suggestion
from gazerange.runs.label_sets import labels_of
from gazerange.runs.manual import (
    MANUAL_FOLDER,
    annotators,
    is_manual_file,
    manual_labels,
    manual_path,
    read_votes,
)
from gazerange.runs.run import Run
from gazerange.validation.coding import MISSING, Coding, fixation_coding

log = logging.getLogger(__name__)

TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".numbers"}


def manual_files(run: Run, only: Sequence[str] = ()) -> dict[str, dict[str, Path]]:
    """Each labelled recording's files, by annotator."""
    everyone = annotators(run)
    for name in only:
        if name not in everyone:
            raise InputError(f"{run.folder}: no labels by '{name}'. {suggestion(name, everyone)}")
    files: dict[str, dict[str, Path]] = {name: {} for name in run.recordings}
    for annotator in only or everyone:
        recording_of = {manual_path(run, annotator, name): name for name in run.recordings}
        for path in sorted(filter(is_manual_file, (run.folder / MANUAL_FOLDER / annotator).iterdir())):
            alike = (name for known, name in recording_of.items() if _same(known, path))
            if found := recording_of.get(path) or next(alike, None):
                files[found][annotator] = path
            elif path.stem in run.manifest.recordings:
                log.warning("%s is left out: its recording could not be labelled.", path)
            else:
                raise InputError(
                    f"{path}: the run has no recording '{path.stem}', so these labels were made for another "
                    f"one or the file is misnamed. {suggestion(path.stem, run.recordings)}"
                )
    _warn_of_strays(run.folder / MANUAL_FOLDER)
    return {name: by_annotator for name, by_annotator in files.items() if by_annotator}


def manual_coding(run: Run, recording: str, files: dict[str, Path], frames: pd.DataFrame) -> Coding:
    fixations = run.fixation_labels(recording, "fixation_id", "start_timestamp", "end_timestamp")
    if not fixations["start_timestamp"].is_monotonic_increasing:
        fixations = fixations.sort_values("start_timestamp", kind="stable")
    labels = labels_of(run)
    votes = read_votes(files.values(), fixations, labels)
    votes[votes == manual_labels(labels).index("skip")] = MISSING
    return fixation_coding(labels, list(files), votes, fixations, frames["timestamp"])


def _same(known: Path, found: Path) -> bool:
    # On macOS and Windows one file has many spellings.
    return known.exists() and known.samefile(found)


def _warn_of_strays(folder: Path) -> None:
    for path in sorted(folder.rglob("[!.~]*")):
        in_place = path.parent.parent == folder and is_manual_file(path)
        if path.suffix.lower() in TABLE_SUFFIXES and path.is_file() and not in_place:
            log.warning("%s is not read: labels belong in %s/ANNOTATOR/RECORDING.csv.", path, MANUAL_FOLDER)
