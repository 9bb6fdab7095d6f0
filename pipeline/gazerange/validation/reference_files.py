"""Which recordings of a run each reference is for."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from gazerange.arguments import as_list
from gazerange.errors import InputError
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.times import NO_MATCH, NS_PER_S
from gazerange.validation.interval_references import (
    holds_intervals,
    interval_reference,
    read_intervals,
    recordings_coded,
)
from gazerange.validation.references import Reference

log = logging.getLogger(__name__)

# Later times are dates, which tell recordings apart. Earlier ones count from some recording's own start.
YEAR_2000_NS = 946_684_800 * NS_PER_S
SUFFIXES_IN_FOLDER = (".eaf", ".csv", ".tsv", ".txt")

References = str | Path | Sequence[str | Path] | Mapping[str, str | Path]


def references_by_recording(run: Run, given: References, annotators: Sequence[str]) -> dict[str, Reference]:
    found: dict[str, Reference] = {}
    for name, path in _files(run, given):
        for recording, reference in read_references(path, run, annotators, name).items():
            if found.setdefault(recording, reference).path != path:
                raise InputError(f"{found[recording].path} and {path} are both for '{recording}'.")
    return found


def read_references(
    path: Path, run: Run, annotators: Sequence[str], name: str | None
) -> dict[str, Reference]:
    """One file, for the recording `name` or for those that it describes."""
    if not holds_intervals(path):
        reference = Reference.read(path, labels_of(run), annotators)
        return dict.fromkeys([name] if name else _recordings_described(reference, run), reference)
    table = read_intervals(path, labels_of(run), annotators)
    recording_of, observations = recordings_coded(table, run), table["observation"].unique()
    if len(observations) == 1 and (name or not recording_of):
        only = name or _one_recording(path, run, list(run.recordings))
        if not only:
            raise _ambiguous(path, list(run.recordings))
        recording_of = {observations[0]: only}
    recording_of = {observation: own for observation, own in recording_of.items() if name in (None, own)}
    if not recording_of:
        raise InputError(
            f"{path}: none of its observations ({', '.join(observations)}) has the name or the video of "
            f"{name or 'a recording in the run'}. Choose one with --annotator OBSERVATION."
        )
    if not name and (others := [one for one in observations if one not in recording_of]):
        log.warning("%s: left out observations of no recording in the run: %s.", path, ", ".join(others))
    by_recording = table.groupby(table["observation"].map(recording_of))
    return {str(own): interval_reference(path, rows, run, str(own)) for own, rows in by_recording}


def _files(run: Run, given: References) -> Iterator[tuple[str | None, Path]]:
    """Each with its recording, where the user named one."""
    if isinstance(given, Mapping):
        given = [f"{name}={path}" for name, path in given.items() if run.entry(name)]
    for text in map(str, as_list(given)):
        name = next((name for name in run.recordings if text.startswith(f"{name}=")), None)
        if name is None and "=" in text and not Path(text).exists():
            run.entry(text.partition("=")[0])
        path = Path(text.removeprefix(f"{name}=") if name else text)
        if name or not path.is_dir():
            yield name, path
            continue
        files = [file for file in sorted(path.iterdir()) if file.suffix.lower() in SUFFIXES_IN_FOLDER]
        if not any(file.stem in run.recordings for file in files):
            raise InputError(f"{path}: no file in this folder is named after a recording in the run.")
        for file in files:
            if file.stem in run.recordings:
                yield file.stem, file
            else:
                log.warning("%s is left out: it is named after no recording in the run.", file)


def _recordings_described(reference: Reference, run: Run) -> list[str]:
    """Two exports of one recording share its times, and so its labels."""
    names = list(run.recordings)
    if len(names) > 1 and reference.key == "timestamp":
        times = {name: run.frame_labels(name, "timestamp")["timestamp"] for name in names}
        names = [name for name in names if (reference.frames_of_rows(times[name]) != NO_MATCH).all()]
        if not names:
            raise InputError(
                f"{reference.path}: no recording in the run has frames at all of these times. "
                "These labels were made for another recording."
            )
    if only := _one_recording(reference.path, run, names):
        return [only]
    is_dated = reference.key == "timestamp" and reference.positions.min() > YEAR_2000_NS
    if is_dated and _could_be_one_recording(run, names):
        return names
    raise _ambiguous(reference.path, names)


def _one_recording(path: Path, run: Run, names: list[str]) -> str | None:
    """The only one, the one that the file is named after, or the only one that it lies in or beside."""
    folder = path.resolve().parent
    named = [name for name in names if name == path.stem]
    beside = [name for name in names if folder in (run.entry(name).path, run.entry(name).path.parent)]
    return next((candidates[0] for candidates in (names, named, beside) if len(candidates) == 1), None)


def _ambiguous(path: Path, names: Sequence[str]) -> InputError:
    return InputError(
        f"{path}: does not say which recording it is for. Give it as --reference RECORDING={path}, "
        f"where RECORDING is one of {', '.join(names)}."
    )


def _could_be_one_recording(run: Run, names: Sequence[str]) -> bool:
    """Generated recordings of different people can share their times, as real ones never do."""
    entries = {name: run.entry(name) for name in names}
    # An export that names no wearer has its own name as the participant.
    wearers = {entry.participant for name, entry in entries.items() if entry.participant != name}
    return len(wearers) <= 1 or len({entry.format for entry in entries.values()}) == len(names)
