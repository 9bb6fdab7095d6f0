"""Choosing a threshold on the development side, then freezing it."""

from gazerange.comparison.candidates import CandidateData
from gazerange.comparison.metrics import Sessions, metrics
from gazerange.comparison.plan import Plan
from gazerange.comparison.results import SweepStep, Tuning
from gazerange.errors import InputError


def tune(candidate: CandidateData, sessions: Sessions, plan: Plan) -> Tuning:
    """The threshold with the most correct minus wrong trials; the lowest of equals."""
    name = candidate.provenance.name
    development = [trials for trials in candidate.trials if sessions[trials.session].split == "development"]
    if not development:
        raise InputError(f"'{name}': thresholds are swept on development data only, and it has none.")
    steps = []
    for threshold in sorted(set(candidate.thresholds)):
        at = metrics(candidate.at_threshold(development, threshold), sessions, plan)
        steps.append(
            SweepStep(threshold=threshold, correct=at.correct, wrong=at.wrong, abstained=at.abstained)
        )
    best = max(steps, key=lambda step: step.correct.numerator - step.wrong.numerator)
    return Tuning(candidate=name, setting=candidate.setting, frozen_at=best.threshold, development=steps)
