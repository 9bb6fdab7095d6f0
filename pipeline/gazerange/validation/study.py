"""`gazerange validate`: score automatic labels against people's."""

import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from gazerange.arguments import as_list, as_paths
from gazerange.errors import InputError, explain
from gazerange.paths import relative_path
from gazerange.runner import Runner
from gazerange.runs.run import Run
from gazerange.validation.counts import Counts, count, count_in_run, figures, joined, pooled_distance
from gazerange.validation.manual_labels import manual_files
from gazerange.validation.reference_files import References, references_by_recording
from gazerange.validation.references import Reference, participant_of_file, read_label_file
from gazerange.validation.results import GroupValidation, Summary, Validation
from gazerange.validation.run_labels import RunLabels
from gazerange.validation.saving import save_validation
from gazerange.validation.summary import summarise

log = logging.getLogger(__name__)

PathLike = str | Path


class Scored(NamedTuple):
    """One recording."""

    counts: Counts
    figures: GroupValidation
    digest: str = ""  # of what was read from a run


def validate(
    source: Run | PathLike | Sequence[PathLike],
    reference: References = (),
    *,
    annotators: Sequence[str] = (),
    runner: Runner | None = None,
) -> Validation:
    """Score a run, or tables that hold both `auto` and people's labels.

    A run is scored against its manual labels, or else against `reference`: tables of labels by frame or by
    start and stop, ELAN files or BORIS projects, optionally by recording name. The result is saved in the
    run. `annotators` picks people from the manual labels, or names a table's columns or a file's tiers.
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


def _validate_run(
    run: Run, reference: References, annotators: Sequence[str], runner: Runner | None
) -> Validation:
    if not run.recordings:
        raise InputError(f"{run.folder}: no recording in this run could be labelled.")
    tables = references_by_recording(run, reference, annotators)
    labels: Mapping[str, Reference | dict[str, Path]] = tables or manual_files(run, annotators)
    if not labels:
        raise InputError(
            f"{run.folder}: no manual labels yet. Make some with `gazerange annotate RUN --annotator NAME`, "
            "or give existing ones with --reference."
        )
    scored = _called({name: partial(_score_recording, run, name, labels[name]) for name in labels}, runner)
    paths = dict.fromkeys(table.path.resolve() for table in tables.values())
    origin = ", ".join(dict.fromkeys(path.name for path in paths))
    result = _validation(origin or "the run's manual labels", scored)
    result.digests = {name: one.digest for name, one in scored.items()}
    result.chosen_annotators = None if tables else list(annotators)
    result.reference_files = [relative_path(path, run.folder).as_posix() for path in paths]
    result.not_validated = [name for name in run.recordings if name not in labels]
    try:
        save_validation(run, result)
    except (InputError, OSError) as error:
        log.warning("The result was not saved. %s", explain(error))
    return result


def _score_recording(run: Run, name: str, labels: Reference | dict[str, Path]) -> Scored:
    if isinstance(labels, Reference):
        own = RunLabels.read(run, name, None)
        coding, measured_m = labels.on_frames(own.frames, name)
    else:
        own = RunLabels.read(run, name, labels)
        assert own.manual
        coding, measured_m = own.manual, None
    fit = run.entry(name).vergence
    # Without eye states, or any fixation to learn from, there is no opinion to score.
    counts = count_in_run(own, coding, measured_m, has_vergence=not fit or fit.fixations > 0)
    return Scored(counts, figures(counts), own.digest())


def _validate_files(paths: Sequence[Path], annotators: Sequence[str], runner: Runner | None) -> Validation:
    paths = list({path.resolve(): path for path in paths}.values())
    stems = [path.stem for path in paths]
    names = [path.stem if stems.count(path.stem) == 1 else path.with_suffix("").as_posix() for path in paths]
    steps = {
        name: partial(_score_file, path, name, annotators) for name, path in zip(names, paths, strict=True)
    }
    labelled = {name: one for name, one in _called(steps, runner).items() if one.counts.clusters}
    if not labelled:
        raise InputError(f"{paths[0]}: no frame has a manual label.")
    result = _validation("the files' own columns", labelled)
    result.not_validated = [name for name in names if name not in labelled]
    return result


def _score_file(path: Path, name: str, annotators: Sequence[str]) -> Scored:
    counts = count(participant_of_file(path) or name, *read_label_file(path, annotators))
    return Scored(counts, figures(counts))


def _called(steps: Mapping[str, Callable[[], Scored]], runner: Runner | None) -> dict[str, Scored]:
    if runner:
        return {name: runner.call(name, step) for name, step in steps.items()}
    # Parsing and resampling both let go of the interpreter's lock, so a second thread pays.
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(steps, pool.map(lambda step: step(), steps.values()), strict=True))


def _validation(origin: str, scored: Mapping[str, Scored]) -> Validation:
    @cache
    def together(*names: str) -> GroupValidation:
        if len(names) == 1:
            return scored[names[0]].figures
        return figures(joined([scored[name].counts for name in names]))

    def by_participant(names: Sequence[str]) -> dict[str, GroupValidation]:
        own: dict[str, list[str]] = {}
        for name in names:
            own.setdefault(scored[name].counts.participant, []).append(name)
        return {participant: together(*theirs) for participant, theirs in own.items()}

    def summary(names: Sequence[str]) -> Summary:
        distance = pooled_distance([scored[name].counts for name in names])
        return summarise(list(by_participant(names).values()), distance)

    taught = [name for name, one in scored.items() if one.counts.taught]
    untaught = [name for name in scored if name not in taught]
    return Validation(
        reference=origin,
        recordings={name: one.figures for name, one in scored.items()},
        participants=by_participant(list(scored)),
        summary=summary(list(scored)),
        taught=summary(taught) if taught else None,
        untaught=summary(untaught) if taught and untaught else None,
    )
