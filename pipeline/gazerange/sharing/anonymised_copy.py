"""`anonymise`: a copy of each recording with private things under a mosaic."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from gazerange.arguments import as_list
from gazerange.errors import GazerangeError, InputError, explain
from gazerange.outputs import refuse_inside_recording
from gazerange.privacy.key import Key, check_key_file
from gazerange.progress import Progress, silent
from gazerange.recordings.discovery import Paths, find_recordings, open_recording
from gazerange.runner import Runner
from gazerange.sharing.copier import RECORD_NAME, WORK_NAME, Copier, Copy
from gazerange.sharing.copy_names import CopyNames
from gazerange.sharing.search import DEFAULT_DETECTOR, FACE_DETECTOR, checked_search

log = logging.getLogger(__name__)


class Anonymised(BaseModel):
    out: Path
    key: Path | None  # says what the codes stand for; None where there are none
    detector: str | None  # for every phrase but "face"
    face_detector: str | None
    phrases: list[str]
    recordings: dict[str, Copy]  # by the original's name
    failures: dict[str, str]


def anonymise(
    paths: Paths,
    out: str | Path,
    *,
    phrases: str | Sequence[str] | None = None,
    detector: str | Path = DEFAULT_DETECTOR,
    min_score: float | None = None,
    keep_events: str | Sequence[str] = (),
    keep_folder_names: bool = False,
    key: str | Path | None = None,
    runner: Runner | None = None,
    progress: Progress = silent,
) -> Anonymised:
    """Copy recordings into `out` with faces, licence plates and phones, or else `phrases`, covered.

    Names and free-text events become codes. The file `key`, by default OUT-key.csv, says which is which.
    """
    search, out = checked_search(phrases, detector, min_score), Path(out).resolve()
    originals = _originals(paths, out)
    key_path = _key_path(key, out)
    if not search.detector and detector != DEFAULT_DETECTOR:
        log.warning("%s is not used, since faces are found by %s.", detector, FACE_DETECTOR)
    search.fetch_models()
    copies, errors = {}, {}
    (out / WORK_NAME).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / WORK_NAME / "lock").acquire(timeout=0)
    except Timeout:
        raise GazerangeError(f"{out}: another `anonymise` is writing here. Wait for it to end.") from None
    with lock:
        names = CopyNames(Key(key_path), as_list(keep_events), keep_folder_names)
        _meet_wearers(names, originals)
        job = Copier(search, out, names, runner or Runner(), progress)
        for name, folder in originals.items():
            try:
                copies[name] = job.runner.call(name, partial(job.copy, name, folder))
            except (GazerangeError, OSError) as error:
                errors[name] = error
    if len(originals) == 1 and errors:
        raise next(iter(errors.values()))
    return Anonymised(
        out=out,
        key=names.key.save(),
        detector=search.detector.name if search.detector else None,
        face_detector=search.face_detector.name if search.face_detector else None,
        phrases=list(search.phrases),
        recordings=copies,
        failures={name: explain(error) for name, error in errors.items()},
    )


def _originals(paths: Paths, out: Path) -> dict[str, Path]:
    """The recordings to copy. Where `out` lies among them, its earlier copies are not."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file. Give a folder for the copies.")
    found = find_recordings(paths).values()
    folders = [folder for folder in found if not (folder.parent == out and (folder / RECORD_NAME).exists())]
    for folder in folders or found:
        if out.is_relative_to(folder) or folder.is_relative_to(out):
            raise InputError(
                f"{out}: overlaps the recording {folder}. "
                "Give a separate folder, so that only copies are shared."
            )
    refuse_inside_recording(out)
    return find_recordings(folders)


def _key_path(key: str | Path | None, out: Path) -> Path:
    path = Path(key).resolve() if key else out.parent / f"{out.name}-key.csv"
    if path.is_relative_to(out):
        raise InputError(f"{path}: the key would be shared with the copies. Give --key a file outside {out}.")
    check_key_file(path)
    return path


def _meet_wearers(names: CopyNames, originals: dict[str, Path]) -> None:
    """A name that is kept in the first copy may mention the last one's wearer."""
    for name, folder in originals.items():
        with suppress(GazerangeError):  # reported when its turn comes
            names.participant(name, open_recording(folder))
    names.key.save()  # a key that cannot be written is found now, and not after hours of searching
