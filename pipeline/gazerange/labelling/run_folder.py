"""Labelling into a folder that may hold earlier work, without harming it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from gazerange.errors import InputError
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.names import comparable, unique_names
from gazerange.recordings.recording import Recording
from gazerange.runs.corrections import RUN_LOCK_NAME, corrections_path
from gazerange.runs.manifest import Manifest, RecordingEntry
from gazerange.runs.manual import annotators, manual_path
from gazerange.runs.run import FIXATION_TABLE_NAME, FRAME_TABLE_NAME, MANIFEST_NAME, Run

OUTDATED = ".outdated"
LOCK_WAIT_S = 5  # the review page holds the lock for a moment; another labelling, for long
SETTINGS = {"method", "scene", "detections", "examples_sha256", "models", "precision"}

log = logging.getLogger(__name__)


def earlier_run(folder: Path) -> Run | None:
    return Run.open(folder) if (folder / MANIFEST_NAME).exists() else None


def names_in(earlier: Run | None, found: dict[str, Path]) -> dict[str, Path]:
    """Recordings keep the names they have in the run, since people's labels are filed under them."""
    if earlier is None:
        return found
    held = {
        found[name] if name in found and _has_moved(earlier, name, found[name]) else entry.path: name
        for name, entry in earlier.manifest.recordings.items()
    }
    taken = set(map(comparable, held.values()))
    apart = {path: name for name, path in unique_names([*held, *found.values()]).items()}
    return {
        held.get(path) or (apart[path] if comparable(name) in taken else name): path
        for name, path in found.items()
    }


def _has_moved(earlier: Run, name: str, path: Path) -> bool:
    if earlier.manifest.recordings[name].path.exists():
        return False
    try:
        return _fits_tables(earlier, name, open_recording(path))
    except InputError:
        return False


@contextmanager
def locked(run: Run) -> Iterator[None]:
    for name, entry in run.manifest.recordings.items():
        if (run.folder / name).is_relative_to(entry.path) or (run.folder / name) in entry.path.parents:
            raise InputError(
                f"{run.folder}: results would be written among {entry.path}'s own files. Use another --out."
            )
    lock = FileLock(run.folder / RUN_LOCK_NAME, timeout=LOCK_WAIT_S)
    try:
        run.folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"{run.folder}: another gazerange is labelling into this folder. Wait for it."
        ) from None
    except OSError as error:
        raise InputError(f"{run.folder}: cannot be written ({error.strerror}). Use another --out.") from None
    try:
        yield
    finally:
        lock.release()


def still_valid(earlier: Run | None, manifest: Manifest) -> dict[str, RecordingEntry]:
    """The earlier entries whose tables these settings would give too. A run never mixes settings."""
    if earlier is None:
        return {}
    if earlier.manifest.model_dump(include=SETTINGS) == manifest.model_dump(include=SETTINGS):
        return earlier.recordings
    if others := [name for name in earlier.recordings if name not in manifest.recordings]:
        raise InputError(
            f"{earlier.folder} also holds '{others[0]}', labelled with another scene, method or model. "
            "Name all of its recordings, to relabel them together, or use another --out."
        )
    return {}


def fixations_to_keep(run: Run, name: str, recording: Recording, fixations: pd.DataFrame) -> pd.DataFrame:
    """`fixations`, unless people have labelled those that the run already has."""
    by_people = [
        corrections_path(run.folder, name),
        *(manual_path(run, who, name) for who in annotators(run)),
    ]
    if not any(path.exists() for path in by_people) or not (tables := _latest_tables(run, name)):
        return fixations
    if not _fits_tables(run, name, recording):
        raise InputError(
            f"{recording.path}: people have labelled '{name}' in {run.folder}, and that was another "
            "recording. Use another --out."
        )
    kept = tables.fixation_spans(name)
    if not np.array_equal(kept.to_numpy(np.int64), fixations[kept.columns].to_numpy(np.int64)):
        log.warning(
            "%s: its fixations have changed, but the run keeps those that people have labelled.", name
        )
    return kept


def set_aside(run: Run, name: str) -> None:
    """Move a failed recording's earlier tables to where nobody takes them for this labelling's."""
    for table in (FRAME_TABLE_NAME, FIXATION_TABLE_NAME):
        if (run.folder / name / table).exists():
            (run.folder / OUTDATED / name).mkdir(parents=True, exist_ok=True)
            (run.folder / name / table).replace(run.folder / OUTDATED / name / table)


def _latest_tables(run: Run, name: str) -> Run | None:
    places = (run, Run(run.folder / OUTDATED, run.manifest))
    return next((place for place in places if (place.folder / name / FIXATION_TABLE_NAME).exists()), None)


def _fits_tables(run: Run, name: str, recording: Recording) -> bool:
    """Whether any tables under this name are of this recording."""
    tables = _latest_tables(run, name)
    return not tables or np.array_equal(
        tables.frame_labels(name, "timestamp")["timestamp"], recording.frame_times_ns
    )
