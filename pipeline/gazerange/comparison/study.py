"""`gazerange compare`: score candidates by the protocol, and write the report."""

import logging
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from gazerange.comparison import caveats
from gazerange.comparison.candidates import CandidateData, all_sessions, load_candidates
from gazerange.comparison.differences import differences
from gazerange.comparison.display import write_page
from gazerange.comparison.metrics import results
from gazerange.comparison.names import give_codes, session_code, without_names
from gazerange.comparison.plan import SPLITS, Plan, load_plan
from gazerange.comparison.results import Comparison, Protocol, Session
from gazerange.comparison.sessions import SessionInfo, merge_sessions
from gazerange.comparison.sweep import tune
from gazerange.errors import InputError
from gazerange.files import sha256_of, write_text
from gazerange.outputs import check_output, json_with
from gazerange.privacy.key import Key
from gazerange.privacy.scrubber import Scrubber
from gazerange.reports.html import is_report

log = logging.getLogger(__name__)

PROTOCOL_VERSION = "1"


def compare(study: str | Path, out: str | Path | None = None) -> Comparison:
    """Write comparison.html and comparison.json into `out`, by default STUDY-report beside the study file."""
    study = Path(study)
    plan = load_plan(study)
    folder = Path(out) if out else study.with_name(f"{study.stem}-report")
    check_output(folder / "comparison.json", json_with("question", "protocol", "non_claims"))
    check_output(folder / "comparison.html", is_report)
    # Beside the study, which holds the names already, and not in the folder that gets shared.
    key = Key(study.with_name(f"{study.stem}-key.csv"))
    candidates = load_candidates(plan, study)
    try:
        merged = merge_sessions(all_sessions(candidates, plan), plan)
    except InputError as error:
        raise InputError(f"{study}: {error}") from None
    give_codes(key, merged.values(), candidates)
    names = key.scrubber()
    candidates = without_names(candidates, names)
    result = _comparison(plan, candidates, _sessions(merged, candidates, key, names), names, sha256_of(study))

    key_path = key.save()
    write_text(folder / "comparison.json", result.model_dump_json(indent=2) + "\n")
    write_page(folder / "comparison.html", result)
    log.info("The report is %s, with its figures in comparison.json.", folder / "comparison.html")
    if key_path:
        log.info("%s says who is who. Keep it private.", key_path)
    return result


def _comparison(
    plan: Plan,
    candidates: Sequence[CandidateData],
    sessions: Mapping[str, Session],
    names: Scrubber,
    study_sha256: str,
) -> Comparison:
    tunings, frozen = [], {}
    for candidate in candidates:
        frozen[candidate.provenance.name] = candidate.trials
        if candidate.thresholds:
            tunings.append(tuning := tune(candidate, sessions, plan))
            frozen[tuning.candidate] = candidate.at_threshold(candidate.trials, tuning.frozen_at)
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
        candidates=[candidate.provenance for candidate in candidates],
        sessions=[scored[name] for name in sorted(scored, key=lambda name: (len(name), name))],
        development_only="evaluation" not in sides,
        metrics={
            split: {name: results(own, sessions, plan) for name, own in side.items() if own}
            for split, side in sides.items()
        },
        costs=[cost for candidate in candidates for cost in candidate.costs],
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
    result.limitations += caveats.limitations(result, candidates)
    return result


def _sessions(
    merged: Mapping[str, SessionInfo], candidates: Sequence[CandidateData], key: Key, names: Scrubber
) -> dict[str, Session]:
    taken = {one.provenance.name: {merged[trials.session] for trials in one.trials} for one in candidates}
    return {
        spelling: Session(
            session=session_code(key, info),
            participant=key.code("participant", info.participant),
            device=key.code("device", info.device) or None,
            split=info.split or "evaluation",
            gave_examples=info.gave_examples,
            conditions=names.scrubbed(info.conditions),
            candidates=[name for name, own in taken.items() if info in own],
        )
        for spelling, info in merged.items()
    }
