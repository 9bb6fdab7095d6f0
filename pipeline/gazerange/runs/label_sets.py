"""The labels of a run, and of several that are used together."""

from collections.abc import Sequence

from gazerange.errors import InputError
from gazerange.labels import DISTANCES, Labels
from gazerange.privacy.scrubber import Scrubber
from gazerange.runs.run import Run


def labels_of(run: Run) -> Labels:
    return tuple(run.manifest.scene.labels)


def refuse_mixed_labels(runs: Sequence[Run]) -> None:
    for run in runs:
        if labels_of(run) != labels_of(runs[0]):
            first, other = (f"{one.folder} ({', '.join(labels_of(one))})" for one in (runs[0], run))
            raise InputError(
                f"{first} and {other} have different labels. Runs that are used together need the same "
                "[labels], in the same order."
            )


def refuse_personal_labels(run: Run, people: Scrubber, remedy: str) -> None:
    """For what is shared. Labels head its tables and fill its answers, so they cannot be scrubbed."""
    for label in labels_of(run):
        if label not in DISTANCES and people.scrubbed(label).casefold() != label.casefold():
            raise InputError(f"{run.folder}: the label '{label}' would give away a person's name. {remedy}")
