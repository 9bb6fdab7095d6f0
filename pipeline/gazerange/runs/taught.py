"""Which parts of a recording a run's labeller was taught on. They never count as validation."""

import numpy as np

from gazerange.arrays import Bools
from gazerange.runs.hashes import video_hash
from gazerange.runs.run import Run
from gazerange.scenes.parts import Code, Example


def taught_fixations(run: Run, name: str) -> set[int]:
    """The ids of a recording's fixations that hold one of the run's codes or examples."""
    if not is_taught(run, name):
        return set()
    ids = run.frame_labels(name, "fixation_id")["fixation_id"]
    return set(ids[taught_frames(run, name)].dropna().tolist())


def taught_frames(run: Run, name: str) -> Bools:
    """For each frame, whether it holds a code or an example, or shares a fixation with one that does."""
    marked = np.isin(np.arange(run.entry(name).frames), _marked_frames(run, name))
    if not marked.any():
        return marked
    ids = run.frame_labels(name, "fixation_id")["fixation_id"]
    return marked | ids.isin(ids[marked].dropna()).to_numpy(bool)


def is_taught(run: Run, name: str) -> bool:
    """Whether any of the run's codes or examples comes from this recording."""
    return bool(_marked_frames(run, name))


def _marked_frames(run: Run, name: str) -> list[int]:
    """A recording is known by its video, so that a copy or a moved study still counts."""
    scene, video = run.manifest.scene, video_hash(run.entry(name).sha256)
    paths = {path for path, sha256 in run.manifest.examples_sha256.items() if sha256 == video}
    marks: list[Code | Example] = [*scene.coded, *(example for _, example in scene.examples)]
    return [mark.frame for mark in marks if mark.recording in paths]
