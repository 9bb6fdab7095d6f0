"""`gazerange compare`: score candidates by the protocol, and write the report."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from gazerange.comparison import caveats
from gazerange.comparison.differences import differences
from gazerange.comparison.display import write_page
from gazerange.comparison.entrants import Entrant, all_claims, load_entrants
from gazerange.comparison.metrics import results
from gazerange.comparison.plan import SPLITS, Plan, load_plan
from gazerange.comparison.pseudonyms import Pseudonyms
from gazerange.comparison.results import Comparison, Protocol, Session
from gazerange.comparison.sessions import Claim, settle_sessions
from gazerange.comparison.sweep import tune
from gazerange.errors import InputError
from gazerange.files import sha256_of, write_text
from gazerange.tables import write_table

log = logging.getLogger(__name__)

PROTOCOL_VERSION = "1"


def compare(study: str | Path, out: str | Path | None = None) -> Comparison:
    """Write comparison.html and comparison.json into `out`, by default STUDY-report beside the study file."""
    study = Path(study)
    plan = load_plan(study)
    entrants = load_entrants(plan, study)
    try:
        settled = settle_sessions(all_claims(entrants, plan), plan)
    except InputError as error:
        raise InputError(f"{study}: {error}") from None
    names = Pseudonyms(settled.values())
    entrants = [_without_names(entrant, names) for entrant in entrants]
    result = _comparison(plan, entrants, _sessions(settled, entrants, names), names, sha256_of(study))

    folder = Path(out) if out else study.with_name(f"{study.stem}-report")
    write_text(folder / "comparison.json", result.model_dump_json(indent=2) + "\n")
    write_page(folder / "comparison.html", result)
    log.info("The report is %s, with its figures in comparison.json.", folder / "comparison.html")
    if len(key := names.key()):
        # Beside the study, which holds the names already, and not in the folder that gets shared.
        write_table(key_path := study.with_name(f"{study.stem}-key.csv"), key)
        log.info("%s says who is who. Keep it private.", key_path)
    return result


def _comparison(
    plan: Plan,
    entrants: Sequence[Entrant],
    sessions: Mapping[str, Session],
    names: Pseudonyms,
    study_sha256: str,
) -> Comparison:
    tunings, frozen = [], {}
    for entrant in entrants:
        frozen[entrant.candidate.name] = entrant.trials
        if entrant.thresholds:
            tunings.append(tuning := tune(entrant, sessions, plan))
            frozen[tuning.candidate] = entrant.at_threshold(entrant.trials, tuning.frozen_at)
    sides = {
        split: {
            name: [one for one in own if sessions[one.session].split == split] for name, own in frozen.items()
        }
        for split in reversed(SPLITS)
    }
    sides = {split: side for split, side in sides.items() if any(side.values())}
    scored = {session.session: session for session in sessions.values() if session.candidates}
    result = Comparison(
        question=names.scrubbed(plan.question),
        candidates=[entrant.candidate for entrant in entrants],
        sessions=[scored[name] for name in sorted(scored, key=lambda name: (len(name), name))],
        development_only="evaluation" not in sides,
        metrics={
            split: {name: results(own, sessions, plan) for name, own in side.items() if own}
            for split, side in sides.items()
        },
        costs=[cost for entrant in entrants for cost in entrant.costs],
        differences=[
            gap for split, side in sides.items() for gap in differences(side, split, sessions, plan)
        ],
        tuning=tunings,
        negative_and_null_results=[],
        limitations=list(map(names.scrubbed, plan.limitations)),
        protocol=Protocol(
            version=PROTOCOL_VERSION,
            gazerange=version("gazerange"),
            study_sha256=study_sha256,
            minimum_exposure_s=plan.minimum_exposure_s,
            minimum_participants=plan.minimum_participants,
            block_s=plan.block_s,
            tuning=caveats.tuning_statement(tunings),
        ),
        non_claims=[*map(names.scrubbed, plan.non_claims), *caveats.STANDING_NON_CLAIMS],
    )
    result.negative_and_null_results = list(caveats.null_results(result))
    result.limitations += caveats.limitations(result, entrants)
    return result


def _without_names(entrant: Entrant, names: Pseudonyms) -> Entrant:
    costs = [cost.model_copy(update={"host": names.scrubbed(cost.host)}) for cost in entrant.costs]
    return replace(entrant, costs=costs)


def _sessions(
    settled: Mapping[str, Claim], entrants: Sequence[Entrant], names: Pseudonyms
) -> dict[str, Session]:
    taken = {one.candidate.name: {settled[trials.session] for trials in one.trials} for one in entrants}
    return {
        spelling: Session(
            session=names.of["session"][claim.session],
            participant=names.of["participant"][claim.participant],
            device=names.of["device"].get(claim.device),
            split=claim.split or "evaluation",
            gave_examples=claim.gave_examples,
            conditions=names.scrubbed(claim.conditions),
            candidates=[name for name, own in taken.items() if claim in own],
        )
        for spelling, claim in settled.items()
    }
