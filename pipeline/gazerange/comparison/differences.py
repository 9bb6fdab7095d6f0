"""Paired differences between candidates, with the participant as the unit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

from gazerange.comparison.metrics import Sessions, grouped, metrics, units
from gazerange.comparison.plan import Plan, Split
from gazerange.comparison.results import Difference, Metrics
from gazerange.comparison.trials import Trials
from gazerange.validation.bootstrap import Spread, spread

INCONCLUSIVE = "inconclusive"
NOT_RANKED = "not ranked: development data"
NO_DIFFERENCE = "no clear difference"

FIGURES: dict[str, Callable[[Metrics], float | None]] = {
    "correct": lambda figures: figures.correct.rate,
    "wrong": lambda figures: figures.wrong.rate,
    "abstained": lambda figures: figures.abstained.rate,
    "invalid_tracking": lambda figures: figures.invalid_tracking.rate,
    "median_error_deg": lambda figures: figures.error_deg.median,
    "median_error_px": lambda figures: figures.error_px.median,
}


def differences(
    trials: Mapping[str, Sequence[Trials]], split: Split, sessions: Sessions, plan: Plan
) -> Iterator[Difference]:
    for first, second in combinations(trials, 2):
        ours, theirs = (
            grouped(_shared(trials[one], trials[other], sessions), sessions, "participant")
            for one, other in ((first, second), (second, first))
        )
        pairs = {name: [metrics(side[name], sessions, plan) for side in (ours, theirs)] for name in ours}
        for metric, figure in FIGURES.items():
            gaps = {
                name: a - b
                for name, (our, their) in pairs.items()
                if (a := figure(our)) is not None and (b := figure(their)) is not None
            }
            # Two runs on one recording's gaze lose the same frames.
            if (
                metric == "invalid_tracking"
                and not any(gaps.values())
                and any(one.recording for one in trials[first])
            ):
                continue
            # A pair with nothing in common still gets one row, so that the report says so.
            if gaps or (not pairs and metric == "correct"):
                across = spread(gaps.values())
                yield Difference(
                    first=first,
                    second=second,
                    split=split,
                    metric=metric,
                    units=units([one for name in gaps for one in ours[name] + theirs[name]], sessions),
                    mean=across.mean,
                    interval=across.interval if len(gaps) >= plan.minimum_participants else None,
                    verdict=_verdict(across, split, plan),
                )


def _shared(ours: Sequence[Trials], theirs: Sequence[Trials], sessions: Sessions) -> list[Trials]:
    """Runs pair on the very same recordings. Live back ends take turns, so tables pair on the person."""
    keys = {(sessions[trials.session].participant, trials.recording) for trials in theirs}
    return [trials for trials in ours if (sessions[trials.session].participant, trials.recording) in keys]


def _verdict(across: Spread, split: Split, plan: Plan) -> str:
    if across.interval is None or across.participants < plan.minimum_participants:
        return INCONCLUSIVE
    if split == "development":
        return NOT_RANKED
    low, high = across.interval
    return "higher" if low > 0 else "lower" if high < 0 else NO_DIFFERENCE
