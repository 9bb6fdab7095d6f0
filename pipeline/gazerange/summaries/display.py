"""Shares as short tables and sentences, for the terminal or a page."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from gazerange.display import TextTable, counted, decimal, percent
from gazerange.summaries.results import BlindSample, Estimate

UNCORRECTED = (
    "These shares are uncorrected: they take every label as right. To correct them and get intervals, code "
    "a blind sample with `gazerange annotate RUN --annotator NAME --fixations 50`."
)


def share_table(estimates: Sequence[Estimate], shown_as: Callable[[str], str] = str) -> TextTable:
    """A row for each condition."""
    rows = [
        [shown_as(name), *_sizes(own[0]), *(percent(one.uncorrected_share) for one in own)]
        for name, own in _by_condition(estimates)
    ]
    headers = ["Condition", "Participants", "Trials", "Seconds", *_labels(estimates)]
    return TextTable(headers, rows, "Share of time, as labelled")


def corrected_table(estimates: Sequence[Estimate], shown_as: Callable[[str], str] = str) -> TextTable:
    rows = [
        [shown_as(name), f"{own[0].codes:,}", *map(with_interval, own)]
        for name, own in _by_condition(estimates)
        if own[0].corrected
    ]
    headers = ["Condition", "Codes", *_labels(estimates)]
    return TextTable(headers, rows, "Share of time, corrected by the blind sample, with 95% intervals")


def with_interval(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return percent(estimate.share)
    return f"{percent(estimate.share)} [{100 * estimate.low:.1f},{100 * estimate.high:.1f}]"


def sample_advice(sample: BlindSample | None, width: float) -> str:
    if sample is None:
        return UNCORRECTED
    size = (
        f"The sample has {counted(sample.codes, 'code')} from {counted(sample.participants, 'participant')}."
    )
    wanted = f"at most {100 * width:g} points wide"
    if not sample.more_codes:
        return f"{size} Every interval is {wanted}."
    options = f"--fixations {sample.fixations_each}" + (f" --seed {sample.seed}" if sample.seed else "")
    return (
        f"{size} About {sample.more_codes:,} more would make every interval {wanted}: "
        f"`gazerange annotate RUN --annotator NAME {options}`."
    )


def _by_condition(estimates: Sequence[Estimate]) -> Iterable[tuple[str, list[Estimate]]]:
    return ((name, list(own)) for name, own in groupby(estimates, lambda estimate: estimate.condition))


def _labels(estimates: Sequence[Estimate]) -> list[str]:
    return list(dict.fromkeys(estimate.label for estimate in estimates))


def _sizes(estimate: Estimate) -> list[str]:
    return [f"{estimate.participants:,}", f"{estimate.trials:,}", decimal(estimate.of_seconds, 1)]
