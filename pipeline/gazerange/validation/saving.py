"""Where a run keeps its validations: one for each choice of annotators, and for each reference."""

import hashlib
from pathlib import Path

from pydantic import ValidationError

from gazerange.files import replace, write_text
from gazerange.outputs import check_output, json_with
from gazerange.runs.run import Run
from gazerange.validation.results import Validation

LATEST_FILE = Path("validation", "validation.json")

is_validation = json_with("reference", "recordings", "summary")


def validation_files(run: Run) -> list[Path]:
    """The latest first."""
    latest = run.folder / LATEST_FILE
    paths = [latest, *sorted(latest.parent.glob("against-*.json"))]
    return [path for path in paths if path.is_file()]


def read_validation(path: Path) -> Validation | None:
    """None for a file that this release cannot read."""
    try:
        return Validation.model_validate_json(path.read_bytes())
    except ValidationError:
        return None


def save_validation(run: Run, validation: Validation) -> None:
    """As the latest. The one before it moves aside, and any earlier one against the same labels goes."""
    latest = run.folder / LATEST_FILE
    previous = read_validation(latest) if latest.is_file() else None
    superseded = latest.with_name(_name_of(validation))
    for path in (latest, superseded):
        check_output(path, is_validation)
    if previous:
        if not previous.reference_files and previous.reference == validation.reference:
            previous.reference_files = validation.reference_files  # the first release kept only their names
        aside = latest.with_name(_name_of(previous))
        check_output(aside, is_validation)
        replace(latest, aside)
    write_text(latest, validation.model_dump_json(indent=2) + "\n")
    superseded.unlink(missing_ok=True)


def _name_of(validation: Validation) -> str:
    if validation.chosen_annotators is None:
        kind = "reference"
        parts = [validation.reference_files, validation.recordings, validation.summary.annotators]
    else:
        kind, parts = "annotators", [validation.chosen_annotators]
    digest = hashlib.sha256(repr([sorted(part) for part in parts]).encode()).hexdigest()
    return f"against-{kind}-{digest[:8]}.json"
