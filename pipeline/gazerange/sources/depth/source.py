"""The `depth` rule as a source, with metres from a model or from `--depth`."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from gazerange.arrays import Floats
from gazerange.camera import ASSUMED_FIELD_OF_VIEW_DEG
from gazerange.inference.depth import MeasureDepth
from gazerange.inference.request import Request
from gazerange.sources.depth.samples import sample_of_frames
from gazerange.sources.depth.scale import depth_scale, lens_of
from gazerange.sources.source import NO_LABEL, Answer, Evidence, Inputs, Prediction, Source, answer_table

# Standard deviations of the logarithm of a distance. They are assumed, not fitted, and shape only confidence.
TABLE_ERROR, MODEL_ERROR, SHARED_ERROR = 0.1, 0.2, 0.5

log = logging.getLogger(__name__)


class _MetresInBins(Source):
    gives_probabilities = True

    @property
    def pools_fixations(self) -> bool:
        return False  # a frame's label is always the bin of its own distance_m

    def from_metres(self, frame_indices: pd.Index, readings_m: Floats, errors: Floats | float) -> Prediction:
        """`readings_m` is frames x equally likely distances, which lie far apart at a depth edge."""
        logs = np.log(np.where(readings_m > 0, readings_m, np.nan))
        metres = np.median(np.where(readings_m > 0, readings_m, np.nan), axis=1)
        scores = pd.DataFrame(0.0, frame_indices, [*self.scene.labels, NO_LABEL])
        answers = answer_table(frame_indices, [Answer()] * len(metres)).assign(distance_m=metres)

        def chance_under(edge_m: float) -> Floats | float:
            return ndtr((np.log(edge_m) - logs) / np.reshape(errors, (-1, 1))).mean(axis=1) if edge_m else 0

        for label, span in self.scene.bins.items():
            scores[label] = np.nan_to_num(chance_under(span.under_m) - chance_under(span.from_m))
            answers.loc[(span.from_m <= metres) & (metres < span.under_m), "label"] = label
        scores[NO_LABEL] = (1 - scores.sum(axis=1)).clip(lower=0)
        answers.loc[answers["label"] == NO_LABEL, "reason"] = "outside_bins"
        answers.loc[np.isnan(metres), "reason"] = "no_depth"
        return Prediction(scores, answers, lambda indices: [Evidence([])] * len(indices))


class GivenDepth(_MetresInBins):
    distance_source = "depth_file"

    def predict(self, frames: pd.DataFrame, inputs: Inputs) -> Prediction:
        assert inputs.depth_m is not None
        indices = frames.index[frames["reason"] == ""]
        return self.from_metres(indices, inputs.depth_m[indices, None], TABLE_ERROR)


@dataclass
class EstimatedDepth(_MetresInBins):
    distance_source = "depth_model"

    _scale: float | None = None

    def scale(self, inputs: Inputs) -> float:
        if self._scale is None:
            self._scale = depth_scale(self.scene, inputs.executor)
        return self._scale

    def plan(self, frames: pd.DataFrame, inputs: Inputs) -> Sequence[Request]:
        if inputs.recording.camera is None:
            log.warning(
                "%s has no camera calibration, so its metres assume a view %d degrees wide.",
                *(inputs.recording.path, ASSUMED_FIELD_OF_VIEW_DEG),
            )
        self.scale(inputs)  # a faulty example is reported before the long part
        return self._requests(frames, sample_of_frames(frames[frames["reason"] == ""]), inputs)

    def predict(self, frames: pd.DataFrame, inputs: Inputs) -> Prediction:
        rows = frames[frames["reason"] == ""]
        if rows.empty:
            return self.all_or_nothing({})
        samples = sample_of_frames(rows)
        results = inputs.executor.results(inputs.video, self._requests(frames, samples, inputs))
        readings_m = np.array(results)[np.unique(samples, return_inverse=True)[1]] * self.scale(inputs)
        # Outside a fixation, the gaze may have left the place where its sample was taken.
        is_shared = rows["fixation_id"].isna() & (samples != samples.index)
        prediction = self.from_metres(rows.index, readings_m, np.where(is_shared, SHARED_ERROR, MODEL_ERROR))
        return prediction._replace(depth_scale=self.scale(inputs))

    def _requests(self, frames: pd.DataFrame, samples: pd.Series, inputs: Inputs) -> list[MeasureDepth]:
        camera = lens_of(inputs.video, inputs.recording.camera)
        gaze_px = frames.loc[np.unique(samples), ["gaze_x", "gaze_y"]].round(1)
        return [
            MeasureDepth(index, (x, y), camera, self.scene.depth_side_px)
            for index, x, y in gaze_px.itertuples()
        ]
