"""People's labels: RUN/manual/<annotator>/<recording>.csv."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

import pandas as pd

from gazerange.errors import InputError
from gazerange.labels import DISTANCES
from gazerange.recordings.names import comparable
from gazerange.runs.run import Run
from gazerange.tables import Column, read_table, write_table
from gazerange.times import NS_PER_MS

MANUAL_FOLDER = "manual"
MANUAL_LABELS = (*DISTANCES, "none", "skip")
LABEL_OF_KEY = dict(zip("12340", MANUAL_LABELS, strict=True))

MAX_NAME_BYTES = 200
NOT_A_NAME = re.compile(r'^\.|[<>:"/\\|?*\x00-\x1f\x7f]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)

# Spreadsheets keep 15 digits, so the last four of a UTC time in nanoseconds never survive one.
SPREADSHEET_ROUNDING_NS = 10_000


def _time_column(edge: str) -> Column:
    endings = ("_timestamp", " timestamp [ns]", "_timestamp_ns", "_ns", "_time", "")
    return Column([edge + ending for ending in endings], "text", required=False)


CHOICE_COLUMNS = {
    "fixation_id": Column(["fixation_id", "fixation id", "fixation"], "integer"),
    "label": Column(["label"], "text"),
    "start": _time_column("start"),
    "end": _time_column("end"),
    "span": Column(["span"], "text", required=False),
}


def check_annotator_name(name: str) -> str:
    """The name as it is stored. It becomes a folder, so it must be a valid one on every system."""
    name = unicodedata.normalize("NFC", name.strip())
    if not name or NOT_A_NAME.search(name) or len(name.encode(errors="replace")) > MAX_NAME_BYTES:
        raise InputError(
            f"{name!r} cannot be an annotator's name, which is also a folder's: give a short name "
            'with no leading dot and none of < > : " / \\ | ? *, and not one that Windows reserves.'
        )
    return name


def annotators(run: Run) -> list[str]:
    """Everyone who has a file of labels in the run."""
    files = (run.folder / MANUAL_FOLDER).glob("*/*")
    return sorted({path.parent.name for path in files if is_manual_file(path)})


def is_manual_file(path: Path) -> bool:
    """False for the scratch and lock files that editors and systems leave about."""
    return path.suffix.lower() == ".csv" and not path.name.startswith((".", "~$"))


def manual_path(run: Run, annotator: str, recording: str) -> Path:
    """Where these labels are kept. `kim` and `Kim` are one person on every system, as they are on Windows."""
    run.entry(recording)
    folder = _existing_spelling(run.folder / MANUAL_FOLDER / check_annotator_name(annotator))
    return _existing_spelling(folder / f"{recording}.csv")


def _existing_spelling(path: Path) -> Path:
    if path.exists():
        return path
    alike = (
        other for other in sorted(path.parent.glob("*")) if comparable(other.name) == comparable(path.name)
    )
    return next(alike, path)


def manual_label(cell: str) -> str | None:
    """The label that a word in any case, or a key's digit, stands for."""
    word = re.sub(r"^(\d)[.,]0+$", r"\1", cell.strip().lower())
    return word if word in MANUAL_LABELS else LABEL_OF_KEY.get(word)


def read_fixation_choices(path: Path, fixations: pd.DataFrame) -> dict[int, str]:
    """Each labelled fixation's label, in the file's order, once the file is known to be about `fixations`."""
    table = read_table(path, CHOICE_COLUMNS).reindex(columns=list(CHOICE_COLUMNS), fill_value="")
    label_of = {cell: manual_label(cell) for cell in table["label"].unique()}
    spans = _spans(fixations)
    choices: dict[int, str] = {}
    for fixation, cell, start, end, span in zip(*(table[name].tolist() for name in table), strict=True):
        if not cell:
            continue
        if pd.isna(fixation):
            raise InputError(f"{path}: a row has the label '{cell}' but no fixation_id.")
        if (label := label_of[cell]) is None:
            known = ", ".join(f"{word} ({key})" for key, word in LABEL_OF_KEY.items())
            raise InputError(f"{path}: fixation {fixation} has the label '{cell}'. Use {known}.")
        if fixation not in spans:
            raise InputError(
                f"{path}: the run has no fixation {fixation}. These labels were made for another recording, "
                "or for other fixations."
            )
        if fault := _time_fault(start, end, span, *spans[fixation]):
            raise InputError(f"{path}: fixation {fixation} {fault}")
        if choices.setdefault(fixation, label) != label:
            raise InputError(
                f"{path}: fixation {fixation} is both {choices[fixation]} and {label}. Keep one of the rows."
            )
    return choices


def write_fixation_choices(path: Path, choices: Mapping[int, str], fixations: pd.DataFrame) -> None:
    """Replace the file, whole or not at all. Rows keep the order of `choices`."""
    spans = _spans(fixations)
    rows = [(key, label, *spans[key], _span_text(*spans[key])) for key, label in choices.items()]
    headers = ["fixation_id", "label", "start_timestamp", "end_timestamp", "span"]
    write_table(path, pd.DataFrame(rows, columns=headers))


def _spans(fixations: pd.DataFrame) -> dict[int, tuple[int, int]]:
    times = zip(fixations["start_timestamp"].tolist(), fixations["end_timestamp"].tolist(), strict=True)
    return dict(zip(fixations["fixation_id"].tolist(), times, strict=True))


def _span_text(start_ns: int, end_ns: int) -> str:
    """Both times again, as text that a spreadsheet does not take for a number and round."""
    return f"t{start_ns}..{end_ns}"


def _time_fault(start: str, end: str, span: str, start_ns: int, end_ns: int) -> str | None:
    """Why a row's times do not show that it is about the run's fixation."""
    verdicts = [_same_time(cell, time_ns) for cell, time_ns in ((start, start_ns), (end, end_ns)) if cell]
    if False in verdicts or (span and span.lower() != _span_text(start_ns, end_ns)):
        return (
            f"has other times than in the run, where it lasts from {start_ns} to {end_ns}. "
            "These labels were made for another recording, or for other fixations."
        )
    if None in verdicts and not span:
        return (
            f"has the time '{start or end}', which is not exact enough to tell one recording from another "
            "(spreadsheets round long numbers). If this is the right file, delete its start and end columns."
        )
    return None


def _same_time(cell: str, time_ns: int) -> bool | None:
    """Whether a cell holds this time; None where it is too coarse to tell."""
    if cell == str(time_ns):
        return True
    if not re.fullmatch(r"-?\d{1,25}([.,]\d+)?([eE]\+?\d\d?)?", cell):
        return None
    given = Decimal(cell.replace(",", "."))
    if abs(given - time_ns) <= SPREADSHEET_ROUNDING_NS:
        return True
    last_digit_ns = 10 ** int(given.normalize().as_tuple().exponent)
    if abs(given - time_ns) > last_digit_ns:
        return False
    return True if last_digit_ns <= NS_PER_MS else None
