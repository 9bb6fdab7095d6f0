"""`annotate` and `review`: one page, blind for validation or sighted for corrections."""

import logging
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from gazerange.errors import InputError
from gazerange.progress import Progress, silent
from gazerange.runs.corrections import CORRECTIONS_FOLDER, corrections_path
from gazerange.runs.label_sets import labels_of
from gazerange.runs.manual import check_annotator_name, manual_path
from gazerange.runs.run import Run
from gazerange.runs.sample import shared_sample
from gazerange_annotate.choices import ChoiceFiles, Outcome
from gazerange_annotate.coding_app import add_learning, coding_app
from gazerange_annotate.current_work import Session, Work
from gazerange_annotate.hints import keep_instructions
from gazerange_annotate.pack import check_pack_folder, read_returned, write_pack
from gazerange_annotate.server import Announce, serve
from gazerange_annotate.table_writer import background_table_writer
from gazerange_annotate.worklist import Worklist, annotation_worklist, review_worklist

log = logging.getLogger("gazerange.annotate")


class LabelCounts(Outcome):
    folder: Path  # of the labels, or of the pack that was written
    fixations: int  # to be labelled, or in the imported file
    labelled: int  # skips included
    skipped: int
    next_step: str = ""

    def summary(self, done: str) -> str:
        return (
            f"{self.labelled - self.skipped:,} of {self.fixations:,} fixations are {done} and "
            f"{self.skipped:,} skipped, in {self.folder}.\n{self.next_step}"
        )


def annotate(
    run: str | Path | Run,
    annotator: str,
    *,
    participants: int | None = None,
    fixations: int | None = None,
    seed: int = 0,
    instructions: str | Path | None = None,
    pack: str | Path | None = None,
    import_file: str | Path | None = None,
    port: int | None = None,
    browser: bool = True,
    announce: Announce = print,
    progress: Progress = silent,
) -> LabelCounts:
    """Serve the blind labelling page until interrupted; or write it as a pack, or import a pack's labels.

    `instructions` is a text file, which the run keeps for every annotator.
    """
    run, annotator = Run.open(run), check_annotator_name(annotator)
    if import_file is not None:
        if any(given is not None for given in (pack, participants, fixations, instructions)):
            raise InputError("--import goes alone: leave out --pack, --instructions and the sample's sizes.")
        return _import_labels(run, annotator, Path(import_file))
    if pack is not None:
        check_pack_folder(Path(pack))
    if instructions is not None:
        keep_instructions(run, Path(instructions))
    shared_sample(run, participants, fixations, seed)

    def open_work(run: Run, progress: Progress) -> Work:
        worklist = annotation_worklist(run, annotator, shared_sample(run, None, None, seed), progress)
        return Work(worklist, _files(run, worklist, partial(manual_path, run, annotator)))

    if pack is not None:
        work = open_work(run, progress)
        _warn_of_gaps(work.worklist)
        write_pack(run, work.worklist, work.files.rows(), Path(pack).resolve(), progress)
        return _counts(work, Path(pack).resolve())
    with closing(Session(run, open_work, progress)) as session:
        _warn_of_gaps(session.work.worklist)
        serve(coding_app(session, lambda: None), session.work.worklist.job.id, port, browser, announce)
    return _counts(session.work, manual_path(run, annotator, next(iter(run.recordings))).parent)


def review(
    run: str | Path | Run,
    *,
    scene: str | Path | None = None,
    port: int | None = None,
    browser: bool = True,
    announce: Announce = print,
    progress: Progress = silent,
) -> LabelCounts:
    """Serve the page for correcting automatic labels, the most doubtful first, until interrupted.

    `scene` is as for `gazerange.learn`, which the page has a button for.
    """

    def open_work(run: Run, progress: Progress) -> Work:
        worklist = review_worklist(run, progress)
        return Work(worklist, _files(run, worklist, partial(corrections_path, run.folder)))

    run = Run.open(run)
    with background_table_writer(run) as on_save, closing(Session(run, open_work, progress)) as session:
        app = coding_app(session, on_save)
        add_learning(app, run.folder, scene)
        serve(app, session.work.worklist.job.id, port, browser, announce)
    return _counts(session.work, run.folder / CORRECTIONS_FOLDER)


def _import_labels(run: Run, annotator: str, path: Path) -> LabelCounts:
    path_of = partial(manual_path, run, annotator)
    fixations = {name: run.fixation_labels(name) for name in run.recordings}
    files = ChoiceFiles(run.folder, path_of, fixations, labels_of(run))
    choices = read_returned(run, path, annotator, files)
    outcome = files.save(choices, str(path))
    return LabelCounts(
        folder=path_of(choices[0].recording).parent,
        fixations=len(choices),
        labelled=len(choices),
        skipped=sum(choice.label == "skip" for choice in choices),
        **outcome.model_dump(),
    )


def _files(run: Run, worklist: Worklist, path_of: Callable[[str], Path]) -> ChoiceFiles:
    fixations = {name: source.fixations for name, source in worklist.sources.items()}
    return ChoiceFiles(run.folder, path_of, fixations, labels_of(run), worklist.job.mode == "review")


def _warn_of_gaps(worklist: Worklist) -> None:
    job = worklist.job
    if job.left_out:
        log.warning("%s", job.left_out)
    unexplained = [label for label, hint in job.hints.items() if not hint]
    if unexplained and not job.instructions:
        log.warning(
            "Coders are not told what these labels mean: %s. Give --instructions FILE, or a `meaning` in "
            "the scene's [labels].",
            ", ".join(unexplained),
        )


def _counts(work: Work, folder: Path) -> LabelCounts:
    answers = work.answers()
    return LabelCounts(
        folder=folder,
        fixations=len(answers),
        labelled=len(answers) - answers.count(""),
        skipped=answers.count("skip"),
        next_step=work.worklist.job.next_step,
    )
