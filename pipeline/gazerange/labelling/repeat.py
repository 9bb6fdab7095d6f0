"""`gazerange rerun`: a run's inputs and model revisions, inferred afresh and compared."""

from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from gazerange.errors import InputError
from gazerange.labelling.batch import label_into
from gazerange.labelling.run_folder import earlier_run
from gazerange.progress import Progress, silent
from gazerange.runner import Runner
from gazerange.runs.columns import SINCE_FORMAT_2
from gazerange.runs.manifest import Manifest
from gazerange.runs.run import Run

# Corrections stay with the first run, so `final` is expected to differ.
UNCOMPARED = ["final", "final_object"]
UNFINISHED = "Not labelled yet."  # how format 1 marks the recordings that a stopped labelling never reached


class RecordingDifference(BaseModel):
    error: str | None = None
    frames: int = 0
    changed_labels: int = 0
    changed_cells: dict[str, int] = {}  # by column of the frame table
    changed_inputs: list[str] = []


class Repeat(BaseModel):
    run: Path
    identical: bool
    changed_environment: dict[str, tuple[str, str]]  # before and now
    recordings: dict[str, RecordingDifference]


def rerun(
    run: str | Path | Run, out: str | Path, *, runner: Runner | None = None, progress: Progress = silent
) -> Repeat:
    """Label a run's recordings again into `out`, with its recorded pins, whatever models.lock says."""
    first, folder = Run.open(run), Path(out).resolve()
    if earlier_run(folder):
        raise InputError(f"{out} already holds a run, whose stored results would be reused. Use a new --out.")
    _check_repeatable(first)
    manifest = Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        rerun_of=first.folder,
        recordings=first.recordings,
        **first.manifest.model_dump(include={"method", "scene", "detections", "depth", "models"}),
    )
    second = label_into(Run(folder, manifest), first.manifest.precision, runner or Runner(), progress)
    differences = {name: _difference(first, second, name) for name in first.recordings}
    before, now = _environment(first.manifest), _environment(second.manifest)
    return Repeat(
        run=folder,
        identical=not any(
            found.error or found.changed_cells or found.changed_inputs for found in differences.values()
        ),
        changed_environment={
            key: (was, now.get(key, "")) for key, was in before.items() if was != now.get(key)
        },
        recordings=differences,
    )


def _check_repeatable(run: Run) -> None:
    errors = [entry.error or "" for entry in run.manifest.recordings.values()]
    if any(error.startswith(UNFINISHED) for error in errors):
        raise InputError(f"{run.folder}: its labelling is unfinished. The same `gazerange label` resumes it.")
    if not run.recordings:
        raise InputError(f"{run.folder}: none of its recordings was labelled")
    for name, entry in run.recordings.items():
        run.check_in_place(entry.path)
        run.frame_labels(name, "frame_index")  # a damaged table is reported before the work
    for path in run.manifest.examples_sha256:
        run.check_in_place(path)


def _difference(first: Run, second: Run, name: str) -> RecordingDifference:
    if error := second.manifest.recordings[name].error:
        return RecordingDifference(error=error)
    before, now = (_input_hashes(run.manifest, name) for run in (first, second))
    old, new = (run.frame_labels(name).drop(columns=UNCOMPARED) for run in (first, second))
    absent = [column for column in old.filter(SINCE_FORMAT_2) if old[column].isna().all()]
    old, new = (table.drop(columns=absent) for table in (old, new))
    rows = pd.RangeIndex(max(len(old), len(new)))
    old, new = (table.astype("str").reindex(rows).fillna("") for table in (old, new))
    changes = (old != new).sum()
    # Format 1 hashed fewer files, so a newly listed one counts only where it may explain a difference.
    inputs = before | now if changes.any() else before
    return RecordingDifference(
        frames=len(rows),
        changed_labels=changes["auto"],
        changed_cells={str(column): count for column, count in changes.items() if count},
        changed_inputs=sorted(key for key in inputs if before.get(key) != now.get(key)),
    )


def _input_hashes(manifest: Manifest, name: str) -> dict[str, str]:
    given = {str(files.source): files.sha256[name] for files in manifest.given_files.values()}
    examples = {str(path): sha256 for path, sha256 in manifest.examples_sha256.items()}
    return manifest.recordings[name].sha256 | examples | given


def _environment(manifest: Manifest) -> dict[str, str]:
    return manifest.libraries | {"device": manifest.device or "none"}
