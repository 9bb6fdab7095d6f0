"""A validation in a few sentences, for the top of the report and for its methods."""

from collections.abc import Iterator

from gazerange.display import counted, decimal, percent
from gazerange.validation.results import Validation
from gazerange.validation.scores import clopper_pearson


def accuracy_sentences(validation: Validation) -> Iterator[str]:
    summary = validation.summary
    pooled = summary.majority.pooled
    if pooled.including_none.frames:
        yield (
            f"The automatic labels agreed with {_reference(validation)} on "
            f"{percent(pooled.including_none.accuracy)} of "
            f"{counted(pooled.including_none.frames, 'frame')} from "
            f"{counted(len(validation.participants), 'participant')} ({_interval(validation)})."
        )
        if pooled.frames and pooled.frames < pooled.including_none.frames:
            yield f"Without the frames coded as none, accuracy was {percent(pooled.accuracy)}."
    if summary.alpha.mean is not None:
        across = " on average over participants" * (summary.alpha.participants > 1)
        yield f"Krippendorff's alpha among the coders was {decimal(summary.alpha.mean, 2)}{across}."
    if summary.distance and summary.distance.estimated.numerator:
        distance = summary.distance
        yield (
            f"Against measured distances on {counted(distance.estimated.numerator, 'frame')}, the median "
            f"error was {percent(distance.median_relative_error)} "
            f"({decimal(distance.median_error_dioptres, 2)} D)."
        )
    if summary.skipped_frames.taught:
        yield "Fixations that the labeller had been taught were not scored."


def coding_sentence(validation: Validation) -> str:
    """Empty for a reference table, of whose making nothing is known."""
    if validation.chosen_annotators is None:
        return ""
    fixations = sum(group.units for group in validation.participants.values())
    coders = counted(len(validation.summary.annotators), "coder")
    return (
        f"For validation, {coders} labelled {counted(fixations, 'fixation')}, blind to the automatic labels."
    )


def _reference(validation: Validation) -> str:
    if (coders := len(validation.summary.annotators)) > 1:
        return f"the majority of {coders} coders"
    return "reference labels" if validation.chosen_annotators is None else "the coder"


def _interval(validation: Validation) -> str:
    """The validation's own, which needs five participants or just one, and some errors to resample."""
    groups = list(validation.participants.values())
    score = (groups[0].majority if len(groups) == 1 else validation.summary.majority.pooled).including_none
    low, high = score.accuracy_interval or (0, 0)
    if low < high:
        return f"95% interval {percent(low)} to {percent(high)}"
    # Frames are not independent, so the count is of what people judged: fixations, as a rule.
    units = max(sum(group.resampled_units for group in groups), 1)
    low, high = clopper_pearson(score.correct / score.frames, units)
    return f"95% binomial interval {percent(low)} to {percent(high)}"
