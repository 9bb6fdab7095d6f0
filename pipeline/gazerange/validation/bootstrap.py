"""Seeded 95% intervals. The units resampled are fixations or participants: frames are not independent."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from pydantic import BaseModel
from scipy.special import ndtr, stdtrit

from gazerange.arrays import Floats

RESAMPLES = 1000
MANY_UNITS = 200
BLOCK_UNITS = 512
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
    if units < MANY_UNITS:
        return _exact_weights(units) @ by_unit
    totals = np.zeros((RESAMPLES, by_unit.shape[1]))
    for block, first in enumerate(range(0, units, BLOCK_UNITS)):
        rows = by_unit[first : first + BLOCK_UNITS]
        totals += _poisson_weights(block)[:, : len(rows)] @ rows
    return totals


@lru_cache(maxsize=16)
def _exact_weights(units: int) -> Floats:
    """How often each unit is drawn, in each resample."""
    if not units:
        return np.zeros((RESAMPLES, 0))
    return np.random.default_rng(0).multinomial(units, [1 / units] * units, RESAMPLES).astype(np.float64)


@lru_cache(maxsize=32)
def _poisson_weights(block: int) -> Floats:
    """Among many units, each is drawn a Poisson(1) number of times. One draw then serves every recording."""
    return np.random.default_rng(block).poisson(1, (RESAMPLES, BLOCK_UNITS)).astype(np.float32)


def interval(estimates: Floats, units: int) -> Interval | None:
    """Hesterberg's expanded percentile interval: the plain one is too narrow with few units."""
    estimates = estimates[~np.isnan(estimates)]
    if units < MIN_UNITS or not len(estimates):
        return None
    tail = ndtr(np.sqrt(units / (units - 1)) * stdtrit(units - 1, 0.025))
    ranks = np.arange(len(estimates))
    low, high = np.interp(np.array([tail, 1 - tail]) * ranks[-1], ranks, np.sort(estimates)).tolist()
    return low, high


def spread(by_participant: Iterable[float | None]) -> Spread:
    values = np.array([value for value in by_participant if value is not None], dtype=np.float64)
    count = len(values)
    if not count:
        return Spread(participants=0, mean=None, sd=None, interval=None)
    sums, drawn = resampled_totals(np.column_stack([values, np.ones(count)])).T
    return Spread(
        participants=count,
        mean=values.mean(),
        sd=values.std(ddof=1) if count > 1 else None,
        interval=interval(sums / drawn, count),
    )
