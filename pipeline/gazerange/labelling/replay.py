"""What a finished run's labels rest on, for drawing."""

import logging
from collections.abc import Sequence

from gazerange.inference.task import HashedVideo
from gazerange.labelling.flow import label_frames
from gazerange.labelling.job import executor_for
from gazerange.progress import Progress, silent
from gazerange.runner import Runner
from gazerange.runs.run import Run
from gazerange.sources.choice import source_for
from gazerange.sources.source import Evidence, Inputs

log = logging.getLogger(__name__)


def evidence_on(
    run: Run, name: str, frame_indices: Sequence[int], progress: Progress = silent
) -> list[Evidence]:
    """The objects and zones on these frames. What the run's cache lacks is inferred."""
    manifest, nothing = run.manifest, [Evidence([])] * len(frame_indices)
    if manifest.scene.rule in ("fixed", "depth"):
        return nothing
    if absent := [path for path in manifest.examples_sha256 if not path.exists()]:
        log.warning("No objects are outlined, since %s has moved. `gazerange locate` finds it.", absent[0])
        return nothing
    recording = run.open_recording(name)
    executor = executor_for(run, Runner(), lambda share: progress(f"Outlining {name}", share, 1))
    detections = manifest.given_file("detections", name)
    inputs = Inputs(recording, HashedVideo.of(recording.require_video(), run.cache), executor, detections)
    source = source_for(manifest.scene, manifest.method, manifest.is_from_given_files)
    return label_frames(inputs, source, run.fixation_spans(name)).prediction.evidence(frame_indices)
