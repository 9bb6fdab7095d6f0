"""One recording, from its files to a label on every frame. Start here to follow a frame."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gazerange.arrays import Bools
from gazerange.inference.request import stretches
from gazerange.inference.survey import FindFiller, camera_motion
from gazerange.labelling.deciding import decided
from gazerange.labelling.frame_gaze import frame_table, gaze_by_frame
from gazerange.recordings.fixations import detect_fixations
from gazerange.sources.source import Inputs, Prediction, Source


class LabelledFrames(NamedTuple):
    frames: pd.DataFrame
    prediction: Prediction


def find_fixations(inputs: Inputs) -> pd.DataFrame:
    """The tracker's, or else detected. Without a gyroscope, that takes a pass over the video first."""
    recording = inputs.recording
    if recording.fixations is not None:
        return recording.fixations
    if inputs.video_or_none is None or recording.read_imu() is not None:
        return detect_fixations(recording)
    gaze_px = gaze_by_frame(recording)[["x_px", "y_px"]].to_numpy()
    return detect_fixations(recording, camera_motion(inputs.video, inputs.executor).shift_at(gaze_px))


def label_frames(
    inputs: Inputs,
    source: Source,
    fixations: pd.DataFrame,
    gaze_offset_px: tuple[float, float] = (0, 0),
    only: Bools | None = None,
) -> LabelledFrames:
    """With `only`, the other frames count as outside the task, and are not decoded for it."""
    # 1. Each frame's gaze and fixation, or the reason that it cannot be labelled.
    frames = frame_table(
        inputs.recording.with_gaze_offset(gaze_offset_px), fixations, source.scene, source.method
    )
    wanted = np.ones(len(frames), bool) if only is None else only
    frames.loc[~wanted, "reason"] = "outside_task"

    # 2. One decoding finds the filler frames and does the source's work on the rest.
    if inputs.video_or_none:
        surveys = [
            FindFiller(first, stop) for first, stop in stretches(len(frames)) if wanted[first:stop].any()
        ]
        inputs.executor.prefetch(inputs.video, [*surveys, *source.plan(frames, inputs)])
        is_filler = np.zeros(len(frames), bool)
        for survey, found in zip(surveys, inputs.executor.results(inputs.video, surveys), strict=True):
            is_filler[survey.first : survey.stop] = found
        frames.loc[is_filler, "reason"] = "no_video"

    # 3. Scores for every label, from the cache by now, and from those one label for each fixation.
    prediction = source.predict(frames, inputs)
    return LabelledFrames(decided(frames, prediction, source, inputs), prediction)
