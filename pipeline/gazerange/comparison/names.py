"""Keeping names out of a comparison. A participant is often known only by the wearer's name."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gazerange.comparison.entrants import Entrant
from gazerange.comparison.sessions import UNITS, Claim
from gazerange.errors import InputError
from gazerange.privacy.key import Key
from gazerange.privacy.scrubber import Scrubber
from gazerange.privacy.words import is_code
from gazerange.recordings.discovery import open_recording
from gazerange.runs.manual import annotators


def give_codes(key: Key, sessions: Iterable[Claim], entrants: Sequence[Entrant]) -> None:
    """Enter in the key everyone whom the study's own sentences might name."""
    claims = list(sessions)
    for unit in UNITS:
        for name in sorted({getattr(claim, unit) for claim in claims}):
            key.code(unit, name)
    participants: dict[Path, str] = {}
    for run in (run for entrant in entrants for run in entrant.runs):
        participants |= {entry.path: entry.participant for entry in run.recordings.values()}
        for annotator in annotators(run):
            key.code("annotator", annotator)
    for path, participant in participants.items():
        code = key.code("participant", participant)
        # Where the run has only an id, the wearer's name is still in the tracker's files.
        if is_code(participant):
            with suppress(InputError):
                key.add("wearer", open_recording(path).wearer or "", code)


def without_names(entrants: Sequence[Entrant], scrubber: Scrubber) -> list[Entrant]:
    renamed: dict[str, Entrant] = {}
    for number, entrant in enumerate(entrants, 1):
        name = scrubber.scrubbed(entrant.candidate.name)
        if name in renamed:
            name = f"{name} ({number})"
        costs = [
            cost.model_copy(update={"candidate": name, "host": scrubber.scrubbed(cost.host)})
            for cost in entrant.costs
        ]
        candidate = entrant.candidate.model_copy(update={"name": name})
        renamed[name] = replace(entrant, candidate=candidate, costs=costs)
    return list(renamed.values())
