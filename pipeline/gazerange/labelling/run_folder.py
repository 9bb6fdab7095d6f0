"""Labelling into a folder that may hold earlier work, without harming it."""

import logging
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.cache import Cache
from gazerange.errors import InputError
from gazerange.hashing import file_hash
from gazerange.outputs import head_of, refuse_foreign_file, refuse_inside_recording
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.identity import RecordingRow
from gazerange.recordings.names import comparable, unique_names
from gazerange.recordings.recording import Recording
from gazerange.runs.corrections import corrections_path
from gazerange.runs.hashes import are_other_videos, recording_hashes
from gazerange.runs.layout import FIXATION_TABLE_NAME, MANIFEST_NAME, OUTDATED_FOLDER, SCENE_NAME, TABLE_NAMES
from gazerange.runs.locating import moved_recordings
from gazerange.runs.manifest import Manifest, RecordingEntry
from gazerange.runs.manifest_file import SCENE_TITLE, with_paths
from gazerange.runs.manual import annotators, manual_path
from gazerange.runs.publishing import is_half_published
from gazerange.runs.run import Run

OWN_STARTS = ("timestamp,frame_index,auto,", "fixation_id,start_timestamp,", f"# {SCENE_TITLE}")

log = logging.getLogger(__name__)


def earlier_run(folder: Path) -> Run | None:
    return Run.open(folder) if (folder / MANIFEST_NAME).exists() or is_half_published(folder) else None


def names_in(earlier: Run | None, found: dict[str, Path]) -> dict[str, Path]:
    """Recordings keep the names they have in the run, since people's labels are filed under them."""
    if earlier is None:
        return found
    moved = moved_recordings(earlier, found.values())
    held = {moved.get(name, entry.path): name for name, entry in earlier.manifest.recordings.items()}
    taken = set(map(comparable, held.values()))
    apart = {path: name for name, path in unique_names([*held, *found.values()]).items()}
    return {
        held.get(path) or (apart[path] if comparable(name) in taken else name): path
        for name, path in found.items()
    }


def settings_to_keep(earlier: Run | None, folders: dict[str, Path]) -> dict[str, RecordingRow]:
    """What was said of each recording, unless another has taken its place."""
    kept = {}
    for name, entry in earlier.manifest.recordings.items() if earlier else ():
        if earlier and name in folders and _is_replaced(entry, folders[name], earlier.cache):
            log.warning(
                "%s is another recording now, so its earlier participant and offset are dropped.", name
            )
        else:
            kept[name] = entry.row
    return kept


def _is_replaced(entry: RecordingEntry, path: Path, cache: Cache) -> bool:
    """Both its video and its gaze are others. One alone changes with an anonymised copy or a new export."""
    gaze = {name: sha256 for name, sha256 in entry.sha256.items() if "gaze" in name.lower()}
    if not gaze or any(
        (path / name).is_file() and file_hash(path / name, cache) == gaze[name] for name in gaze
    ):
        return False
    try:
        return are_other_videos(entry.sha256, recording_hashes(open_recording(path), cache))
    except InputError:
        return False  # it will be reported as failed, and keeps its settings


def check_destination(run: Run) -> None:
    """Refuse to write among a recording's files, or over a file that gazerange did not write."""
    for name, entry in run.manifest.recordings.items():
        if (run.folder / name).is_relative_to(entry.path) or (run.folder / name) in entry.path.parents:
            raise InputError(
                f"{run.folder}: results would be written among {entry.path}'s own files. Use another --out."
            )
    for folder in (run.cache.folder, *(run.folder / name for name in run.manifest.recordings)):
        refuse_inside_recording(folder)
    earlier = earlier_run(run.folder)
    refuse_foreign_file(run.folder / SCENE_NAME, _is_own)
    for name in run.manifest.recordings.keys() - (earlier.manifest.recordings if earlier else ()):
        for table in TABLE_NAMES:
            refuse_foreign_file(run.folder / name / table, _is_own)


def _is_own(path: Path) -> bool:
    return head_of(path).startswith(tuple(start.encode() for start in OWN_STARTS))


def entries_to_keep(earlier: Run | None, manifest: Manifest) -> dict[str, RecordingEntry]:
    """The earlier recordings that are not labelled now, failed ones too. A run never mixes settings."""
    if earlier is None:
        return {}
    kept = {
        name: entry for name, entry in earlier.manifest.recordings.items() if name not in manifest.recordings
    }
    labelled = [name for name in kept if name in earlier.recordings]
    if labelled and not _have_same_settings(earlier.manifest, manifest, labelled):
        raise InputError(
            f"{earlier.folder} also holds '{labelled[0]}', labelled with another scene, method, model or "
            "file. Name all of its recordings, to relabel them together, or use another --out."
        )
    return kept


def _have_same_settings(earlier: Manifest, manifest: Manifest, names: list[str]) -> bool:
    """Files count by their content, wherever they now are."""
    if _settings(earlier) != _settings(manifest):
        return False
    pairs = zip(earlier.given_files.values(), manifest.given_files.values(), strict=True)
    return all(old.source == new.source or old.are_at(new.source, names) for old, new in pairs)


def _settings(manifest: Manifest) -> object:
    by_content = with_paths(manifest, lambda path: Path(manifest.examples_sha256.get(path, "")))
    pins = {role: pin.identity for role, pin in manifest.models.items()}
    return by_content.scene, pins, manifest.method, manifest.precision, list(manifest.given_files)


def fixations_to_keep(
    earlier: Run | None, name: str, recording: Recording, hashes: dict[str, str]
) -> pd.DataFrame | None:
    """The run's fixations if people have labelled them. Another recording under their name is refused."""
    if earlier is None or name not in earlier.manifest.recordings:
        return None
    manual = (manual_path(earlier, annotator, name) for annotator in annotators(earlier))
    if not any(path.exists() for path in (corrections_path(earlier.folder, name), *manual)):
        return None
    is_other = are_other_videos(earlier.manifest.recordings[name].sha256, hashes)
    tables, fixations = _latest_tables(earlier, name), None
    # Labelling again is the remedy for a damaged table, and people's files check their own times.
    with suppress(InputError):
        fixations = tables.fixation_spans(name)
        times_ns = tables.frame_labels(name, "timestamp")["timestamp"]
        is_other |= not np.array_equal(times_ns, recording.frame_times_ns)
    if is_other:
        raise InputError(
            f"{recording.path}: people have labelled '{name}' in {earlier.folder}, and that was another "
            "recording. Use another --out."
        )
    return fixations


def _latest_tables(run: Run, name: str) -> Run:
    """The recording's tables as a run of their own, even if it has since failed."""
    has_tables = (run.folder / name / FIXATION_TABLE_NAME).exists()
    entry = run.manifest.recordings[name].model_copy(update={"error": None})
    manifest = run.manifest.model_copy(update={"recordings": {name: entry}})
    return Run(run.folder if has_tables else run.folder / OUTDATED_FOLDER, manifest)
