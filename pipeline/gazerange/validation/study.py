"""`gazerange validate`: score automatic labels against people's."""

import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from gazerange.arguments import as_list, as_paths
from gazerange.errors import InputError, explain
from gazerange.files import write_text
from gazerange.outputs import check_output, json_with
from gazerange.runner import Runner
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.validation.manual_labels import manual_files
from gazerange.validation.references import (
    Reference,
    participant_of_file,
    read_label_file,
    recordings_described,
)
from gazerange.validation.results import GroupValidation, Validation
from gazerange.validation.run_labels import RunLabels
from gazerange.validation.summary import summarise
from gazerange.validation.tallies import Tally, figures, joined, tally

log = logging.getLogger(__name__)

VALIDATION_FILE = Path("validation", "validation.json")

Scored = tuple[Tally, GroupValidation]
PathLike = str | Path
References = PathLike | Sequence[PathLike] | Mapping[str, PathLike]


def validate(
    source: Run | PathLike | Sequence[PathLike],
    reference: References = (),
    *,
    annotators: Sequence[str] = (),
    runner: Runner | None = None,
) -> Validation:
    """Score a run, or tables that hold both `auto` and people's labels.

    A run is scored against its manual labels, or else against `reference`: tables of labels by frame,
    optionally by recording name. The result is saved in the run. `annotators` picks people from the manual
    labels, or names the columns of a table.
    """
    annotators = list(dict.fromkeys(as_list(annotators)))
    if isinstance(source, Run):
        return _validate_run(source, reference, annotators, runner)
    paths = as_paths(source)
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such run or file.")
    if len(paths) == 1 and paths[0].is_dir():
        return _validate_run(Run.open(paths[0]), reference, annotators, runner)
    if not paths or any(path.is_dir() for path in paths):
        raise InputError("give one run, or any number of label files")
    if reference:
        raise InputError("--reference goes with a run. For label files, name their columns with --annotator.")
    return _validate_files(paths, annotators, runner)


def _references_by_recording(run: Run, given: References, annotators: Sequence[str]) -> dict[str, Reference]:
    if isinstance(given, Mapping):
        named = [f"{name}={path}" for name, path in given.items() if run.entry(name)]
        return _references_by_recording(run, named, annotators)
    found: dict[str, Reference] = {}
    for text in map(str, as_list(given)):
        name = next((name for name in run.recordings if text.startswith(f"{name}=")), None)
        if name is None and "=" in text and not Path(text).exists():
            run.entry(text.partition("=")[0])
        path = Path(text.removeprefix(f"{name}=") if name else text)
        reference = Reference.read(path, labels_of(run), annotators)
        for recording in [name] if name else recordings_described(reference, run):
            if found.setdefault(recording, reference).path != reference.path:
                raise InputError(f"{found[recording].path} and {reference.path} are both for '{recording}'.")
    return found


def _validate_run(
    run: Run, reference: References, annotators: Sequence[str], runner: Runner | None
) -> Validation:
    labels: Mapping[str, Reference | dict[str, Path]]
    if not run.recordings:
        raise InputError(f"{run.folder}: no recording in this run could be labelled.")
    if reference:
        labels = tables = _references_by_recording(run, reference, annotators)
        origin = ", ".join(dict.fromkeys(table.path.name for table in tables.values()))
    else:
        labels, origin = manual_files(run, annotators), "the run's manual labels"
    if not labels:
        raise InputError(
            f"{run.folder}: no manual labels yet. Make some with `gazerange annotate RUN --annotator NAME`, "
            "or give a table of labels by frame with --reference."
        )
    steps = {name: partial(_tally_recording, run, name, labels[name]) for name in labels}
    scored = _scored(steps, runner)
    result = _validation(origin, scored)
    result.digests = {name: counted.digest for name, (counted, _) in scored.items()}
    result.chosen_annotators = None if reference else list(annotators)
    result.not_validated = [name for name in run.recordings if name not in labels]
    try:
        check_output(run.folder / VALIDATION_FILE, json_with("reference", "recordings", "summary"))
        write_text(run.folder / VALIDATION_FILE, result.model_dump_json(indent=2) + "\n")
    except (InputError, OSError) as error:
        log.warning("The result was not saved. %s", explain(error))
    return result


def _tally_recording(run: Run, name: str, labels: Reference | dict[str, Path]) -> Tally:
    own = RunLabels.read(run, name, None if isinstance(labels, Reference) else labels)
    coding = labels.coding(own.frames, name) if isinstance(labels, Reference) else own.manual
    assert coding
    fit = run.entry(name).vergence
    # Without eye states, or any fixation to learn from, there is no opinion to score.
    vergence = None if fit and not fit.fixations else own.vergence
    counted = tally(own.participant, coding, own.auto, vergence, own.outside_task)
    return replace(counted, digest=own.digest())


def _validate_files(paths: Sequence[Path], annotators: Sequence[str], runner: Runner | None) -> Validation:
    paths = list({path.resolve(): path for path in paths}.values())
    stems = [path.stem for path in paths]
    names = [path.stem if stems.count(path.stem) == 1 else path.with_suffix("").as_posix() for path in paths]
    steps = {
        name: partial(_tally_file, path, name, annotators) for name, path in zip(names, paths, strict=True)
    }
    labelled = {name: scored for name, scored in _scored(steps, runner).items() if scored[0].clusters}
    if not labelled:
        raise InputError(f"{paths[0]}: no frame has a manual label.")
    result = _validation("the files' own columns", labelled)
    result.not_validated = [name for name in names if name not in labelled]
    return result


def _tally_file(path: Path, name: str, annotators: Sequence[str]) -> Tally:
    return tally(participant_of_file(path) or name, *read_label_file(path, annotators))


def _scored(steps: Mapping[str, Callable[[], Tally]], runner: Runner | None) -> dict[str, Scored]:
    def score(name: str) -> Scored:
        counted = steps[name]()
        return counted, figures(counted)

    if runner:
        return {name: runner.call(name, partial(score, name)) for name in steps}
    # Parsing and resampling both let go of the interpreter's lock, so a second thread pays.
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(steps, pool.map(score, steps), strict=True))


def _validation(origin: str, scored: Mapping[str, Scored]) -> Validation:
    tallies = {name: counted for name, (counted, _) in scored.items()}
    recordings = {name: group for name, (_, group) in scored.items()}
    participants = {}
    for participant in dict.fromkeys(counted.participant for counted in tallies.values()):
        own = [name for name, counted in tallies.items() if counted.participant == participant]
        alone = len(own) == 1
        participants[participant] = (
            recordings[own[0]] if alone else figures(joined([tallies[n] for n in own]))
        )
    summary = summarise(list(participants.values()))
    return Validation(reference=origin, recordings=recordings, participants=participants, summary=summary)
