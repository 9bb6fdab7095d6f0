"""What a reader should know before using a run's figures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gazerange.display import counted, listed, percent
from gazerange.reports.names import Names
from gazerange.summaries.results import ALL, Notice
from gazerange.summaries.run_summary import RunSummary
from gazerange.validation.results import Validation

# Where a figure is pointed out. None of them changes a result.
MAX_UNASSIGNED_SHARE = 0.25
MIN_ACCURACY = 0.9
MIN_ALPHA = 0.67
MAX_NAMED = 5


def notice_lines(notices: Sequence[Notice], names: Names) -> Iterator[str]:
    """What holds of many recordings is said once."""
    alike = defaultdict(list)
    for notice in notices:
        alike[notice.what].append(notice)
    for group in alike.values():
        lines = list(dict.fromkeys(map(names.notice, group)))
        if len(lines) > MAX_NAMED:
            lines = [f"{lines[0]} There are {len(lines) - 1:,} more like this, which the command prints."]
        yield from lines


def findings(
    summary: RunSummary, validations: Sequence[Validation], warned: Sequence[str], names: Names
) -> Iterator[str]:
    """`warned` are the recordings that have warnings."""
    if not validations:
        yield "Accuracy is unknown. `gazerange annotate` and then `gazerange validate` measure it."
    for validation in validations:
        accuracy, alpha = validation.summary.majority.pooled.including_none.accuracy, validation.summary.alpha
        if accuracy is not None and accuracy < MIN_ACCURACY:
            yield f"Accuracy is only {percent(accuracy)}. Validation, below, shows which labels are confused."
        if alpha.mean is not None and alpha.mean < MIN_ALPHA:
            yield f"The coders often disagree (alpha {alpha.mean:.2f}). Do they read the labels alike?"
    times = {one.name: one.conditions[ALL].seconds for one in summary.recordings if ALL in one.conditions}
    if thin := [
        name for name, seconds in times.items() if seconds[-1] > MAX_UNASSIGNED_SHARE * seconds.sum()
    ]:
        yield f"Over {MAX_UNASSIGNED_SHARE:.0%} of the time is unassigned in {_some(thin, names)}."
    if warned:
        yield f"There are warnings under the timelines of {_some(warned, names)}."


def _some(recordings: Sequence[str], names: Names) -> str:
    if len(recordings) > MAX_NAMED:
        return counted(len(recordings), "recording")
    return listed(map(names.recording, recordings))
