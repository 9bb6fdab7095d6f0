"""What `validate` and `analyse` left in a run, if it still describes the run's labels."""

from pathlib import Path

from pydantic import ValidationError

from gazerange.analysis.freshness import labels_digest
from gazerange.analysis.results import FOLDER_NAME, RESULT_NAME, Analysis
from gazerange.errors import InputError
from gazerange.runs.layout import MANIFEST_NAME
from gazerange.runs.run import Run
from gazerange.validation.manual_labels import manual_files
from gazerange.validation.results import Validation
from gazerange.validation.run_labels import RunLabels
from gazerange.validation.saving import read_validation, validation_files


class OutOfDate(Exception):
    """A saved result must not be shown."""


def saved_validations(run: Run) -> list[Validation]:
    """Those that are current, the latest first. OutOfDate if the run has some, and none is.

    One against the run's annotators has `chosen_annotators`, and one against a reference has None there.
    """
    saved = [read_validation(path) for path in validation_files(run)]
    current = [one for one in saved if one and _validation_is_current(one, run)]
    if saved and not current:
        raise OutOfDate
    return current


def saved_analysis(run: Run) -> Analysis | None:
    if not (path := run.folder / FOLDER_NAME / RESULT_NAME).is_file():
        return None
    try:
        analysis = Analysis.model_validate_json(path.read_bytes())
    except ValidationError:
        raise OutOfDate from None
    if not _analysis_is_current(analysis, run):
        raise OutOfDate
    return analysis


def _validation_is_current(validation: Validation, run: Run) -> bool:
    """A review changes nothing. A reference lies outside the run, so only the run's side is checked."""
    if {*validation.recordings, *validation.not_validated} != set(run.recordings):
        return False
    try:
        chosen = validation.chosen_annotators
        files = dict.fromkeys(validation.recordings) if chosen is None else manual_files(run, chosen)
        return validation.digests == {name: RunLabels.read(run, name, files[name]).digest() for name in files}
    except InputError:
        return False


def _analysis_is_current(analysis: Analysis, run: Run) -> bool:
    """`run` may have moved since. Other runs in the analysis are checked where they can still be found."""
    digests = {Path(folder): digest for folder, digest in analysis.runs.items()}
    own = digests.pop(analysis.folder.parent, None)
    return own == labels_digest(run) and all(
        labels_digest(Run.open(folder)) == digest
        for folder, digest in digests.items()
        if (folder / MANIFEST_NAME).is_file()
    )
