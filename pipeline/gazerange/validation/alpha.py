"""Krippendorff's alpha and raw agreement."""

from typing import Literal, get_args

import krippendorff
import numpy as np
from pydantic import BaseModel

from gazerange.arrays import Floats, Ints
from gazerange.validation.rates import Rate

Level = Literal["nominal", "ordinal", "interval"]
LEVELS: tuple[Level, ...] = get_args(Level)

# The package builds several units x values x values arrays, which continuous ratings would make enormous.
MAX_PACKAGE_CELLS = 5_000_000


class Reliability(BaseModel):
    alpha: float | None
    alpha_undefined: str | None  # why `alpha` is None
    units: int  # with at least one rating
    shared_units: int  # with two or more: only these enter alpha
    raw_agreement: Rate  # pairs of ratings of one unit that are equal


def reliability(units: Ints, values: Floats | Ints, raters: int, level: Level = "nominal") -> Reliability:
    """Agreement among ratings, each a unit's number and a value. Missing ratings are simply absent."""
    ratings_of_unit = np.bincount(units)
    shared = ratings_of_unit[units] > 1
    _, unit, sizes = np.unique(units[shared], return_inverse=True, return_counts=True)
    domain, value = np.unique(values[shared], return_inverse=True)
    cells, cell_sizes = np.unique(unit * len(domain) + value, return_counts=True)
    alpha: float | Floats | None
    if undefined := _why_undefined(raters, len(sizes), len(domain)):
        alpha = None
    elif len(sizes) * len(domain) ** 2 <= MAX_PACKAGE_CELLS:
        counts = np.zeros((len(sizes), len(domain)), dtype=np.int64)
        counts.flat[cells] = cell_sizes
        alpha = krippendorff.alpha(value_counts=counts, value_domain=domain, level_of_measurement=level)
    elif level == "nominal":
        squares = np.bincount(cells // len(domain), weights=cell_sizes**2)
        alpha = nominal_alpha(nominal_disagreement(sizes, squares).sum(), np.bincount(value))
    else:
        # Krippendorff's ordinal distance is the interval distance between mid-ranks.
        totals = np.bincount(value)
        positions = np.cumsum(totals) - totals / 2 if level == "ordinal" else domain
        alpha = _interval_alpha(unit, sizes, positions[value].astype(np.float64))
    return Reliability(
        alpha=None if alpha is None else float(alpha),
        alpha_undefined=undefined,
        units=int(np.count_nonzero(ratings_of_unit)),
        shared_units=len(sizes),
        raw_agreement=Rate.of(_pairs(cell_sizes), _pairs(sizes)),
    )


def nominal_disagreement(ratings: Ints, sum_of_squared_counts: Floats | Ints) -> Floats:
    """What each unit adds to the observed disagreement, given how often each value was chosen in it."""
    return (ratings**2 - sum_of_squared_counts) / np.maximum(ratings - 1, 1)


def nominal_alpha(disagreement: Floats, value_totals: Floats | Ints) -> Floats:
    """Alpha from sums over shared units, for any number of resamples at once; NaN where undefined."""
    ratings = value_totals.sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return 1 - (ratings - 1) * disagreement / (ratings**2 - (value_totals**2).sum(axis=-1))


def _interval_alpha(unit: Ints, sizes: Ints, values: Floats) -> float:
    means = np.bincount(unit, weights=values) / sizes
    within = np.bincount(unit, weights=(values - means[unit]) ** 2)
    return float(1 - (within * sizes / (sizes - 1)).sum() / len(values) / values.var(ddof=1))


def _pairs(sizes: Ints) -> int:
    return int((sizes * (sizes - 1) // 2).sum())


def _why_undefined(raters: int, shared_units: int, categories: int) -> str | None:
    if raters < 2:
        return "it needs at least two raters"
    if shared_units == 0:
        return "no unit was rated by two people"
    if shared_units == 1:
        return "only one unit was rated by two people"
    if categories == 1:
        return "only one category was used, so chance alone would give full agreement"
    return None
