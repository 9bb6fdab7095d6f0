"""`gazerange locate`: pointing a run at recordings that have moved, having checked them by hash."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from gazerange.cache import Cache
from gazerange.errors import InputError
from gazerange.paths import relative_path
from gazerange.recordings.discovery import Paths, find_recordings, open_recording
from gazerange.runs.hashes import recording_hashes, video_hash
from gazerange.runs.manifest import RecordingEntry
from gazerange.runs.manifest_file import with_paths
from gazerange.runs.publishing import changing, publish
from gazerange.runs.run import Run


class Located(BaseModel):
    found: dict[str, Path]  # by a recording's name in the run; examples and given files, by their old path
    missing: list[str]


class _Wanted(NamedTuple):
    path: Path
    video_sha256: str
    sha256: dict[str, str]  # by file; unknown for a recording that only holds examples


def locate(run: str | Path | Run, paths: Paths) -> Located:
    """Look at or below `paths` for the run's recordings, and beside them for its examples and given files."""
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
        found = _matches(wanted, candidates, run.cache)
        if not found:
            raise InputError(f"None of those recordings is one of {folder}'s: their videos' hashes differ.")
        moves = {wanted[name].path: path for name, path in found.items()}

        # What else has gone may have moved with the recordings, to outside `paths`.
        rest = {name: old for name, old in wanted.items() if name not in found and not old.path.exists()}
        places = {place for old in rest.values() for place in _moved_along(old.path, moves)}
        found |= _matches(rest, places - {*moves.values(), *labelled}, run.cache)
        missing = [name for name in rest if name not in found]
        new_paths = {wanted[name].path: path for name, path in found.items()}
        for given in run.manifest.given_files.values():
            if given.source.exists():
                continue
            places = set(_moved_along(given.source, moves))
            if same := sorted(place for place in places if given.are_at(place, entries)):
                new_paths[given.source] = found[str(given.source)] = same[0]
            else:
                missing.append(str(given.source))
        publish(folder, with_paths(run.manifest, lambda path: new_paths.get(path, path)))
    return Located(found=found, missing=missing)


def moved_recordings(run: Run, candidates: Collection[Path]) -> dict[str, Path]:
    """Those of the run's recordings that have been moved or copied to one of `candidates`."""
    held = {entry.path for entry in run.manifest.recordings.values()}
    new = [path for path in candidates if path not in held]
    others = {
        name: _wanted(entry)
        for name, entry in run.manifest.recordings.items()
        if entry.path not in candidates
    }
    gone = {name: old for name, old in others.items() if not old.path.exists()}
    found = _matches(gone, new, run.cache) if gone else {}
    # Where the original is still there, only an exact copy under its name is the same recording.
    for name, old in others.items():
        if name not in gone and old.sha256:
            alike = [path for path in new if path.name == old.path.name and path not in found.values()]
            found |= _matches({name: old._replace(video_sha256="")}, alike, run.cache)
    return found


def _moved_along(path: Path, moves: Mapping[Path, Path]) -> list[Path]:
    """Where something now is if it has kept its place beside one of the recordings that moved."""
    places = (Path(os.path.normpath(new / relative_path(path, old))) for old, new in moves.items())
    return [place for place in places if place.exists()]


def _wanted(entry: RecordingEntry) -> _Wanted:
    return _Wanted(entry.path, video_hash(entry.sha256), entry.sha256)


def _matches(wanted: Mapping[str, _Wanted], candidates: Iterable[Path], cache: Cache) -> dict[str, Path]:
    """Recordings can share a video, so one with the same files and folder name has first choice."""
    pairs = []
    for path in candidates:
        with suppress(InputError):  # what cannot be read cannot be shown to be the same
            hashes = recording_hashes(open_recording(path), cache)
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
