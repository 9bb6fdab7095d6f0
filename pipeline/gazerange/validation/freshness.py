"""Whether a validation still describes its run. Neither a review nor a copy changes that."""

from gazerange.errors import InputError
from gazerange.runs.run import Run
from gazerange.validation.manual_labels import manual_files
from gazerange.validation.results import Validation
from gazerange.validation.run_labels import RunLabels


def is_current(validation: Validation, run: Run) -> bool:
    """A `--reference` table lies outside the run, so only the run's side of that is checked."""
    if {*validation.recordings, *validation.not_validated} != set(run.recordings):
        return False
    try:
        chosen = validation.chosen_annotators
        files = dict.fromkeys(validation.recordings) if chosen is None else manual_files(run, chosen)
        return validation.digests == {name: RunLabels.read(run, name, files[name]).digest() for name in files}
    except InputError:
        return False
