"""Labelling by the `objects` rule."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np
import pandas as pd

from gazerange.detections import Box, Detection, Point
from gazerange.inference.asking import Asker
from gazerange.inference.finding import Detect, split_boxes
from gazerange.inference.looking import Look
from gazerange.labelling.findings import Findings, FrameView, Verdict, gaze_of
from gazerange.labels import NEVER_LABELLED, Method
from gazerange.outlines import transformed, translation
from gazerange.recordings.recording import Recording
from gazerange.rules.metres import distance_m, is_cut_off
from gazerange.rules.objects import object_at
from gazerange.rules.tolerance import tolerance_of
from gazerange.scenes.scene import Scene
from gazerange.store import unpack
from gazerange.tracking.glances import Sight, plan_glances
from gazerange.tracking.motion import Motion


def by_boxes(frames: pd.DataFrame, recording: Recording, asker: Asker) -> Findings:
    """The paper's way: the detector on every frame."""
    wanted = frames.index[~frames["reason"].isin(NEVER_LABELLED)].tolist()
    stored = asker.ask([Detect(frame_index) for frame_index in wanted])
    boxes = {index: split_boxes(found, asker.recipe)[0] for index, found in zip(wanted, stored, strict=True)}
    return by_given_objects(frames, recording, boxes, asker.recipe.scene, "paper")


def by_given_objects(
    frames: pd.DataFrame,
    recording: Recording,
    found: Mapping[int, list[Detection]],
    scene: Scene,
    method: Method,
) -> Findings:
    if method == "paper":
        found = {index: [replace(thing, outline=()) for thing in things] for index, things in found.items()}
    judge = _Judge(scene, recording, method)
    verdicts = {
        index: judge.verdict(gaze_px, found.get(index, [])) for index, gaze_px in gaze_of(frames).items()
    }
    return Findings(verdicts, lambda frame_index: FrameView(found.get(frame_index, [])))


def by_glances(frames: pd.DataFrame, recording: Recording, asker: Asker, motion: Motion) -> Findings:
    """The fast way: a crop around the gaze, about once a fixation."""
    times_ns, size_px = recording.frame_times_ns, asker.footage.video.size_px
    sights = plan_glances(frames[frames["reason"] == ""], times_ns, motion, size_px)
    glances = sorted({sight.glance for sight in sights.values()})
    # Glances share keyframes only where there are phrases. Otherwise each stands, and is stored, alone.
    stretch = Look.batch_frames if asker.recipe.phrases else 1
    looks = [
        Look(tuple(group)) for _, group in groupby(glances, lambda glance: glance.frame_index // stretch)
    ]
    seen = [answer for answers in asker.ask(looks) for answer in answers]
    searched = {frame_index: box for frame_index, box, _ in seen}
    found = {frame_index: unpack(things) for frame_index, _, things in seen}
    closest = {frame_index: sight.refined(frame_index, found) for frame_index, sight in sights.items()}
    judge, gaze_px = _Judge(asker.recipe.scene, recording, "fast"), gaze_of(frames)

    @cache
    def judged(sight: Sight) -> Verdict:
        return judge.verdict(
            sight.point_px, found[sight.glance.frame_index], searched[sight.glance.frame_index]
        )

    def verdict(frame_index: int) -> Verdict:
        close, wide = judged(closest[frame_index]), judged(sights[frame_index])
        # A close look tells best what the gaze is on, and the wide one how large that is.
        return close._replace(distance_m=wide.distance_m) if close.object == wide.object else close

    def view(frame_index: int) -> FrameView:
        if (sight := closest.get(frame_index)) is None:
            return FrameView([])
        shift = translation(*np.subtract(gaze_px[frame_index], sight.point_px))
        return FrameView([transformed(thing, shift) for thing in found[sight.glance.frame_index]])

    return Findings({frame_index: verdict(frame_index) for frame_index in sights}, view)


class _Judge:
    def __init__(self, scene: Scene, recording: Recording, method: Method) -> None:
        self.scene, self.camera = scene, recording.camera
        width, height = recording.require_video().size_px
        self.picture: Box = (0, 0, width, height)
        self.tolerance_px = tolerance_of(scene, method).in_px(self.camera, width)

    def verdict(self, gaze_px: Point, things: list[Detection], searched: Box | None = None) -> Verdict:
        """`searched` is the part of the picture that `things` were looked for in, if not all of it."""
        if (thing := object_at(gaze_px, things, self.tolerance_px)) is None:
            return Verdict(reason="no_object")
        known = self.scene.objects[thing.name]
        metres = np.nan
        if known.size_cm and self.camera and not is_cut_off(thing, searched or self.picture):
            metres = distance_m(thing, known.size_cm, self.camera)
        return Verdict(
            known.distance or "", thing.name, thing.score, "" if known.distance else "no_object", metres
        )
