"""A run's labels at another `box_threshold`, from stored detections alone."""

import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from gazerange.comparison.run_recordings import RunRecording
from gazerange.errors import GazerangeError, InputError
from gazerange.labelling import batch
from gazerange.progress import silent
from gazerange.runner import Piece, Result, Runner
from gazerange.runs.run import Run
from gazerange.sources.phrases import STORED_MIN_SCORE
from gazerange.validation.run_labels import RunLabels


class _StoreOnly(Runner):
    """Pieces reach a runner only when the store lacks their answers."""

    def map(self, work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> Iterator[Result]:
        raise GazerangeError(
            "A sweep needs the run's stored detections. Label the run again to restore them."
        )


def keeps_weaker_detections(run: Run) -> bool:
    """Whether another threshold needs no model. Elsewhere, a newly admitted box would need its mask."""
    manifest = run.manifest
    return bool(manifest.detections) or (manifest.method == "paper" and manifest.scene.rule == "objects")


def at_box_threshold(one: RunRecording, threshold: float) -> RunRecording:
    """The recording labelled again in a scratch folder, with its run's own pins. The run stays as it is."""
    manifest = one.run.manifest.model_copy(deep=True)
    lowest = STORED_MIN_SCORE if manifest.models else 0
    if not lowest <= threshold <= 1:
        raise InputError(
            f"thresholds: {threshold:g} is outside the stored scores, which are from {lowest} to 1"
        )
    manifest.scene = manifest.scene.model_copy(update={"box_threshold": threshold})
    manifest.store, manifest.recordings = one.run.folder / manifest.store, {}
    if not manifest.store.is_dir():
        raise InputError(f"{manifest.store} is missing, and a sweep needs it. Label the run again.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        again = Run(Path(scratch), manifest)
        again.write_manifest()  # an existing run keeps its device, so torch is not even imported
        manifest.recordings = {one.name: one.entry}
        _label_quietly(again)
        same_detections = manifest.detections_sha256.items() <= one.run.manifest.detections_sha256.items()
        if again.entry(one.name).sha256 != one.entry.sha256 or not same_detections:
            raise InputError(
                f"{one.run.folder}: the inputs of '{one.name}' have changed. Label the run again."
            )
        return replace(one, labels=RunLabels.read(again, one.name, None, "score"))


def _label_quietly(run: Run) -> None:
    """The recording's warnings were given when it was first labelled."""
    level = batch.log.level
    batch.log.setLevel(logging.ERROR)
    try:
        batch.label_into(run, run.manifest.precision, _StoreOnly(), silent)
    finally:
        batch.log.setLevel(level)
