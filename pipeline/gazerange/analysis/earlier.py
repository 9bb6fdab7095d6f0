"""Guarding what the analysis folder already holds."""

from pathlib import Path

from pydantic import ValidationError

from gazerange.analysis.results import RESULT_NAME, TABLES, Analysis
from gazerange.errors import InputError
from gazerange.outputs import check_output, json_with, table_with


def check_folder(folder: Path) -> None:
    check_output(folder / RESULT_NAME, json_with("labels", "runs", "time_at_distance"))
    for name, columns in TABLES.items():
        header = columns.replace(" ", ",")
        # The first release wrote no denominator.
        check_output(folder / f"{name}.csv", table_with(header, header.removesuffix(",of_seconds")))


def refuse_poorer_tables(folder: Path, errors: list[str]) -> None:
    """Tables must not lose a recording's vergence only because the recording is now out of reach."""
    if not any((folder / f"{name}.csv").exists() for name in TABLES):
        return
    try:
        earlier = Analysis.model_validate_json((folder / RESULT_NAME).read_bytes()).errors
    except (OSError, ValidationError):
        earlier = []
    already_lacking = set(map(_recording_of, earlier))
    if new := [error for error in errors if _recording_of(error) not in already_lacking]:
        names = ", ".join(map(_recording_of, new))
        raise InputError(
            f"{folder}: its tables are kept, since new ones would lack the eye states of {names}. "
            f"To analyse without them, give another --out. {new[0]}"
        )


def _recording_of(error: str) -> str:
    return error.partition(": ")[0]
