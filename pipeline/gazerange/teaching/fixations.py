"""The study's fixations in one random order, which is the same at every sitting."""

import logging
import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazerange.detections import Point
from gazerange.errors import InputError
from gazerange.labelling.frame_gaze import frame_table
from gazerange.recordings.fixations import detect_fixations
from gazerange.recordings.recording import Recording
from gazerange.scenes.parts import Code
from gazerange.scenes.scene import Scene
from gazerange.sources.appearance.samples import plan_samples
from gazerange.times import NS_PER_MS

# Decoding these is most of what a fixation costs, so they bound how fast someone can code.
CONTEXT_OFFSETS_NS = np.array([-200, -100, 100, 200]) * NS_PER_MS

log = logging.getLogger("gazerange.teach")


class Place(NamedTuple):
    """A point of one frame: what is described, and what a code is about."""

    recording: Path
    frame: int
    gaze_px: Point

    @classmethod
    def of(cls, code: Code) -> "Place":
        return cls(code.recording, code.frame, (code.x, code.y))

    def coded(self, label: str) -> Code:
        x_px, y_px = self.gaze_px
        return Code(recording=self.recording, frame=self.frame, x=x_px, y=y_px, label=label)


class Fixation(NamedTuple):
    recording: str  # its name in the study
    fixation_id: int


class StudyFixations:
    """Those that `label` would label: within the task, and with gaze in the picture."""

    def __init__(self, recordings: Mapping[str, Recording], scene: Scene) -> None:
        self.recordings = recordings
        self.place = cache(self._place)
        self._name_of = {recording.path: name for name, recording in recordings.items()}
        self._frames: dict[str, pd.DataFrame] = {}
        ranks: dict[Fixation, float] = {}
        for name, recording in recordings.items():
            try:
                self._frames[name] = frames = _usable_frames(recording, scene)
            except InputError as error:
                log.warning("No fixation is offered from %s", error)
                continue
            ids = frames["fixation_id"].dropna().unique().tolist()
            # Seeded by recording, so that adding one leaves the others' order as it was.
            draws = np.random.default_rng(zlib.crc32(name.encode())).random(len(ids))
            ranks |= {Fixation(name, one): draw for one, draw in zip(ids, draws.tolist(), strict=True)}
        self.in_random_order = sorted(ranks, key=ranks.__getitem__)
        self._all = set(ranks)

    def __contains__(self, fixation: Fixation) -> bool:
        return fixation in self._all

    def holding(self, code: Code) -> Fixation | None:
        """None for a code from another study, or from between fixations."""
        name = self._name_of.get(code.recording, "")
        if name not in self._frames:
            return None
        fixation_id = self._frames[name]["fixation_id"].get(code.frame, pd.NA)
        return None if pd.isna(fixation_id) else Fixation(name, int(fixation_id))

    def context(self, fixation: Fixation) -> list[tuple[int, Point]]:
        """Some frames before and after its own, each with its gaze."""
        frames, own = self._frames[fixation.recording], self.place(fixation).frame
        times_ns = frames["timestamp"]
        rows = times_ns.searchsorted(times_ns[own] + CONTEXT_OFFSETS_NS).clip(max=len(frames) - 1)
        around = frames.iloc[np.unique(rows)].drop(index=own, errors="ignore")
        return list(zip(around.index, zip(around["gaze_x"], around["gaze_y"], strict=True), strict=True))

    def _place(self, fixation: Fixation) -> Place:
        """The sample by which `label` judges the middle of the fixation."""
        frames = self._frames[fixation.recording]
        own = frames[frames["fixation_id"].isin([fixation.fixation_id])]
        sampling = plan_samples(own)
        sample = sampling.samples[sampling.sample_of_frame[len(own) // 2]]
        recording = self.recordings[fixation.recording]
        # Rounding may have put the gaze on the picture's far edge, where no code can be.
        x_px, y_px = np.minimum(sample.gaze_px, np.subtract(recording.require_video().size_px, 1)).tolist()
        return Place(recording.path, sample.frame_index, (x_px, y_px))


def _usable_frames(recording: Recording, scene: Scene) -> pd.DataFrame:
    # Without a gyroscope, `label` measures head motion from the whole video. That would take too long here.
    fixations = detect_fixations(recording) if recording.fixations is None else recording.fixations
    frames = frame_table(recording, fixations, scene, "fast")
    return frames.loc[frames["reason"] == "", ["timestamp", "gaze_x", "gaze_y", "fixation_id"]]
