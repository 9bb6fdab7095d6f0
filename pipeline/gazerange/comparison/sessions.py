"""Whose data each session is, which side of the split it is on, and the guards against leaks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gazerange.comparison.plan import Plan, Split
from gazerange.errors import InputError, suggestion
from gazerange.recordings.names import comparable

UNITS = ("participant", "device", "session")


@dataclass(frozen=True)
class Claim:
    """What one source says of a session. Sources may contradict each other: the guards find that."""

    session: str
    participant: str
    device: str = ""
    split: Split | None = None
    conditions: str = ""
    gave_examples: bool = False


def settle_sessions(claims: Sequence[Claim], plan: Plan) -> dict[str, Claim]:
    """One Claim, with its split, under each spelling of a session's id."""
    spellings = [claim.session for claim in claims]
    claims = _one_spelling_each(claims)
    participants = {comparable(claim.participant): claim.participant for claim in claims}
    for name in plan.development:
        if comparable(name) not in participants:
            raise InputError(
                f"development: no participant '{name}'. {suggestion(name, participants.values())}"
            )
    listed = {participants[comparable(name)] for name in plan.development}
    sided = [claim for claim in claims if claim.split]
    sided += [replace(c, split="development") for c in claims if c.gave_examples or c.participant in listed]
    # The participant is the unit, so a session left unassigned follows their others.
    developing = {claim.participant for claim in sided if claim.split == "development"}
    split_of = {claim.session: claim.split for claim in sided}
    for claim in claims:
        default: Split = "development" if claim.participant in developing else "evaluation"
        sided.append(replace(claim, split=claim.split or split_of.get(claim.session) or default))
    if faults := [*_shared_ids(claims), *_leaks(sided)]:
        raise InputError(" ".join(faults))
    by_session: dict[str, list[Claim]] = {}
    for claim in sided:
        by_session.setdefault(claim.session, []).append(claim)
    settled = {session: _merged(own) for session, own in by_session.items()}
    return {spelling: settled[claim.session] for spelling, claim in zip(spellings, claims, strict=True)}


def _one_spelling_each(claims: Sequence[Claim]) -> list[Claim]:
    """Or else `p1` and `P1` would slip past the guards as two people."""
    first: dict[tuple[str, str], str] = {}

    def spelt(unit: str, name: str) -> str:
        return first.setdefault((unit, comparable(name)), name)

    return [
        replace(
            claim,
            participant=spelt("participant", claim.participant),
            device=spelt("device", claim.device),
            session=spelt("session", claim.session),
        )
        for claim in claims
    ]


def _values_by(claims: Sequence[Claim], key: str, field: str) -> dict[str, list[str]]:
    """The values of `field` for each `key` that has more than one."""
    found: dict[str, set[str]] = {}
    for claim in claims:
        if getattr(claim, key) and getattr(claim, field):
            found.setdefault(getattr(claim, key), set()).add(getattr(claim, field))
    return {name: sorted(values) for name, values in found.items() if len(values) > 1}


def _shared_ids(claims: Sequence[Claim]) -> list[str]:
    return [
        f"The session id '{session}' is shared by the {unit}s {' and '.join(names)}: give each its own id."
        for unit in ("participant", "device")
        for session, names in _values_by(claims, "session", unit).items()
    ]


def _leaks(claims: Sequence[Claim]) -> list[str]:
    faults = [
        f"The {unit} '{name}' is on both sides of the development/evaluation split."
        for unit in UNITS
        for name in _values_by(claims, unit, "split")
    ]
    if faults and (taught := sorted({claim.session for claim in claims if claim.gave_examples})):
        faults.append(f"A scene's examples come from {', '.join(taught)}, which makes that development data.")
    return faults


def _merged(claims: Sequence[Claim]) -> Claim:
    return replace(
        claims[0],
        device=max(claim.device for claim in claims),
        conditions="; ".join(dict.fromkeys(claim.conditions for claim in claims if claim.conditions)),
        gave_examples=any(claim.gave_examples for claim in claims),
    )
