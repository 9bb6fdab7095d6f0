"""`annotate` and `review`: one page, blind for validation or sighted for corrections."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from gazerange.errors import InputError
from gazerange.progress import Progress, silent
from gazerange.runs.corrections import CORRECTIONS_FOLDER, corrections_path
from gazerange.runs.label_sets import labels_of
from gazerange.runs.manual import check_annotator_name, manual_path
from gazerange.runs.run import Run
from gazerange_annotate.choices import ChoiceFiles
from gazerange_annotate.coding_app import coding_app
from gazerange_annotate.pack import check_pack_folder, read_returned, write_pack
from gazerange_annotate.pack_codes import with_names
from gazerange_annotate.pictures import PictureCache
from gazerange_annotate.sample import shared_sample
from gazerange_annotate.server import Announce, serve
from gazerange_annotate.table_keeper import keeping_tables
from gazerange_annotate.worklist import Worklist, annotation_worklist, review_worklist


class Tally(BaseModel):
    folder: Path  # of the labels, or of the pack that was written
    fixations: int  # to be labelled, or in the imported file
    labelled: int
    replaced: int = 0  # earlier labels that an import changed


def annotate(
    run: str | Path | Run,
    annotator: str,
    *,
    participants: int | None = None,
    fixations: int | None = None,
    seed: int = 0,
    pack: str | Path | None = None,
    import_file: str | Path | None = None,
    port: int | None = None,
    browser: bool = True,
    announce: Announce = print,
    progress: Progress = silent,
) -> Tally:
    """Serve the blind labelling page until interrupted; or write it as a pack, or import a pack's labels."""
    run, annotator = Run.open(run), check_annotator_name(annotator)
    if import_file is not None:
        if pack is not None or participants is not None or fixations is not None:
            raise InputError("--import goes alone: leave out --pack, --participants and --fixations.")
        return _import_labels(run, annotator, Path(import_file))
    if pack is not None:
        check_pack_folder(Path(pack))
    worklist = annotation_worklist(
        run, annotator, shared_sample(run, participants, fixations, seed), progress
    )
    files = _files(run, worklist, partial(manual_path, run, annotator))
    if pack is not None:
        write_pack(run, worklist, files.rows(), Path(pack).resolve(), progress)
        return _tally(worklist, files, Path(pack).resolve())
    _serve(worklist, files, lambda: None, port, browser, announce)
    return _tally(worklist, files, files.path_of(worklist.job.items[0].recording).parent)


def review(
    run: str | Path | Run,
    *,
    port: int | None = None,
    browser: bool = True,
    announce: Announce = print,
    progress: Progress = silent,
) -> Tally:
    """Serve the page for correcting automatic labels, the most doubtful first, until interrupted."""
    run = Run.open(run)
    with keeping_tables(run) as on_save:
        worklist = review_worklist(run, progress)
        files = _files(run, worklist, partial(corrections_path, run.folder))
        _serve(worklist, files, on_save, port, browser, announce)
    return _tally(worklist, files, run.folder / CORRECTIONS_FOLDER)


def _import_labels(run: Run, annotator: str, path: Path) -> Tally:
    choices = with_names(run, read_returned(path, annotator), str(path))
    if not choices:
        raise InputError(f"{path}: it holds no labels.")
    names = {choice.recording for choice in choices}
    fixations = {name: run.fixation_labels(name) for name in names}
    files = ChoiceFiles(run.folder, partial(manual_path, run, annotator), fixations, labels_of(run))
    earlier = {(name, key): label for name, key, label in files.rows()}
    files.save(choices, str(path))
    return Tally(
        folder=files.path_of(choices[0].recording).parent,
        fixations=len(choices),
        labelled=len(choices),
        replaced=sum(
            earlier.get((new.recording, new.fixation_id), new.label) != new.label for new in choices
        ),
    )


def _files(run: Run, worklist: Worklist, path_of: Callable[[str], Path]) -> ChoiceFiles:
    fixations = {name: source.fixations for name, source in worklist.sources.items()}
    return ChoiceFiles(run.folder, path_of, fixations, labels_of(run))


def _unlabelled_positions(worklist: Worklist, files: ChoiceFiles) -> list[int]:
    saved = {(name, key) for name, key, _ in files.rows()}
    items = enumerate(worklist.job.items)
    return [position for position, item in items if (item.recording, item.fixation_id) not in saved]


def _tally(worklist: Worklist, files: ChoiceFiles, folder: Path) -> Tally:
    total = len(worklist.job.items)
    return Tally(folder=folder, fixations=total, labelled=total - len(_unlabelled_positions(worklist, files)))


def _serve(
    worklist: Worklist,
    files: ChoiceFiles,
    on_save: Callable[[], None],
    port: int | None,
    browser: bool,
    announce: Announce,
) -> None:
    with closing(PictureCache(worklist)) as pictures:
        pictures.prepare(min(_unlabelled_positions(worklist, files), default=0))
        serve(coding_app(worklist.job, files, pictures, on_save), worklist.job.id, port, browser, announce)
