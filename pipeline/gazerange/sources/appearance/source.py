"""The `fast` method for the `objects` rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import softmax

from gazerange.arrays import Floats
from gazerange.inference.description import GazeDescriptions, unit_length
from gazerange.inference.request import STRETCH_FRAMES, Request
from gazerange.sources.appearance.areas import Areas
from gazerange.sources.appearance.classifier import Classifier
from gazerange.sources.appearance.confidence import Calibration
from gazerange.sources.appearance.keyframes import keyframe_rows
from gazerange.sources.appearance.learner import Learner
from gazerange.sources.appearance.samples import plan_samples
from gazerange.sources.appearance.training_set import Classes, TrainingSet
from gazerange.sources.source import NO_LABEL, Answer, Inputs, Prediction, Source, answer_table
from gazerange.tracking.reuse import GazeSample

# With phrases, each such block of a video has its own keyframes and classifier.
BLOCK_FRAMES = 12 * STRETCH_FRAMES


@dataclass
class Appearance(Source):
    gives_probabilities = True

    @cached_property
    def learner(self) -> Learner:
        return Learner(self.scene)

    @property
    def independent_frames(self) -> int:
        return BLOCK_FRAMES if self.scene.object_of_phrase else STRETCH_FRAMES

    def plan(self, frames: pd.DataFrame, inputs: Inputs) -> Sequence[Request]:
        self.learner.taught(inputs.executor)  # a faulty example is reported before the long part
        return plan_samples(frames[frames["reason"] == ""]).requests

    def predict(self, frames: pd.DataFrame, inputs: Inputs) -> Prediction:
        rows, labels = frames[frames["reason"] == ""], [*self.scene.labels, NO_LABEL]
        if rows.empty:
            return self.all_or_nothing({})
        taught = self.learner.taught(inputs.executor)
        calibration = taught.calibration if taught else Calibration()
        scores, answers, areas = [], [], Areas(self.scene, inputs, frames)
        for _, block in rows.groupby(rows.index // BLOCK_FRAMES):
            sampling = plan_samples(block)
            results = inputs.executor.results(inputs.video, sampling.requests)
            described = GazeDescriptions(*map(np.concatenate, zip(*results, strict=True)))
            classifier = self._classifier(sampling.samples, described, inputs)
            logits, familiarity = classifier.judge(described)
            probabilities = calibration.probabilities(logits, familiarity, classifier.classes, labels)
            found = [
                _answer(labels[best], row, classifier.classes)
                for best, row in zip(probabilities.argmax(axis=1), softmax(logits, axis=1), strict=True)
            ]
            areas.add(block.index, sampling, classifier)
            found = areas.with_metres(sampling.samples, found)
            scores.append(probabilities[sampling.sample_of_frame])
            answers += [found[sample] for sample in sampling.sample_of_frame]
        table = pd.DataFrame(np.concatenate(scores), rows.index, labels)
        return Prediction(table, answer_table(rows.index, answers), areas.evidence)

    def _classifier(
        self, samples: list[GazeSample], described: GazeDescriptions, inputs: Inputs
    ) -> Classifier:
        taught = self.learner.taught(inputs.executor)
        if taught and not self.scene.object_of_phrase:
            return taught.classifier
        # Frames between fixations are often blurred, so they are keyframes only where there are no others.
        rows = [row for row, sample in enumerate(samples) if sample.in_fixation] or list(range(len(samples)))
        frame_indices = [samples[row].frame_index for row in rows]
        parts = keyframe_rows(frame_indices, unit_length(described.whole[rows]), self.scene, inputs)
        parts += [taught.training] if taught else []
        return Classifier.fit(TrainingSet.joined(parts), Classes.of(self.scene))


def _answer(label: str, class_probabilities: Floats, classes: Classes) -> Answer:
    """The object is the likeliest class that has this label, if that class is an object."""
    best = int((class_probabilities * [own == label for own in classes.labels]).argmax())
    name = classes.objects[best]
    score = float(class_probabilities[best]) if name or label else np.nan
    return Answer(label, name, score, "" if label else "no_object")
