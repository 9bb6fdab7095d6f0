"""What `validate` and `analyse` left in a run, if it still describes the run's labels."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from gazerange.analysis.freshness import is_current
from gazerange.analysis.results import FOLDER_NAME, RESULT_NAME, Analysis
from gazerange.runs.run import FRAME_TABLE_NAME, Run
from gazerange.validation.results import Validation
from gazerange.validation.study import VALIDATION_FILE

Result = TypeVar("Result", bound=BaseModel)


class OutOfDate(Exception):
    """A saved result must not be shown."""


def saved_validation(run: Run) -> Validation | None:
    path = run.folder / VALIDATION_FILE
    if not path.is_file():
        return None
    labels = [run.folder / name / FRAME_TABLE_NAME for name in run.recordings]
    labels += (run.folder / "manual").glob("*/*.csv")
    if any(table.stat().st_mtime_ns > path.stat().st_mtime_ns for table in labels):
        raise OutOfDate
    return _read(path, Validation)


def saved_analysis(run: Run) -> Analysis | None:
    path = run.folder / FOLDER_NAME / RESULT_NAME
    if not path.is_file():
        return None
    analysis = _read(path, Analysis)
    if not is_current(analysis, run):
        raise OutOfDate
    return analysis


def _read(path: Path, model: type[Result]) -> Result:
    try:
        return model.model_validate_json(path.read_bytes())
    except ValidationError:
        raise OutOfDate from None
