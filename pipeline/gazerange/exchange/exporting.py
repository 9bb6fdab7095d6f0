"""`gazerange export`: a run's labels in another tool's format."""

import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from gazerange.errors import InputError, suggestion
from gazerange.exchange.bids import bids_files, bids_paths
from gazerange.exchange.boris import boris_files
from gazerange.exchange.elan import elan_files
from gazerange.exchange.neon import neon_files
from gazerange.files import atomic_path, sha256_of, write_text
from gazerange.outputs import check_output, refuse_inside_recording
from gazerange.privacy.key import Key
from gazerange.reports.names import KEY_NAME, Codes, Names
from gazerange.runs.run import Run
from gazerange.tables import write_table

FORMATS = ("elan", "boris", "bids", "neon")

Files = Iterable[tuple[Path, str | pd.DataFrame]]


class Export(BaseModel):
    format: str
    folder: Path
    files: list[Path]
    recordings: dict[str, Path] = {}  # for BIDS, whose names do not say: each recording's table
    key: Path | None = None  # says what the codes stand for


def export(
    run: str | Path | Run, to: str, out: str | Path | None = None, *, keep_names: bool = False
) -> Export:
    """Write the `final` labels for ELAN, BORIS, BIDS or Neon Player into `out`, by default RUN/export/TO.

    BIDS gives participants codes, unless `keep_names`.
    """
    run, to = Run.open(run), to.lower()
    if to not in FORMATS:
        raise InputError(f"--to: no format '{to}'. {suggestion(to, FORMATS)}")
    if not run.recordings:
        raise InputError(f"{run.folder}: no recording in this run could be labelled.")
    folder = Path(out).resolve() if out else run.folder / "export" / to
    refuse_inside_recording(folder)
    if to != "bids":
        files = {"elan": elan_files, "boris": boris_files, "neon": neon_files}[to](run, folder)
        return Export(format=to, folder=folder, files=_write(run, files))
    key = None if keep_names else Key(run.folder / KEY_NAME)
    names = Codes(run, key, _wearers(run)) if key else Names(run)
    return Export(
        format=to,
        folder=folder,
        files=_write(run, bids_files(run, folder, names)),
        recordings=bids_paths(run, folder, names),
        key=key.save() if key else None,
    )


def _wearers(run: Run) -> dict[str, str | None]:
    wearers = {}
    for name in run.recordings:
        with suppress(InputError):
            wearers[name] = run.open_recording(name).wearer
    return wearers


def _write(run: Run, files: Files) -> list[Path]:
    """All or none. People go on to edit these files, so only one that is as it was exported is replaced."""
    with tempfile.TemporaryDirectory() as scratch:
        staged = {}
        for number, (path, content) in enumerate(files):
            staged[path] = Path(scratch, str(number))
            if isinstance(content, str):
                write_text(staged[path], content)
            else:
                write_table(staged[path], content)
        hashes = set(map(sha256_of, staged.values()))

        def is_untouched(path: Path) -> bool:
            sha256 = sha256_of(path)
            return sha256 in hashes or run.cache.get(["exported", sha256]) is not None

        for path in staged:
            check_output(path, is_untouched)
        with suppress(OSError):  # a run may be read from where it cannot be written
            for sha256 in hashes:
                run.cache.put(["exported", sha256], True)
        for path, source in staged.items():
            with atomic_path(path) as partial:
                shutil.copyfile(source, partial)
    return list(staged)
