"""Finding the same recording in several runs, its manual labels, and whose it is."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.arrays import Ints
from gazerange.comparison.plan import Plan, SessionPlan
from gazerange.comparison.sessions import Claim
from gazerange.errors import InputError, suggestion
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.folder import is_video_name
from gazerange.recordings.identity import identify
from gazerange.recordings.names import comparable
from gazerange.runs.label_sets import labels_of, refuse_mixed_labels
from gazerange.runs.manifest import RecordingEntry
from gazerange.runs.run import Run
from gazerange.validation.manual_labels import manual_coding, manual_files
from gazerange.validation.references import Reference

FRAME_COLUMNS = ("timestamp", "auto", "reason", "score")


@dataclass(frozen=True)
class Labelled:
    """One recording in one run."""

    run: Run
    name: str
    frames: pd.DataFrame
    key: str  # equal in two runs of one recording, even on other machines or with another source of gaze

    @property
    def entry(self) -> RecordingEntry:
        return self.run.entry(self.name)


@dataclass(frozen=True)
class Scorable:
    claim: Claim
    manual: Ints | None  # the majority's code for each frame; None where nobody has labelled it


def labelled_in(runs: Sequence[Run]) -> dict[str, Labelled]:
    found: dict[str, Labelled] = {}
    for run in runs:
        for name, entry in run.recordings.items():
            frames = run.frame_labels(name, *FRAME_COLUMNS)
            key = hashlib.sha256(frames["timestamp"].to_numpy().tobytes())
            key.update(repr((sorted(_video_hashes(entry)), entry.path.name, entry.participant)).encode())
            new = Labelled(run, name, frames, key.hexdigest())
            if (old := found.setdefault(new.key, new)) is not new:
                raise InputError(f"{old.run.folder / old.name} and {run.folder / name} are one recording.")
    return found


def scorable_recordings(everything: Sequence[Labelled], plan: Plan, study: Path) -> dict[str, Scorable]:
    described = _described(everything, plan, study)
    runs = {one.run.folder: one.run for one in everything}
    coded = everything
    if plan.manual:
        coded = list(labelled_in([Run.open(study.parent / plan.manual)]).values())
    refuse_mixed_labels([one.run for one in (*everything, *coded)])
    files = {folder: manual_files(run) for folder, run in {one.run.folder: one.run for one in coded}.items()}
    taught = _Teaching(list(runs.values()))
    found = {}
    for key, one in {one.key: one for one in reversed(everything)}.items():
        session = described.get(key, SessionPlan(recording=one.name))
        manual: Ints | None
        if session.reference:
            table = Reference.read(study.parent / session.reference, labels_of(one.run), session.annotators)
            coding, _ = table.on_frames(one.frames, one.name)
            manual = coding.on_frames(coding.majority)
        else:
            manual = _majority([copy for copy in coded if copy.key == key], files)
        entry = one.entry
        participant = session.participant or entry.participant or one.name
        claim = Claim(
            session=session.id or f"{participant} {entry.session or entry.path.name}",
            participant=participant,
            device=session.device,
            split=session.split,
            conditions=session.conditions,
            gave_examples=taught.used(entry),
        )
        found[key] = Scorable(claim, manual)
    return dict(sorted(found.items(), key=lambda item: item[1].claim.session))


class _Teaching:
    """Where the scenes' examples came from."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.hashes = {
            digest
            for run in runs
            for parts in run.manifest.examples_sha256.values()
            for digest in parts.split("+")
        }
        self.paths = {example.recording for run in runs for _, example in run.manifest.scene.examples}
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


def _described(everything: Sequence[Labelled], plan: Plan, study: Path) -> dict[str, SessionPlan]:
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


def _majority(copies: Sequence[Labelled], files: Mapping[Path, Mapping[str, dict[str, Path]]]) -> Ints | None:
    """Every candidate is scored against the same labels, whichever run people labelled."""
    found = {}
    for copy in copies:
        if own := files[copy.run.folder].get(copy.name):
            coding = manual_coding(copy.run, copy.name, own, copy.frames)
            found[copy.run.folder] = coding.on_frames(coding.majority)
    first = next(iter(found.values()), None)
    if first is not None and not all(np.array_equal(first, other) for other in found.values()):
        raise InputError(
            f"{' and '.join(map(str, found))} hold different manual labels for '{copies[0].name}'. "
            'Say which is the reference: manual = "RUN".'
        )
    return first
