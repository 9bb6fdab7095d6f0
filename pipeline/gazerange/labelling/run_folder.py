"""Labelling into a folder that may hold earlier work, without harming it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from gazerange.errors import InputError
from gazerange.recordings.names import comparable, unique_names
from gazerange.recordings.recording import Recording
from gazerange.runs.corrections import RUN_LOCK_NAME, corrections_path
from gazerange.runs.manifest import Manifest, RecordingEntry
from gazerange.runs.manual import annotators, manual_path
from gazerange.runs.run import FIXATION_TABLE_NAME, MANIFEST_NAME, Run

LOCK_WAIT_S = 5  # the review page holds the lock for a moment; another labelling, for long
SETTINGS = {"method", "scene", "detections", "examples_sha256", "models", "precision"}

log = logging.getLogger(__name__)


def earlier_run(folder: Path) -> Run | None:
    return Run.open(folder) if (folder / MANIFEST_NAME).exists() else None


def names_in(earlier: Run | None, found: dict[str, Path]) -> dict[str, Path]:
    """Recordings keep the names they have in the run, since people's labels are filed under them."""
    if earlier is None:
        return found
    # A recording that is no longer where it was has moved, and may have its name back.
    held = {entry.path: name for name, entry in earlier.manifest.recordings.items() if entry.path.exists()}
    taken = set(map(comparable, held.values()))
    apart = {path: name for name, path in unique_names([*held, *found.values()]).items()}
    return {
        held.get(path) or (apart[path] if comparable(name) in taken else name): path
        for name, path in found.items()
    }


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
    if not any(path.exists() for path in by_people) or not (run.folder / name / FIXATION_TABLE_NAME).exists():
        return fixations
    if not np.array_equal(run.frame_labels(name, "timestamp")["timestamp"], recording.frame_times_ns):
        raise InputError(
            f"{recording.path}: people have labelled '{name}' in {run.folder}, and that was another "
            "recording. Use another --out."
        )
    kept = run.fixation_spans(name)
    if not np.array_equal(kept.to_numpy(np.int64), fixations[kept.columns].to_numpy(np.int64)):
        log.warning(
            "%s: its fixations have changed, but the run keeps those that people have labelled.", name
        )
    return kept
