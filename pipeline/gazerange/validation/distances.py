"""A run's metres and labels against measured distances."""

import numpy as np

from gazerange.arrays import Floats, Ints
from gazerange.labels import Labels
from gazerange.validation.rates import Rate
from gazerange.validation.results import DistanceScore, MeasuredDistances

CLOSE_RELATIVE_ERROR = 0.25


def distance_score(measured_m: Floats, estimated_m: Floats, auto: Ints, labels: Labels) -> DistanceScore:
    """From frames that all have a measured distance. An estimate is NaN where the run has none."""
    estimated = estimated_m > 0
    truth_m, estimate_m = measured_m[estimated], estimated_m[estimated]
    # Rounded, or 1.0 against 0.8 could fall on either side of 25%.
    relative_error = (abs(estimate_m - truth_m) / truth_m).round(12)
    error_dioptres = abs(1 / estimate_m - 1 / truth_m)
    has_any = estimated.any()
    return DistanceScore(
        estimated=Rate.of(estimated.sum(), len(measured_m)),
        median_relative_error=np.median(relative_error) if has_any else None,
        within_25_percent=Rate.of((relative_error <= CLOSE_RELATIVE_ERROR).sum(), estimated.sum()),
        median_error_dioptres=np.median(error_dioptres) if has_any else None,
        mean_error_dioptres=error_dioptres.mean() if has_any else None,
        by_label={
            label: _described(measured_m[auto == code])
            for code, label in enumerate((*labels, "unassigned"))
            if (auto == code).any()
        },
    )


def _described(measured_m: Floats) -> MeasuredDistances:
    p5, median, p95 = np.percentile(measured_m, [5, 50, 95])
    return MeasuredDistances(
        frames=len(measured_m), mean_m=measured_m.mean(), median_m=median, p5_m=p5, p95_m=p95
    )
