"""Replacing a run's tables and run.json together, so that a reader sees the old run or the new one.

A labelling writes into `.staged`. Once run.json is there too, the change is decided, and if it is then
interrupted, whoever opens the run next completes it.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from gazerange import files
from gazerange.errors import GazerangeError, InputError, explain
from gazerange.runs.layout import (
    LOCK_NAME,
    MANIFEST_NAME,
    ORIGIN_NAME,
    OUTDATED_FOLDER,
    SCENE_NAME,
    STAGED_FOLDER,
    TABLE_NAMES,
)
from gazerange.runs.manifest import Manifest
from gazerange.runs.manifest_file import write_manifest

LOCK_WAIT_S = 5  # the review page holds the lock for a moment; another labelling, for long


@contextmanager
def changing(folder: Path) -> Iterator[Path]:
    """Hold the run against other writers, and yield the empty folder in which to stage its new tables."""
    with _locked(folder):
        staged = folder / STAGED_FOLDER
        if is_half_published(folder):
            _move_in(folder)
        shutil.rmtree(staged, ignore_errors=True)
        try:
            yield staged
        finally:
            if not is_half_published(folder):
                shutil.rmtree(staged, ignore_errors=True)


def check_replaceable(folder: Path, names: Iterable[str]) -> None:
    """Windows cannot replace a table that Excel has open. Renaming it to itself shows that, harmlessly."""
    for path in (folder / name / table for name in names for table in TABLE_NAMES):
        if path.exists():
            files.replace(path, path)


def publish(folder: Path, manifest: Manifest) -> None:
    """Within `changing`: make the staged tables and this manifest the run."""
    staged = folder / STAGED_FOLDER
    check_replaceable(folder, [name for name in manifest.recordings if (staged / name).exists()])
    write_manifest(manifest, folder, into=staged)
    _move_in(folder)


def is_half_published(folder: Path) -> bool:
    return (folder / STAGED_FOLDER / MANIFEST_NAME).exists()


def finish_publishing(folder: Path) -> None:
    try:
        with changing(folder):
            pass
    except (GazerangeError, OSError) as error:
        raise InputError(
            f"{folder}: its last labelling was interrupted, and cannot be completed. {explain(error)}"
        ) from None


def _move_in(folder: Path) -> None:
    """Safe to repeat. Old tables all leave before any new one arrives, so the two never stand together."""
    staged, outdated = folder / STAGED_FOLDER, folder / OUTDATED_FOLDER
    entries = json.loads(files.read_text(staged / MANIFEST_NAME))["recordings"]
    tables = [Path(name, table) for name in entries for table in TABLE_NAMES]
    for table in tables:
        if (staged / table).exists() or entries[table.parent.name]["error"]:
            _move(folder / table, outdated / table)
    for path in [*tables, *map(Path, (ORIGIN_NAME, SCENE_NAME, MANIFEST_NAME))]:
        _move(staged / path, folder / path)
    for name, entry in entries.items():
        if not entry["error"]:
            shutil.rmtree(outdated / name, ignore_errors=True)
    if outdated.exists() and not any(outdated.iterdir()):
        outdated.rmdir()


def _move(source: Path, target: Path) -> None:
    if source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        files.replace(source, target)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / LOCK_NAME, timeout=LOCK_WAIT_S)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: another gazerange is labelling into this folder. Wait for it.") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}). Use another --out.") from None
    try:
        yield
    finally:
        lock.release()
