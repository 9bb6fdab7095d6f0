"""`gazerange locate`: pointing a run at recordings that have moved, having checked them by hash."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from gazerange.errors import InputError
from gazerange.recordings.discovery import Paths, find_recordings, open_recording
from gazerange.runs.hashes import recording_hashes, video_hash
from gazerange.runs.manifest import RecordingEntry
from gazerange.runs.manifest_file import with_paths
from gazerange.runs.publishing import changing, publish
from gazerange.runs.run import Run
from gazerange.store import Store


class Located(BaseModel):
    found: dict[str, Path]  # by the recording's name in the run, or its old path if it only holds examples
    missing: list[str]


class _Wanted(NamedTuple):
    path: Path
    video_sha256: str
    sha256: dict[str, str]  # by file; unknown for a recording that only holds examples


def locate(run: str | Path | Run, paths: Paths) -> Located:
    """Look at or below `paths` for the run's recordings, and for those that its examples come from."""
    folder = Run.open(run).folder
    candidates = find_recordings(paths).values()
    with changing(folder):
        run = Run.open(folder)
        entries = run.manifest.recordings
        wanted = {name: _wanted(entry) for name, entry in entries.items()}
        labelled = {entry.path for entry in entries.values()}
        for path, sha256 in run.manifest.examples_sha256.items():
            if path not in labelled:
                wanted[str(path)] = _Wanted(path, sha256, {})
        found = _matches(wanted, candidates, run.store)
        if not found:
            raise InputError(f"None of those recordings is one of {folder}'s: their videos' hashes differ.")
        moves = {wanted[name].path: path for name, path in found.items()}
        publish(folder, with_paths(run.manifest, lambda path: moves.get(path, path)))
    missing = [name for name in wanted if name not in found and not wanted[name].path.exists()]
    return Located(found=found, missing=missing)


def moved_recordings(run: Run, candidates: Iterable[Path]) -> dict[str, Path]:
    """Those of the run's recordings that are no longer in their place, and are among `candidates`."""
    entries = run.manifest.recordings
    gone = {name: _wanted(entry) for name, entry in entries.items() if not entry.path.exists()}
    held = {entry.path for entry in entries.values()}
    return _matches(gone, [path for path in candidates if path not in held], run.store) if gone else {}


def _wanted(entry: RecordingEntry) -> _Wanted:
    return _Wanted(entry.path, video_hash(entry.sha256), entry.sha256)


def _matches(wanted: Mapping[str, _Wanted], candidates: Iterable[Path], store: Store) -> dict[str, Path]:
    """Recordings can share a video, so one with the same files and folder name has first choice."""
    pairs = []
    for path in candidates:
        with suppress(InputError):  # what cannot be read cannot be shown to be the same
            hashes = recording_hashes(open_recording(path), store)
            for name, old in wanted.items():
                same_files = bool(old.sha256) and old.sha256.items() <= hashes.items()
                same_name = path.name == old.path.name
                same_video = old.video_sha256 == video_hash(hashes) != ""
                never_read = not (old.sha256 or old.video_sha256)
                if same_files or (same_video and (same_name or not old.sha256)) or (never_read and same_name):
                    pairs.append((not same_files, not same_name, path, name))
    found: dict[str, Path] = {}
    for *_, path, name in sorted(pairs):
        if name not in found and path not in found.values():
            found[name] = path
    return found
