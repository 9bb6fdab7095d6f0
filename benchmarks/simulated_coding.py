"""Sittings of `teach` on made-up descriptions, where the true accuracy is known. No model or page is used."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.cache import Cache
from gazerange.inference.description import GazeDescriptions, quantised
from gazerange.recordings.recording import Recording
from gazerange.recordings.video import Video
from gazerange.recordings.video_writer import write_video
from gazerange.scenes.editing import SceneFile
from gazerange.teaching.describing import Describer
from gazerange.teaching.fixations import Place, StudyFixations
from gazerange.teaching.session import DESCRIBED_AT_ONCE, Choice, Session

LABELS = np.array(["near", "middle", "far"])
FIXATIONS, FEATURES, THINGS = 3000, 48, 18
CARDS_HELD = 3  # as by the page


@dataclass(frozen=True)
class World:
    """Fixations fall on some things, a few of them common and most rare, and each thing has a label."""

    blur: float = 0.5  # how much the looks of one thing vary, against how much things differ
    unrelated_share: float = 0.0  # of fixations, whose label is drawn without regard to the thing
    unrelated_odds: tuple[float, float, float] = (1 / 3, 1 / 3, 1 / 3)

    def draw(self, seed: int) -> tuple[GazeDescriptions, np.ndarray]:
        random = np.random.default_rng(seed)
        commonness = 1 / np.arange(1, THINGS + 1)
        things = random.choice(THINGS, FIXATIONS, p=commonness / commonness.sum())
        # All descriptions have something in common, as real ones do.
        looks = random.normal(size=(2, THINGS, FEATURES)) + 0.6 * random.normal(size=FEATURES)
        views = looks[:, things] + self.blur * random.normal(size=(2, FIXATIONS, FEATURES))
        is_unrelated = random.random(FIXATIONS) < self.unrelated_share
        labels = np.where(is_unrelated, random.choice(3, FIXATIONS, p=self.unrelated_odds), things % 3)
        return GazeDescriptions(*map(quantised, views)), LABELS[labels]


class MadeUpDescriber(Describer):
    def __init__(self, described: GazeDescriptions) -> None:
        super().__init__([], Cache(Path()))
        self._described = described

    def describe(self, places: Iterable[Place]) -> None:
        for place in places:
            self._views[place] = [view[[place.frame]] for view in self._described]


def one_frame_fixations(folder: Path) -> Recording:
    """Only the size of its video is ever read."""
    times_ns = np.arange(FIXATIONS) * 10**8
    write_video(folder / "video.mp4", [np.zeros((16, 16, 3), np.uint8)], times_ns[:1])
    gaze = pd.DataFrame({"timestamp_ns": times_ns, "x_px": 8.0, "y_px": 8.0, "worn": True, "blink": False})
    spans = pd.DataFrame({"fixation_id": range(FIXATIONS), "start_ns": times_ns, "end_ns": times_ns + 1})
    events = pd.DataFrame({"timestamp_ns": times_ns[:1], "name": "recording.begin"})
    return Recording(
        folder, "", times_ns, Video((folder / "video.mp4",)), gaze, spans, events, None, None, ()
    )


class SimulatedSitting:
    def __init__(self, study: StudyFixations, scene_path: Path, world: World, seed: int) -> None:
        self.described, self.labels = world.draw(seed)
        self.session = Session(SceneFile(scene_path), study, MadeUpDescriber(self.described))

    def press(self, keys: int) -> None:
        """In rounds of as many fixations as the page holds. Eight more are described for each key."""
        session = self.session
        for _ in range(keys // CARDS_HELD):
            for _ in range(8 * CARDS_HELD // DESCRIBED_AT_ONCE):
                session.describe_more()
            held: list[Choice] = []
            while len(held) < CARDS_HELD and (choice := session.next_choice(dict(held))):
                held.append(choice)
            for choice in held:
                session.answer(choice, str(self.labels[choice.fixation.fixation_id]))
        session.update_accuracy()

    def true_accuracy(self) -> float:
        predictor = self.session.predictor()
        assert predictor
        return float(np.mean(predictor.predict(self.described) == self.labels))
