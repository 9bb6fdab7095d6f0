"""Finding the same recording in several runs, its manual labels, and whose it is."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazerange.arrays import Ints
from gazerange.comparison.plan import Plan, SessionPlan
from gazerange.comparison.sessions import SessionInfo
from gazerange.errors import InputError, suggestion
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.folder import is_video_name
from gazerange.recordings.identity import identify
from gazerange.recordings.names import comparable
from gazerange.runs.label_sets import refuse_mixed_labels
from gazerange.runs.manifest import RecordingEntry
from gazerange.runs.run import Run
from gazerange.validation.coding import MISSING
from gazerange.validation.manual_labels import manual_coding, manual_files
from gazerange.validation.reference_files import read_references
from gazerange.validation.run_labels import RunLabels


@dataclass(frozen=True)
class RunRecording:
    """One recording in one run."""

    run: Run
    name: str
    labels: RunLabels
    key: str  # equal in two runs of one recording, even on other machines or with another source of gaze

    @property
    def entry(self) -> RecordingEntry:
        return self.run.entry(self.name)


@dataclass(frozen=True)
class GroundTruth:
    session: SessionInfo
    manual: Ints | None  # the majority's code for each frame; None where nobody has labelled it
    taught_frames: int  # which `manual` leaves out


def recordings_in(runs: Sequence[Run]) -> dict[str, RunRecording]:
    found: dict[str, RunRecording] = {}
    for run in runs:
        for name, entry in run.recordings.items():
            labels = RunLabels.read(run, name, None, "score")
            key = hashlib.sha256(labels.frames["timestamp"].to_numpy().tobytes())
            key.update(repr((sorted(_video_hashes(entry)), entry.path.name, entry.participant)).encode())
            new = RunRecording(run, name, labels, key.hexdigest())
            if (old := found.setdefault(new.key, new)) is not new:
                raise InputError(f"{old.run.folder / old.name} and {run.folder / name} are one recording.")
    return found


def ground_truths(everything: Sequence[RunRecording], plan: Plan, study: Path) -> dict[str, GroundTruth]:
    described = _described(everything, plan, study)
    runs = {one.run.folder: one.run for one in everything}
    coded = everything
    if plan.manual:
        coded = list(recordings_in([Run.open(study.parent / plan.manual)]).values())
    refuse_mixed_labels([one.run for one in (*everything, *coded)])
    files = {folder: manual_files(run) for folder, run in {one.run.folder: one.run for one in coded}.items()}
    taught = _TaughtRecordings(list(runs.values()))
    found = {}
    for key, one in {one.key: one for one in reversed(everything)}.items():
        session = described.get(key, SessionPlan(recording=one.name))
        manual: Ints | None
        if session.reference:
            tables = read_references(study.parent / session.reference, one.run, session.annotators, one.name)
            coding, _ = tables[one.name].on_frames(one.labels.frames, one.name)
            manual = coding.on_frames(coding.majority)
        else:
            manual = _majority([copy for copy in coded if copy.key == key], files)
        taught_frames = 0
        if manual is not None:
            # Left out for every candidate, so that all are scored on the same frames.
            is_taught = np.any([copy.labels.taught for copy in everything if copy.key == key], axis=0)
            taught_frames = int((is_taught & (manual != MISSING) & ~one.labels.outside_task).sum())
            manual = np.where(is_taught, MISSING, manual)
        entry = one.entry
        participant = session.participant or entry.participant or one.name
        info = SessionInfo(
            session=session.id or _session_id(participant, entry.session or entry.path.name),
            participant=participant,
            device=session.device,
            split=session.split,
            conditions=session.conditions,
            gave_examples=taught.used(entry),
        )
        found[key] = GroundTruth(info, manual, taught_frames)
    return dict(sorted(found.items(), key=lambda item: item[1].session.session))


def _session_id(participant: str, name: str) -> str:
    """Two people may each have a session called `indoor`."""
    names_them = re.search(rf"(?<![^\W_]){re.escape(participant)}(?![^\W_])", name)
    return name if names_them else f"{participant} {name}"


class _TaughtRecordings:
    """Where the scenes' codes and examples came from."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.hashes = {
            digest
            for run in runs
            for parts in run.manifest.examples_sha256.values()
            for digest in parts.split("+")
        }
        self.paths = {example.recording for run in runs for _, example in run.manifest.scene.examples}
        self.paths |= {code.recording for run in runs for code in run.manifest.scene.coded}
        compared = {entry.path for run in runs for entry in run.recordings.values()}
        # Examples from another recording of a participant have seen that participant all the same.
        self.wearers = set(_wearers(self.paths - compared))

    def used(self, entry: RecordingEntry) -> bool:
        same_video = not self.hashes.isdisjoint(_video_hashes(entry))
        return entry.path in self.paths or same_video or comparable(entry.participant) in self.wearers


def _wearers(paths: set[Path]) -> Iterator[str]:
    for path in paths:
        if path.is_dir():
            yield comparable(identify(open_recording(path)).participant)


def _video_hashes(entry: RecordingEntry) -> set[str]:
    return {digest for file, digest in entry.sha256.items() if is_video_name(file)}


def _described(everything: Sequence[RunRecording], plan: Plan, study: Path) -> dict[str, SessionPlan]:
    described: dict[str, SessionPlan] = {}
    for session in plan.sessions:
        if not (given := session.recording):
            continue
        path = (study.parent / given).resolve()
        keys = {one.key for one in everything if one.entry.path == path}
        keys = keys or {one.key for one in everything if one.name == given}
        if not keys:
            names = sorted({one.name for one in everything})
            raise InputError(f"{study}: no run has the recording '{given}'. {suggestion(given, names)}")
        if len(keys) > 1:
            raise InputError(f"{study}: several recordings are called '{given}'. Give its path instead.")
        if described.setdefault(keys.pop(), session) is not session:
            raise InputError(f"{study}: the recording '{given}' is in [[sessions]] twice.")
    return described


def _majority(
    copies: Sequence[RunRecording], files: Mapping[Path, Mapping[str, dict[str, Path]]]
) -> Ints | None:
    """Every candidate is scored against the same labels, whichever run people labelled."""
    found = {}
    for copy in copies:
        if own := files[copy.run.folder].get(copy.name):
            coding = manual_coding(copy.run, copy.name, own, copy.labels.frames)
            found[copy.run.folder] = coding.on_frames(coding.majority)
    first = next(iter(found.values()), None)
    if first is not None and not all(np.array_equal(first, other) for other in found.values()):
        raise InputError(
            f"{' and '.join(map(str, found))} hold different manual labels for '{copies[0].name}'. "
            'Say which is the reference: manual = "RUN".'
        )
    return first
