"""One recording, from its files to a label on every frame."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gazerange.inference.asking import Asker
from gazerange.inference.recipe import Recipe
from gazerange.inference.survey import Survey, survey
from gazerange.labelling import by_objects, by_zones
from gazerange.labelling.findings import Findings, Verdict, gaze_of
from gazerange.labelling.frame_gaze import frame_table, gaze_by_frame, outside_frame
from gazerange.labelling.given_detections import read_detections
from gazerange.labelling.voting import steadied
from gazerange.recordings.fixations import detect_fixations
from gazerange.recordings.recording import Recording
from gazerange.rules.events import fixed_distances
from gazerange.tracking.motion import Motion

CONFIDENT_SHARE = 0.8


@dataclass(frozen=True)
class Stages:
    recording: Recording  # as the tracker gave it, with no offset
    recipe: Recipe
    asker: Asker | None  # None without video
    detections: Path | None = None

    def survey(self) -> Survey:
        return survey(self.asker) if self.asker else Survey.unknown(len(self.recording.frame_times_ns))

    def fixations(self, motion: Motion) -> pd.DataFrame:
        """The tracker's, or else detected. A gaze offset never changes them."""
        if self.recording.fixations is not None:
            return self.recording.fixations
        gaze_px = gaze_by_frame(self.recording)[["x_px", "y_px"]].to_numpy()
        return detect_fixations(self.recording, motion.shift_at(gaze_px))

    def frames(
        self, surveyed: Survey, fixations: pd.DataFrame, gaze_offset_px: tuple[float, float]
    ) -> pd.DataFrame:
        recording = self.recording.with_gaze_offset(gaze_offset_px)
        return frame_table(recording, fixations, surveyed.filler, self.recipe.scene, self.recipe.method)

    def findings(self, frames: pd.DataFrame, motion: Motion) -> Findings:
        scene, method = self.recipe.scene, self.recipe.method
        if scene.rule == "fixed":
            distances = fixed_distances(self.recording.frame_times_ns, self.recording.events, scene).tolist()
            return Findings({frame_index: Verdict(distances[frame_index]) for frame_index in gaze_of(frames)})
        size_px = self.recording.require_video().size_px
        assert self.asker
        if self.detections:
            found = read_detections(self.detections, scene, len(frames))
            if scene.rule == "zones":
                return by_zones.by_given_anchors(frames, found, scene.zones, size_px, method)
            return by_objects.by_given_objects(frames, self.recording, found, scene, method)
        if scene.rule == "zones":
            if method == "paper":
                return by_zones.by_tracked_masks(frames, self.asker)
            return by_zones.by_keyframes(frames, self.asker, motion)
        if method == "paper":
            return by_objects.by_boxes(frames, self.recording, self.asker)
        return by_objects.by_glances(frames, self.recording, self.asker, motion)

    def labelled(self, frames: pd.DataFrame, findings: Findings) -> pd.DataFrame:
        """`frames` with the verdicts' columns, and `confident` where nearly a whole fixation agreed."""
        index = pd.Index(list(findings.verdicts), dtype="int64")
        kinds = {name: type(default) for name, default in Verdict._field_defaults.items()}
        verdicts = (
            pd.DataFrame(list(findings.verdicts.values()), index, list(kinds)).astype(kinds).sort_index()
        )
        ids = frames["fixation_id"].reindex(verdicts.index)
        alike = verdicts.groupby([ids, "auto"])["auto"].transform("size") / ids.groupby(ids).transform("size")
        confident = (alike.astype(float) >= CONFIDENT_SHARE) & (verdicts["auto"] != "")
        if self.recipe.method == "fast" and self.recipe.scene.rule != "fixed":
            verdicts = steadied(verdicts, ids)

        table = frames.join(verdicts.drop(columns="reason")).fillna({"auto": "", "object": ""})
        table.loc[verdicts.index, "reason"] = verdicts["reason"]
        outside = outside_frame(table["gaze_x"], table["gaze_y"], self.recording.size_px)
        table.loc[outside & (table["auto"] == "") & (frames["reason"] == ""), "reason"] = "gaze_outside_frame"
        table["confident"] = confident.reindex(table.index, fill_value=False)
        return table.round({"gaze_x": 3, "gaze_y": 3, "score": 3, "distance_m": 3})
