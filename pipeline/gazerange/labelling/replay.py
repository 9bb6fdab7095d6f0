"""What a finished run's labels rest on, from its store, for drawing."""

from collections.abc import Callable

from gazerange.inference.asking import Asker
from gazerange.inference.recipe import Footage, Recipe
from gazerange.labelling.findings import FrameView
from gazerange.labelling.given_detections import detections_file
from gazerange.labelling.stages import Stages
from gazerange.recordings.video import Video
from gazerange.runs.hashes import video_hash
from gazerange.runs.run import Run

__all__ = ["FrameView", "frame_views"]


def frame_views(run: Run, name: str) -> Callable[[int], FrameView]:
    """The objects and zones on any frame. No model is loaded and no frame decoded."""
    manifest, entry = run.manifest, run.entry(name)
    if manifest.scene.rule == "fixed":
        return lambda frame_index: FrameView([])
    recording = run.open_recording(name)
    # The recorded hashes find the answers, so the examples' videos need not even be present.
    examples = {path: Footage(Video(()), sha256) for path, sha256 in manifest.examples_sha256.items()}
    recipe = Recipe(manifest.scene, manifest.method, manifest.models, manifest.precision, run.store, examples)
    footage = Footage(recording.require_video(), video_hash(entry.sha256))
    detections = detections_file(manifest.detections, name) if manifest.detections else None
    stages = Stages(recording, recipe, Asker(recipe, footage, runner=None), detections)
    surveyed = stages.survey()
    frames = stages.frames(surveyed, run.fixation_spans(name), (0, 0))
    return stages.findings(frames, surveyed.motion).view
