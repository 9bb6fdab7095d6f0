"""The `fixed` rule as a source."""

import numpy as np
import pandas as pd

from gazerange.rules.events import fixed_distances
from gazerange.sources.source import Answer, Inputs, Prediction, Source, gaze_to_label


class Fixed(Source):
    distance_source = "scene"

    @property
    def pools_fixations(self) -> bool:
        return False  # an interval's edge is exact, even within a fixation

    def predict(self, frames: pd.DataFrame, inputs: Inputs) -> Prediction:
        recording = inputs.recording
        distances = fixed_distances(recording.frame_times_ns, recording.events, self.scene).tolist()
        answers = {
            one: Answer(self.scene.label_at(one), distance_m=one if isinstance(one, float) else np.nan)
            for one in set(distances)
        }
        return self.all_or_nothing({index: answers[distances[index]] for index in gaze_to_label(frames)})
