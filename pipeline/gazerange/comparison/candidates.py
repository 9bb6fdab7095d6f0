"""A candidate with its data, whether that is runs or tables of trials."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazerange.comparison.costs import run_costs, table_costs
from gazerange.comparison.plan import CandidatePlan, Plan
from gazerange.comparison.provenance import run_provenance, table_provenance
from gazerange.comparison.relabelling import at_box_threshold, keeps_weaker_detections
from gazerange.comparison.results import Candidate, Cost
from gazerange.comparison.run_recordings import GroundTruth, RunRecording, ground_truths, recordings_in
from gazerange.comparison.run_trials import run_trials
from gazerange.comparison.sessions import SessionInfo
from gazerange.comparison.trial_tables import read_trial_table, table_sessions, table_trials, validation_rows
from gazerange.comparison.trials import Trials
from gazerange.errors import InputError, suggestion
from gazerange.recordings.names import comparable
from gazerange.runs.run import Run


@dataclass(frozen=True)
class CandidateData:
    provenance: Candidate
    sessions: list[SessionInfo]
    trials: list[Trials]
    costs: list[Cost]
    thresholds: list[float]
    setting: str  # what a threshold applies to
    at_threshold: Callable[[list[Trials], float], list[Trials]]
    unscored_recordings: int = 0
    taught_frames: int = 0  # with a manual label, and left out
    runs: Sequence[Run] = ()


def load_candidates(plan: Plan, study: Path) -> list[CandidateData]:
    runs = {
        one.name: [Run.open(study.parent / path) for path in one.runs] for one in plan.candidates if one.runs
    }
    labelled = {name: recordings_in(own) for name, own in runs.items()}
    truths = ground_truths([one for own in labelled.values() for one in own.values()], plan, study)
    for name, own in labelled.items():
        others = {key for other, theirs in labelled.items() if other != name for key in theirs}
        if others and others.isdisjoint(own):
            raise InputError(
                f"{study}: '{name}' was run on none of the recordings that the others were. "
                "A recording must have the same video, folder name and participant in each run."
            )
    return [
        _from_runs(one, runs[one.name], labelled[one.name], truths)
        if one.runs
        else _from_tables(one, plan, study)
        for one in plan.candidates
    ]


def all_sessions(candidates: list[CandidateData], plan: Plan) -> list[SessionInfo]:
    """What the candidates' data say of each session, and then what the study file says."""
    infos = [info for candidate in candidates for info in candidate.sessions]
    known = {comparable(info.session): info for info in infos}
    for session in plan.sessions:
        if session.recording:
            continue
        if not (own := known.get(comparable(session.id))):
            ids = [info.session for info in known.values()]
            raise InputError(f"no candidate has the session '{session.id}'. {suggestion(session.id, ids)}")
        participant = session.participant or own.participant
        infos.append(SessionInfo(session.id, participant, session.device, session.split, session.conditions))
    return infos


def _cut(trials: list[Trials], threshold: float) -> list[Trials]:
    return [one.cut(threshold) for one in trials]


def _check_scores(candidate: CandidatePlan, trials: list[Trials]) -> None:
    if candidate.thresholds and all(np.isnan(one.score).all() for one in trials):
        raise InputError(f"'{candidate.name}' has no `score` values for its thresholds to apply to.")


def _from_tables(candidate: CandidatePlan, plan: Plan, study: Path) -> CandidateData:
    table = read_trial_table(candidate, study)
    trials = table_trials(table, plan, study)
    _check_scores(candidate, trials)
    return CandidateData(
        provenance=table_provenance(candidate),
        sessions=list(table_sessions(table, plan)),
        trials=trials,
        costs=list(table_costs(candidate.name, validation_rows(table))),
        thresholds=candidate.thresholds,
        setting="lowest score",
        at_threshold=_cut,
    )


def _from_runs(
    candidate: CandidatePlan,
    runs: list[Run],
    labelled: Mapping[str, RunRecording],
    truths: Mapping[str, GroundTruth],
) -> CandidateData:
    trials = [run_trials(one, truths[key]) for key, one in labelled.items() if truths[key].manual is not None]
    if not trials:
        raise InputError(
            f"'{candidate.name}': none of its recordings has manual labels. Annotate one of the runs, "
            "or give each recording a `reference` in [[sessions]]."
        )

    def relabelled(some: list[Trials], threshold: float) -> list[Trials]:
        again = (at_box_threshold(labelled[one.recording], threshold) for one in some)
        return [run_trials(one, truths[one.key]) for one in again]

    from_store = all(map(keeps_weaker_detections, runs))
    if not from_store:
        _check_scores(candidate, trials)
    return CandidateData(
        provenance=run_provenance(candidate, runs),
        sessions=[truths[key].session for key in labelled],
        trials=trials,
        costs=list(run_costs(candidate.name, runs)),
        thresholds=candidate.thresholds,
        setting="box_threshold" if from_store else "lowest score",
        at_threshold=relabelled if from_store else _cut,
        unscored_recordings=len(labelled) - len(trials),
        taught_frames=sum(truths[key].taught_frames for key in labelled),
        runs=runs,
    )
