"""People's labels: RUN/manual/<annotator>/<recording>.csv."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gazerange.arrays import Ints
from gazerange.errors import InputError
from gazerange.labels import Labels, are_distances, plain_word
from gazerange.recordings.names import comparable
from gazerange.runs.run import Run
from gazerange.tables import Column, as_plain_text, read_arrays, update_rows, write_table
from gazerange.times import NS_PER_MS

MANUAL_FOLDER = "manual"

MAX_NAME_BYTES = 200
NOT_A_NAME = re.compile(r'^\.|[<>:"/\\|?*\x00-\x1f\x7f]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)

# Spreadsheets keep 15 digits, so the last four of a UTC time in nanoseconds never survive one.
SPREADSHEET_ROUNDING_NS = 10_000
TIME_HEADERS = ("start_timestamp", "end_timestamp", "span")
MADE_ELSEWHERE = "These labels were made for another recording, or for other fixations."


def _time_column(edge: str) -> Column:
    endings = ("_timestamp", " timestamp [ns]", "_timestamp_ns", "_ns", "_time", "")
    return Column([edge + ending for ending in endings], "text", required=False)


CHOICE_COLUMNS = {
    "fixation_id": Column(["fixation_id", "fixation id", "fixation"], "integer"),
    "label": Column(["label"], "text"),
    "start_timestamp": _time_column("start"),
    "end_timestamp": _time_column("end"),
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
    if recording not in run.manifest.recordings:  # one being relabelled is known, though unfinished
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


def manual_labels(labels: Labels) -> Labels:
    """All that a person may answer."""
    return (*labels, "none", "skip")


def manual_label(cell: str, labels: Labels) -> str | None:
    """The answer that a word in any case stands for.

    A key's digit counts only under the default labels: a file does not say which labels it was typed for.
    """
    answers = manual_labels(labels)
    answer_of = {plain_word(answer): answer for answer in answers}
    word = plain_word(cell)
    if are_distances(labels):
        answer_of |= zip("12340", answers, strict=True)
        word = re.sub(r"^(\d)[.,]0+$", r"\1", word)
    return answer_of.get(word)


def _how_to_answer(labels: Labels) -> str:
    if are_distances(labels):
        return "Use near (1), middle (2), far (3), none (4), skip (0)."
    return (
        f"Use the scene's words, and no digits: {', '.join(manual_labels(labels))}. "
        "If the file was made for other labels, reword it or move it out of the run."
    )


def read_fixation_choices(path: Path, fixations: pd.DataFrame, labels: Labels) -> dict[int, str]:
    """Each labelled fixation's label, in the file's order, once the file is known to be about `fixations`."""
    rows, codes = _read_choices(path, _as_written(fixations), labels)
    answers = manual_labels(labels)
    ids = fixations["fixation_id"].to_numpy(np.int64)[rows]
    return {fixation: answers[code] for fixation, code in zip(ids.tolist(), codes, strict=True)}


def read_votes(paths: Iterable[Path], fixations: pd.DataFrame, labels: Labels) -> Ints:
    """Fixations x files: each label's position in `manual_labels`, with `skip` where a file has none."""
    ours, votes = _as_written(fixations), []
    for path in paths:
        rows, codes = _read_choices(path, ours, labels)
        votes.append(np.full(len(ours), manual_labels(labels).index("skip")))
        votes[-1][rows] = codes
    return np.array(votes).T


def write_fixation_choices(
    path: Path,
    choices: Mapping[int, str],
    fixations: pd.DataFrame,
    further: Mapping[str, list[str]] | None = None,
) -> None:
    """Save these labels, all or none, with any `further` columns. Whatever else is in the file stays."""
    ours, further = _as_written(fixations), further or {}
    table = ours.take(_rows_of(path, pa.array(list(choices), pa.int64()), ours))
    table = table.add_column(1, "label", pa.array(list(choices.values()), pa.string()))
    for header, cells in further.items():
        table = table.append_column(header, pa.array(cells, pa.string()))
    if not path.exists():
        return write_table(path, table.to_pandas())
    for header, words in {"label": list(choices.values()), **further}.items():
        text = pa.array(list(map(as_plain_text, words)), pa.string())
        table = table.set_column(table.column_names.index(header), header, text)
    columns = CHOICE_COLUMNS | {header: Column([header], "text", required=False) for header in further}
    try:
        update_rows(path, columns, "fixation_id", table)
    except UnicodeEncodeError:
        raise InputError(f"{path}: cannot hold these letters. Save it again as 'CSV UTF-8'.") from None


def _as_written(fixations: pd.DataFrame) -> pa.Table:
    """`span` is both times again, as text that a spreadsheet does not take for a number and round."""
    ids, *edges = (
        pa.array(fixations[name].to_numpy(np.int64)) for name in ("fixation_id", *TIME_HEADERS[:2])
    )
    start, end = (edge.cast(pa.string()) for edge in edges)
    span = pc.binary_join_element_wise("t", start, "..", end, "")
    return pa.table([ids, start, end, span], names=["fixation_id", *TIME_HEADERS])


def _rows_of(path: Path, ids: pa.Array | pa.ChunkedArray, ours: pa.Table) -> Ints:
    rows = pc.index_in(ids, ours["fixation_id"])
    if rows.null_count:
        raise InputError(f"{path}: the run has no fixation {ids.filter(rows.is_null())[0]}. {MADE_ELSEWHERE}")
    return np.asarray(rows, dtype=np.int64)


def _read_choices(path: Path, ours: pa.Table, labels: Labels) -> tuple[Ints, Ints]:
    """For each labelled row of the file: its row in `ours`, and its label's position in `manual_labels`."""
    table = pa.table(read_arrays(path, CHOICE_COLUMNS))
    cells = table["label"].unique().to_pylist()
    if "" in cells:
        cells.remove("")
        table = table.filter(pc.not_equal(table["label"], ""))
    ids = table["fixation_id"]
    if ids.null_count:
        raise InputError(f"{path}: a row has a label but no fixation_id.")
    answers, cell_codes = manual_labels(labels), []
    for cell in cells:
        if (word := manual_label(cell, labels)) is None:
            fixation = ids[table["label"].index(cell).as_py()]
            raise InputError(f"{path}: fixation {fixation} has the label {cell!r}. {_how_to_answer(labels)}")
        cell_codes.append(answers.index(word))
    cell_of_row = pc.index_in(table["label"], pa.array(cells, pa.string())).to_numpy()
    codes = np.array(cell_codes, np.int64)[cell_of_row]
    rows = _rows_of(path, ids, ours)
    _check_times(path, table, ours.take(rows))
    last = np.empty(len(ours), np.int64)
    last[rows] = codes
    for row in np.flatnonzero(last[rows] != codes)[:1]:
        both = " and ".join(answers[code] for code in (codes[row], last[rows[row]]))
        raise InputError(f"{path}: fixation {ids[row]} is both {both}. Keep one row.")
    return rows, codes


def _check_times(path: Path, table: pa.Table, expected: pa.Table) -> None:
    given = {name: table[name] for name in TIME_HEADERS if name in table.column_names}
    if all(cells.equals(expected[name]) for name, cells in given.items()):
        return
    ids = table["fixation_id"].to_pylist()
    found = zip(
        *(given[name].to_pylist() if name in given else [""] * len(ids) for name in TIME_HEADERS), strict=True
    )
    ours = zip(*(cells.to_pylist() for cells in expected.select(TIME_HEADERS).columns), strict=True)
    for fixation, their_cells, our_cells in zip(ids, found, ours, strict=True):
        if fault := _time_fault(their_cells, our_cells):
            raise InputError(f"{path}: fixation {fixation} {fault}")


def _time_fault(given: tuple[str, ...], expected: tuple[str, ...]) -> str | None:
    """Why a row's times do not show that it is about the run's fixation."""
    start, end, span = given
    verdicts = [_same_time(given[edge], int(expected[edge])) for edge in (0, 1) if given[edge]]
    if False in verdicts or (span and span.lower() != expected[2]):
        return f"has other times than the run's, {expected[0]} to {expected[1]}. {MADE_ELSEWHERE}"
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
