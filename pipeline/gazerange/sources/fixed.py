"""The `fixed` rule as a source."""

import pandas as pd

from gazerange.rules.events import fixed_distances
from gazerange.sources.source import Answer, Inputs, Prediction, Source, gaze_to_label


class Fixed(Source):
    @property
    def pools_fixations(self) -> bool:
        return False  # an interval's edge is exact, even within a fixation

    def predict(self, frames: pd.DataFrame, inputs: Inputs) -> Prediction:
        recording = inputs.recording
        labels = fixed_distances(recording.frame_times_ns, recording.events, self.scene).tolist()
        return self.all_or_nothing({index: Answer(labels[index]) for index in gaze_to_label(frames)})
