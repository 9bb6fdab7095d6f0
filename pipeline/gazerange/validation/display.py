"""A validation as titled tables, for the terminal or a page."""

import re
from collections.abc import Iterator

from gazerange.display import TextTable, decimal, with_sd
from gazerange.validation.bootstrap import Interval, Spread
from gazerange.validation.rates import Rate
from gazerange.validation.results import Score, ScoreSpread, Validation


def validation_tables(result: Validation) -> Iterator[TextTable]:
    groups, summary = result.participants, result.summary
    if len(summary.annotators) > 1:
        rows = [
            [
                name,
                f"{group.units:,} {group.unit_name}",
                with_interval(group.alpha, group.alpha_interval),
                str(group.raw_agreement),
                str(group.ties.units),
            ]
            for name, group in groups.items()
        ]
        across = _across(None, summary.alpha, summary.raw_agreement, None)
        headers = ["Participant", "Labelled", "Alpha", "Pairs agreeing", "Ties"]
        yield TextTable(headers, rows + across * (len(groups) > 1), "Agreement among annotators")
    against = "the majority" if len(summary.annotators) > 1 else "the reference"
    *others, last = summary.majority.pooled.labels
    named = f"{', '.join(others)} and {last}" if others else last
    yield _score_table(
        f"Against {against}, on {named} frames (the paper's score)",
        {name: group.majority for name, group in groups.items()},
        summary.majority.accuracy,
        summary.majority.macro_f1,
    )
    if summary.majority.pooled.including_none.frames > summary.majority.pooled.frames:
        yield _score_table(
            f"Against {against}, including none frames",
            {name: group.majority.including_none for name, group in groups.items()},
            summary.majority.accuracy_including_none,
            summary.majority.macro_f1_including_none,
        )
    if len(summary.annotators) > 1:
        yield TextTable(
            ["Annotator", "Correct, pooled", "Accuracy", "Macro F1", "Including none"],
            [_annotator_row(name, scores) for name, scores in summary.annotators.items()],
            "Against each annotator: mean (SD) across participants",
        )
    confusion = summary.majority.pooled.confusion
    yield TextTable(
        ["Manual", *confusion["none"]],
        [[manual, *(f"{count:,}" for count in row.values())] for manual, row in confusion.items()],
        "Frames by manual label (rows) and automatic label (columns)",
    )
    if summary.vergence and summary.vergence.pooled.accuracy_when_assigned.denominator:
        yield _score_table(
            f"Vergence alone against {against}, on {named} frames",
            {name: group.vergence for name, group in groups.items() if group.vergence},
            summary.vergence.accuracy,
            summary.vergence.macro_f1,
        )


def validation_notes(result: Validation) -> Iterator[str]:
    whose: dict[str, list[str]] = {}
    for name, group in result.participants.items():
        if group.alpha_undefined:
            whose.setdefault(group.alpha_undefined, []).append(name)
    for reason, names in whose.items():
        yield f"Alpha is undefined for {', '.join(names)}: {reason}."
    if result.not_validated:
        yield f"Without manual labels, and left out: {', '.join(result.not_validated)}."
    yield "Brackets are 95% intervals from resampling five or more fixations or participants."


def with_interval(value: float | None, interval: Interval | None) -> str:
    return decimal(value) + _brackets(interval)


def _brackets(interval: Interval | None) -> str:
    """Short and unbroken, so that the tables fit a terminal of 80 columns."""
    return (
        " [" + ",".join(re.sub(r"^(-?)0", r"\1", f"{end:.3f}") for end in interval) + "]" if interval else ""
    )


def _mean(spread: Spread) -> str:
    return with_sd(spread.mean, spread.sd) + _brackets(spread.interval)


def _across(*columns: Spread | None) -> list[list[str]]:
    return [
        ["Mean", *(with_interval(column.mean, column.interval) if column else "" for column in columns)],
        ["SD", *(decimal(column.sd) if column else "" for column in columns)],
    ]


def _score_table(title: str, scores: dict[str, Score], accuracy: Spread, macro_f1: Spread) -> TextTable:
    rows = [
        [
            name,
            *(f"{count:,}" for count in (score.frames, score.correct, score.wrong, score.abstained)),
            with_interval(score.accuracy, score.accuracy_interval),
            with_interval(score.macro_f1, score.macro_f1_interval),
        ]
        for name, score in scores.items()
    ]
    across = _across(None, None, None, None, accuracy, macro_f1)
    headers = ["Participant", "Frames", "Correct", "Wrong", "Abstained", "Accuracy", "Macro F1"]
    return TextTable(headers, rows + across * (len(rows) > 1), title)


def _annotator_row(name: str, scores: ScoreSpread) -> list[str]:
    pooled = Rate.of(scores.pooled.correct, scores.pooled.frames)
    return [
        name,
        str(pooled),
        *map(_mean, (scores.accuracy, scores.macro_f1, scores.accuracy_including_none)),
    ]
