"""The protocol's figures for any group of trials."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from gazerange.arrays import Floats, Ints
from gazerange.comparison.plan import Plan
from gazerange.comparison.results import (
    Block,
    FalseActivations,
    Metrics,
    Percentiles,
    Results,
    Session,
    Units,
)
from gazerange.comparison.trials import Trials
from gazerange.errors import InputError
from gazerange.validation.outcomes import Outcome
from gazerange.validation.rates import Rate

S_PER_HOUR = 3600
MAX_BLOCKS = 2000

Sessions = Mapping[str, Session]  # by the id that Trials carry


def results(group: Sequence[Trials], sessions: Sessions, plan: Plan) -> Results:
    def by(unit: str) -> dict[str, Metrics]:
        return {name: metrics(own, sessions, plan) for name, own in grouped(group, sessions, unit).items()}

    return Results(
        pooled=metrics(group, sessions, plan),
        participants=by("participant"),
        devices=by("device"),
        sessions=by("session"),
    )


def grouped(group: Iterable[Trials], sessions: Sessions, unit: str) -> dict[str, list[Trials]]:
    groups: dict[str, list[Trials]] = {}
    for trials in group:
        if name := getattr(sessions[trials.session], unit):
            groups.setdefault(name, []).append(trials)
    return dict(sorted(groups.items(), key=lambda item: (len(item[0]), item[0])))


def units(group: Sequence[Trials], sessions: Sessions) -> Units:
    return Units(
        **{f"{unit}s": len(grouped(group, sessions, unit)) for unit in ("participant", "device", "session")}
    )


def metrics(group: Sequence[Trials], sessions: Sessions, plan: Plan) -> Metrics:
    outcome, no_target, time_s, error_px, error_deg, reacquisition_s = (
        np.concatenate([getattr(trials, field) for trials in group])
        for field in ("outcome", "no_target", "time_s", "error_px", "error_deg", "reacquisition_s")
    )
    correct, wrong, abstained, invalid, _ = np.bincount(outcome, minlength=len(Outcome)).tolist()
    scored = correct + wrong + abstained
    count = sum(trials.false_activations for trials in group)
    exposure_s = round(sum(trials.exposure_s for trials in group), 3)
    per_hour = count / exposure_s * S_PER_HOUR if exposure_s >= plan.minimum_exposure_s else None
    return Metrics(
        units=units(group, sessions),
        correct=Rate.of(correct, scored),
        wrong=Rate.of(wrong, scored),
        abstained=Rate.of(abstained, scored),
        invalid_tracking=Rate.of(invalid, len(outcome)),
        correct_without_target=Rate.of((no_target & (outcome == Outcome.CORRECT)).sum(), scored),
        error_px=percentiles(error_px),
        error_deg=percentiles(error_deg),
        reacquisition_s=percentiles(reacquisition_s),
        never_reacquired=np.isnan(reacquisition_s).sum(),
        false_activations=FalseActivations(count=count, exposure_s=exposure_s, per_hour=per_hour),
        drift=_drift(time_s, outcome, error_px, error_deg, plan.block_s),
    )


def percentiles(values: Floats) -> Percentiles:
    known = values[~np.isnan(values)]
    if not len(known):
        return Percentiles(n=0, median=None, p95=None)
    # Ranks are worked out in whole numbers: 0.95 * n in floating point can land just above one.
    ranks = [-(-percent * len(known) // 100) - 1 for percent in (50, 95)]
    median, p95 = np.partition(known, ranks)[ranks].tolist()
    return Percentiles(n=len(known), median=median, p95=p95)


def _drift(time_s: Floats, outcome: Ints, error_px: Floats, error_deg: Floats, block_s: float) -> list[Block]:
    timed = ~np.isnan(time_s)
    if timed.any() and (span_s := time_s[timed].max()) > MAX_BLOCKS * block_s:
        raise InputError(
            f"a session lasts {span_s:,.0f} s, which is over {MAX_BLOCKS:,} blocks of {block_s:g} s. "
            "Check that time_s is in seconds, or raise block_s."
        )
    block = (time_s[timed] // block_s).astype(np.int64)
    scored, wrong, points, sum_px, angles, sum_deg = (
        np.bincount(block, weights=np.nan_to_num(values[timed]))
        for values in (
            outcome <= Outcome.ABSTAINED,
            outcome == Outcome.WRONG,
            ~np.isnan(error_px),
            error_px,
            ~np.isnan(error_deg),
            error_deg,
        )
    )
    return [
        Block(
            start_s=n * block_s,
            wrong=Rate.of(wrong[n], scored[n]),
            points=points[n],
            mean_error_px=sum_px[n] / points[n] if points[n] else None,
            mean_error_deg=sum_deg[n] / angles[n] if angles[n] else None,
        )
        for n in np.flatnonzero(scored + points)
    ]
