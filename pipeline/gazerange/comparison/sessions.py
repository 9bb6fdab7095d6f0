"""Whose data each session is, which side of the split it is on, and the guards against leaks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gazerange.comparison.plan import Plan, Split
from gazerange.errors import InputError, suggestion
from gazerange.recordings.names import comparable

UNITS = ("participant", "device", "session")


@dataclass(frozen=True)
class SessionInfo:
    """What one source says of a session. Sources may contradict each other: the guards find that."""

    session: str
    participant: str
    device: str = ""
    split: Split | None = None
    conditions: str = ""
    gave_examples: bool = False


def merge_sessions(infos: Sequence[SessionInfo], plan: Plan) -> dict[str, SessionInfo]:
    """One SessionInfo, with its split, under each spelling of a session's id."""
    spellings = [info.session for info in infos]
    infos = _one_spelling_each(infos)
    participants = {comparable(info.participant): info.participant for info in infos}
    for name in plan.development:
        if comparable(name) not in participants:
            raise InputError(
                f"development: no participant '{name}'. {suggestion(name, participants.values())}"
            )
    listed = {participants[comparable(name)] for name in plan.development}
    sided = [info for info in infos if info.split]
    sided += [replace(c, split="development") for c in infos if c.gave_examples or c.participant in listed]
    # The participant is the unit, so a session left unassigned follows their others.
    developing = {info.participant for info in sided if info.split == "development"}
    split_of = {info.session: info.split for info in sided}
    for info in infos:
        default: Split = "development" if info.participant in developing else "evaluation"
        sided.append(replace(info, split=info.split or split_of.get(info.session) or default))
    if faults := [*_shared_ids(infos), *_leaks(sided)]:
        raise InputError(" ".join(faults))
    by_session: dict[str, list[SessionInfo]] = {}
    for info in sided:
        by_session.setdefault(info.session, []).append(info)
    merged = {session: _merged(own) for session, own in by_session.items()}
    return {spelling: merged[info.session] for spelling, info in zip(spellings, infos, strict=True)}


def _one_spelling_each(infos: Sequence[SessionInfo]) -> list[SessionInfo]:
    """Or else `p1` and `P1` would slip past the guards as two people."""
    first: dict[tuple[str, str], str] = {}

    def spelt(unit: str, name: str) -> str:
        return first.setdefault((unit, comparable(name)), name)

    return [
        replace(
            info,
            participant=spelt("participant", info.participant),
            device=spelt("device", info.device),
            session=spelt("session", info.session),
        )
        for info in infos
    ]


def _values_by(infos: Sequence[SessionInfo], key: str, field: str) -> dict[str, list[str]]:
    """The values of `field` for each `key` that has more than one."""
    found: dict[str, set[str]] = {}
    for info in infos:
        if getattr(info, key) and getattr(info, field):
            found.setdefault(getattr(info, key), set()).add(getattr(info, field))
    return {name: sorted(values) for name, values in found.items() if len(values) > 1}


def _shared_ids(infos: Sequence[SessionInfo]) -> list[str]:
    return [
        f"The session id '{session}' is shared by the {unit}s {' and '.join(names)}: give each its own id."
        for unit in ("participant", "device")
        for session, names in _values_by(infos, "session", unit).items()
    ]


def _leaks(infos: Sequence[SessionInfo]) -> list[str]:
    faults = [
        f"The {unit} '{name}' is on both sides of the development/evaluation split."
        for unit in UNITS
        for name in _values_by(infos, unit, "split")
    ]
    if faults and (taught := sorted({info.session for info in infos if info.gave_examples})):
        faults.append(
            f"A scene's codes or examples come from {', '.join(taught)}, which makes that development data."
        )
    return faults


def _merged(infos: Sequence[SessionInfo]) -> SessionInfo:
    return replace(
        infos[0],
        device=max(info.device for info in infos),
        conditions="; ".join(dict.fromkeys(info.conditions for info in infos if info.conditions)),
        gave_examples=any(info.gave_examples for info in infos),
    )
