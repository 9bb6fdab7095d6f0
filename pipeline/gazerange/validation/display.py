"""A validation as titled tables, for the terminal or a page."""

import re
from collections.abc import Iterator

from gazerange.display import TextTable, counted, decimal, percent, with_sd
from gazerange.validation.bootstrap import Interval, Spread
from gazerange.validation.rates import Rate
from gazerange.validation.results import DistanceScore, Score, ScoreSpread, Summary, Validation


def validation_tables(result: Validation) -> Iterator[TextTable]:
    if any(group.units for group in result.participants.values()):
        yield from _label_tables(result)
    if distance := result.summary.distance:
        yield from _distance_tables(result, distance)


def _label_tables(result: Validation) -> Iterator[TextTable]:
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
    if sides := _sides(result):
        yield TextTable(
            ["Recordings", "Participants", "Correct, pooled", "Including none"],
            [_side_row(name, side.majority) for name, side in sides.items()],
            "Recordings that codes or examples came from, and the others",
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


def _distance_tables(result: Validation, pooled: DistanceScore) -> Iterator[TextTable]:
    if pooled.estimated.numerator:
        groups = [(name, group.distance) for name, group in result.participants.items()]
        groups += [("All", pooled)] * (len(groups) > 1)
        groups += [(name, side.distance) for name, side in _sides(result).items()]
        rows = [
            [
                name,
                str(score.estimated),
                percent(score.median_relative_error),
                percent(score.within_25_percent.rate),
                decimal(score.median_error_dioptres, 2),
            ]
            for name, score in groups
            if score
        ]
        headers = ["Participant", "Frames with metres", "Median error", "Within 25%", "Median error (D)"]
        yield TextTable(headers, rows, "Metres against the measured distance")
    rows = [
        [label, f"{own.frames:,}", *(decimal(m, 2) for m in (own.mean_m, own.median_m, own.p5_m, own.p95_m))]
        for label, own in pooled.by_label.items()
    ]
    headers = ["Label", "Frames", "Mean", "Median", "5th percentile", "95th percentile"]
    yield TextTable(headers, rows, "Measured distance (m) within each automatic label")


def validation_notes(result: Validation) -> Iterator[str]:
    skipped = result.summary.skipped_frames
    if result.taught:
        yield (
            f"Skipped {counted(skipped.taught, 'frame')} in fixations that hold the run's codes or examples: "
            "what was taught never counts."
        )
    if result.taught and not result.untaught:
        yield "Codes or examples came from every recording scored here, so new recordings may score lower."
    if skipped.outside_task:
        yield f"Skipped {counted(skipped.outside_task, 'frame')} outside the task."
    if skipped.unlabelled:
        yield f"No label is scored on {counted(skipped.unlabelled, 'frame')} marked skip or not labelled."
    tracked = [one.with_valid_tracking for one in result.participants.values() if one.with_valid_tracking]
    correct, frames = sum(score.correct for score in tracked), sum(score.frames for score in tracked)
    if tracked and (lost := result.summary.majority.pooled.including_none.frames - frames):
        yield (
            f"Blinks and lost tracking leave {counted(lost, 'frame')} unassigned. "
            f"Without those, and including none, {Rate.of(correct, frames)} are correct."
        )
    if result.summary.distance and not result.summary.distance.estimated.numerator:
        yield "The run has no metres on the measured frames, so there is no error in metres."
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


def _sides(result: Validation) -> dict[str, Summary]:
    if not (result.taught and result.untaught):
        return {}
    return {"Not taught on": result.untaught, "Taught on": result.taught}


def _side_row(name: str, scores: ScoreSpread) -> list[str]:
    rates = (Rate.of(one.correct, one.frames) for one in (scores.pooled, scores.pooled.including_none))
    return [name, str(scores.accuracy_including_none.participants), *map(str, rates)]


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
