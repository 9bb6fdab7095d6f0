"""Seeded 95% intervals. The units resampled are fixations or participants: frames are not independent."""

from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel
from scipy.special import ndtr, stdtrit

from gazerange.arrays import Floats

RESAMPLES = 1000
RESAMPLES_AT_ONCE = 50  # bounds memory on long recordings
MIN_UNITS = 5  # with fewer, resampling says nothing about the spread

Interval = tuple[float, float]


class Spread(BaseModel):
    """One figure across participants. Those for whom it is undefined are left out."""

    participants: int
    mean: float | None
    sd: float | None  # the sample's: n - 1
    interval: Interval | None  # of the mean


def resampled_totals(by_unit: Floats) -> Floats:
    """The column totals of a units x figures table, in each of RESAMPLES draws of its rows."""
    units = len(by_unit)
    if not units:
        return np.zeros((RESAMPLES, by_unit.shape[1]))
    generator = np.random.default_rng(0)
    offsets = np.arange(RESAMPLES_AT_ONCE)[:, None] * units
    totals = []
    for _ in range(RESAMPLES // RESAMPLES_AT_ONCE):
        drawn = generator.integers(units, size=(RESAMPLES_AT_ONCE, units)) + offsets
        times_drawn = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        totals.append(times_drawn.astype(by_unit.dtype) @ by_unit)
    return np.concatenate(totals).astype(np.float64)


def interval(estimates: Floats, units: int) -> Interval | None:
    """Hesterberg's expanded percentile interval: the plain one is too narrow with few units."""
    estimates = estimates[~np.isnan(estimates)]
    if units < MIN_UNITS or not len(estimates):
        return None
    tail = ndtr(np.sqrt(units / (units - 1)) * stdtrit(units - 1, 0.025))
    low, high = np.quantile(estimates, [tail, 1 - tail]).tolist()
    return low, high


def spread(by_participant: Iterable[float | None]) -> Spread:
    values = np.array([value for value in by_participant if value is not None], dtype=np.float64)
    count = len(values)
    if not count:
        return Spread(participants=0, mean=None, sd=None, interval=None)
    return Spread(
        participants=count,
        mean=values.mean(),
        sd=values.std(ddof=1) if count > 1 else None,
        interval=interval(resampled_totals(values[:, None])[:, 0] / count, count),
    )
