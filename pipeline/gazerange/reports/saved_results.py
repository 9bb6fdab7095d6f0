"""What `validate` and `analyse` left in a run, if it still describes the run's labels."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from gazerange.analysis import freshness as analysis_freshness
from gazerange.analysis.results import FOLDER_NAME, RESULT_NAME, Analysis
from gazerange.runs.run import Run
from gazerange.validation import freshness as validation_freshness
from gazerange.validation.results import Validation
from gazerange.validation.study import VALIDATION_FILE

Result = TypeVar("Result", bound=BaseModel)


class OutOfDate(Exception):
    """A saved result must not be shown."""


def saved_validation(run: Run) -> Validation | None:
    return _saved(run, VALIDATION_FILE, Validation, validation_freshness.is_current)


def saved_analysis(run: Run) -> Analysis | None:
    return _saved(run, Path(FOLDER_NAME, RESULT_NAME), Analysis, analysis_freshness.is_current)


def _saved(
    run: Run, file: Path, model: type[Result], is_current: Callable[[Result, Run], bool]
) -> Result | None:
    if not (path := run.folder / file).is_file():
        return None
    try:
        result = model.model_validate_json(path.read_bytes())
    except ValidationError:
        raise OutOfDate from None
    if not is_current(result, run):
        raise OutOfDate
    return result
