"""The routes that preview a scene's labels, say how far that has got, and cancel it."""

import math
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from gazerange.detections import Detection
from gazerange.errors import InputError
from gazerange.labelling.preview import PreviewedFixation, Previewer
from gazerange.outlines import trace
from gazerange.reports.run_tables import MEANINGS
from gazerange.rules.zones import Zones, zone_at
from gazerange.scenes.editing import SceneFile
from gazerange_annotate.footage import Footage
from gazerange_annotate.teach_views import Preview, PreviewProgress, Shape

MAX_PREVIEWED = 48
ZONE_GRID_POINTS = 80  # along each side of the picture
ZONE_CAUSES = {
    "near": "Below the near line",
    "middle": "Below the far line, and within its object's width",
    "far": "Above the far line",
}


@dataclass
class _Work:
    progress: PreviewProgress = field(default_factory=PreviewProgress)
    is_cancelled: bool = False

    def report(self, activity: str, done: float, total: float) -> None:
        if self.is_cancelled:
            raise InputError("The preview was cancelled.")
        self.progress = PreviewProgress(activity=activity, done=done, total=total)


def preview_routes(file: SceneFile, footage: Footage, previewer: Previewer) -> APIRouter:
    routes, latest = APIRouter(), _Work()

    @routes.post("")
    def preview(recording: str, count: Annotated[int, Query(ge=1, le=MAX_PREVIEWED)]) -> list[Preview]:
        nonlocal latest
        cancel()
        latest = work = _Work()
        chosen = footage.named(recording)
        fixations = previewer.label_fixations(file.scene(), chosen.path, count, work.report)
        return [_card(fixation, chosen.require_video().size_px) for fixation in fixations]

    @routes.get("/progress")
    def progress() -> PreviewProgress:
        return latest.progress

    @routes.delete("")
    def cancel() -> None:
        latest.is_cancelled = True

    return routes


def _card(fixation: PreviewedFixation, size_px: tuple[int, int]) -> Preview:
    return Preview(
        fixation_id=fixation.fixation_id,
        frame=fixation.frame_index,
        gaze=fixation.gaze_px,
        label=fixation.label,
        object=fixation.object,
        why=_why(fixation),
        shapes=[Shape.of(found) for found in fixation.detections],
        zones=_zone_shapes(fixation.zones, size_px) if fixation.zones else [],
    )


def _why(fixation: PreviewedFixation) -> str:
    if not fixation.label:
        return MEANINGS[fixation.reason]
    if fixation.zones is None:
        return "" if math.isnan(fixation.confidence) else f"Confidence {fixation.confidence:.2f}"
    if zone_at(fixation.gaze_px, fixation.zones) != fixation.label:
        return "The zone of most of this fixation's frames"
    is_estimated = fixation.zones.plate_is_estimated and fixation.label == "near"
    return ZONE_CAUSES[fixation.label] + (", whose place is estimated" if is_estimated else "")


def _zone_shapes(zones: Zones, size_px: tuple[int, int]) -> list[Shape]:
    """The rule itself is asked at a grid of points, so the picture cannot disagree with it."""
    across, down = (np.linspace(0, side, ZONE_GRID_POINTS) for side in size_px)
    grid = np.array([[zone_at((x, y), zones) for x in across] for y in down])
    step_px = np.array([across[1], down[1]])
    outlines = {label: tuple(edge * step_px for edge in trace(grid == label)) for label in ZONE_CAUSES}
    return [Shape.of(Detection.from_outline(label, 1, edges)) for label, edges in outlines.items() if edges]
