"""Keeping names out of a comparison. A participant is often known only by the wearer's name."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gazerange.comparison.candidates import CandidateData
from gazerange.comparison.sessions import SessionInfo
from gazerange.errors import InputError
from gazerange.privacy.key import Key
from gazerange.privacy.scrubber import Scrubber
from gazerange.privacy.words import is_code, is_neutral
from gazerange.recordings.discovery import open_recording
from gazerange.runs.manual import annotators


def give_codes(key: Key, sessions: Collection[SessionInfo], candidates: Sequence[CandidateData]) -> None:
    """Enter in the key everyone whom the study's own sentences might name."""
    for unit in ("participant", "device"):
        for name in sorted({getattr(info, unit) for info in sessions}):
            key.code(unit, name)
    for info in sorted(sessions, key=lambda info: info.session):
        session_code(key, info)
    participants: dict[Path, str] = {}
    for run in (run for candidate in candidates for run in candidate.runs):
        participants |= {entry.path: entry.participant for entry in run.recordings.values()}
        for annotator in annotators(run):
            key.code("annotator", annotator)
    for path, participant in participants.items():
        code = key.code("participant", participant)
        # Where the run has only an id, the wearer's name is still in the tracker's files.
        if is_code(participant):
            with suppress(InputError):
                key.add("wearer", open_recording(path).wearer or "", code)


def session_code(key: Key, info: SessionInfo) -> str:
    """Ids and words of study design, such as P01_indoor, are kept, also after a participant's name."""
    rest = info.session.removeprefix(f"{info.participant} ")
    if not is_neutral(rest):
        return key.code("session", info.session)
    return rest if rest == info.session else f"{key.code('participant', info.participant)} {rest}"


def without_names(candidates: Sequence[CandidateData], scrubber: Scrubber) -> list[CandidateData]:
    renamed: dict[str, CandidateData] = {}
    for number, candidate in enumerate(candidates, 1):
        name = scrubber.scrubbed(candidate.provenance.name)
        if name in renamed:
            name = f"{name} ({number})"
        costs = [
            cost.model_copy(update={"candidate": name, "host": scrubber.scrubbed(cost.host)})
            for cost in candidate.costs
        ]
        provenance = candidate.provenance.model_copy(update={"name": name})
        renamed[name] = replace(candidate, provenance=provenance, costs=costs)
    return list(renamed.values())
