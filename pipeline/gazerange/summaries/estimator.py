"""Prediction-powered inference (Angelopoulos et al., Science 2023) for shares of time.

The automatic share is corrected by the labeller's errors in a random sample of fixations. The sample is
`annotate`'s: some or all of the participants, and so many fixations of each of their recordings.
docs/summarise.md gives the formulas.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtrit

from gazerange.arrays import Floats, Ints

# Errors of typical length that are added when the effective sample size is worked out, so that it is
# defined without any and does not hang on the lengths of a few. Chosen by simulation.
STEADYING_ERRORS = 3


class Design(NamedTuple):
    """By recording."""

    participant: Ints
    fixations: Ints  # that could have been drawn
    codes: Ints  # fixations drawn and coded, in any condition


class CodedFixations(NamedTuple):
    """By coded fixation with time in the condition."""

    recording: Ints  # its place in the design
    answer: Ints  # the column of `seconds` that people chose
    seconds: Floats  # fixations x labels: its time under each automatic label


class Correction(NamedTuple):
    """By label, as shares of the time in fixations."""

    change: Floats  # to add to the automatic share
    below: Floats  # the 95% interval's reach on each side
    above: Floats
    width_within: Floats  # the interval's width without the part due to uncoded participants


def correction(design: Design, codes: CodedFixations) -> Correction | None:
    """`design` holds the recordings that have the condition. None if one person stands for others."""
    drawn = design.codes[codes.recording] / design.fixations[codes.recording]
    # A code weighs as much as the time that it stands for.
    shares = codes.seconds / drawn[:, None]
    shares /= shares.sum()
    weights = shares.sum(axis=1, keepdims=True)
    is_answer = codes.answer[:, None] == np.arange(shares.shape[1])
    missed, wrongly_given = (weights - shares) * is_answer, shares * ~is_answer

    # Errors are few, so a normal interval would be too short, and have no width where none was seen. Each
    # kind gets Jeffreys' interval, and the two are joined as Newcombe does for a difference of proportions.
    missed_below, missed_above = _jeffreys_reach(missed, weights, design, codes.recording)
    given_below, given_above = _jeffreys_reach(wrongly_given, weights, design, codes.recording)
    below, above = np.hypot(missed_below, given_above), np.hypot(missed_above, given_below)

    change = (missed - wrongly_given).sum(axis=0)
    between = _reach_between(missed - wrongly_given - change * weights, design, codes.recording)
    if between is None:
        return None
    return Correction(change, np.hypot(below, between), np.hypot(above, between), below + above)


def _jeffreys_reach(
    errors: Floats, weights: Floats, design: Design, recording: Ints
) -> tuple[Floats, Floats]:
    """Below and above the share of time in error, with the sample's effective size in place of its size."""
    share = errors.sum(axis=0).clip(0, 1)
    undrawn = 1 - design.codes[recording] / design.fixations[recording]
    # The effective size is the binomial variance over the real one.
    binomial = share * (1 - share) + STEADYING_ERRORS * (weights**2).sum()
    real = _variance_within(errors - share * weights, design, recording)
    real += STEADYING_ERRORS * (weights**2).sum() * (undrawn @ weights**2)
    size = binomial / real.clip(min=1e-12)
    low, high = (betaincinv(size * share + 0.5, size * (1 - share) + 0.5, tail) for tail in (0.025, 0.975))
    is_sampled = undrawn.any()
    return (share - low).clip(min=0) * is_sampled, (high - share).clip(min=0) * is_sampled


def _variance_within(residuals: Floats, design: Design, recording: Ints) -> Floats:
    """Of their sum, with recordings as strata. Codes outside the condition count, with a residual of 0."""
    coded = design.codes > 0
    codes, fixations = design.codes[coded, None], design.fixations[coded, None]
    sums, squares = (_sums_by(recording, part, len(coded))[coded] for part in (residuals, residuals**2))
    scatter = np.where(codes > 1, (codes * squares - sums**2) / np.maximum(codes - 1, 1), squares)
    return ((1 - codes / fixations) * scatter).sum(axis=0).clip(min=0)


def _reach_between(residuals: Floats, design: Design, recording: Ints) -> Floats | None:
    """What uncoded recordings add: as far as the errors differ between participants beyond chance."""
    coded = design.codes > 0
    if coded.all():
        return np.zeros(residuals.shape[1])
    one_participant = len(np.unique(design.participant)) == 1
    cluster = np.arange(len(coded)) if one_participant else design.participant
    clusters = np.unique(cluster[coded])
    if len(clusters) < 2:
        return None
    totals = _sums_by(cluster[recording], residuals, cluster.max() + 1)[clusters]
    excess = len(clusters) * totals.var(axis=0, ddof=1) - _variance_within(residuals, design, recording)
    return stdtrit(len(clusters) - 1, 0.975) * np.sqrt((1 - coded.mean()) * excess.clip(min=0))


def _sums_by(group: Ints, rows: Floats, groups: int) -> Floats:
    return np.column_stack([np.bincount(group, column, groups) for column in rows.T])


def codes_for_width(design: Design, width: float, wanted_width: float) -> float:
    """About how many codes in all narrow an interval so: its square goes as 1 / codes - 1 / fixations."""
    codes, fixations = design.codes.sum(), design.fixations.sum()
    per_code = width**2 / max(1 / codes - 1 / design.fixations[design.codes > 0].sum(), 1e-12)
    return per_code / (wanted_width**2 + per_code / fixations)
