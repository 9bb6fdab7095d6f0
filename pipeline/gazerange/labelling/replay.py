"""What a finished run's labels rest on, from its store, for drawing."""

from collections.abc import Callable
from pathlib import Path

from gazerange.inference.asking import Asker
from gazerange.inference.recipe import Footage, Recipe
from gazerange.labelling.findings import FrameView
from gazerange.labelling.given_detections import detections_file
from gazerange.labelling.job import name_within
from gazerange.labelling.stages import Stages
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.video import Video
from gazerange.runs.run import Run
from gazerange.store import Store

__all__ = ["FrameView", "frame_views"]


def frame_views(run: Run, name: str) -> Callable[[int], FrameView]:
    """The objects and zones on any frame. No model is loaded and no frame decoded."""
    manifest, entry = run.manifest, run.entry(name)
    if manifest.scene.rule == "fixed":
        return lambda frame_index: FrameView([])
    recording = open_recording(entry.path)
    # The recorded hashes find the answers, so the examples' videos need not even be present.
    examples = {Path(path): Footage(Video(()), sha256) for path, sha256 in manifest.examples_sha256.items()}
    store = Store(run.folder / manifest.store)
    recipe = Recipe(manifest.scene, manifest.method, manifest.models, manifest.precision, store, examples)
    footage = Footage.of(
        recording.require_video(), lambda path: entry.sha256.get(name_within(path, entry.path), "")
    )
    detections = detections_file(manifest.detections, name) if manifest.detections else None
    stages = Stages(recording, recipe, Asker(recipe, footage, runner=None), detections)
    surveyed = stages.survey()
    frames = stages.frames(surveyed, run.fixation_spans(name), entry.gaze_offset_px)
    return stages.findings(frames, surveyed.motion).view
