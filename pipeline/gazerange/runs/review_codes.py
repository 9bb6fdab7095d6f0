"""A reviewer's decisions as codes to learn from."""

import math
from collections.abc import Iterator

from gazerange.runs.corrections import corrections_path
from gazerange.runs.decisions import Decision, read_decisions
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.scenes.codes import SKIP
from gazerange.scenes.parts import Code
from gazerange.scenes.scene import Scene

SAME_POINT_SHARE = 0.02  # of the picture's width: an earlier code this near a fixation's gaze is about it


def why_it_cannot_learn(run: Run) -> str:
    """A sentence, or nothing for a run that learns from codes."""
    manifest = run.manifest
    if manifest.scene.rule != "objects":
        cause = f'The "{manifest.scene.rule}" rule'
    elif manifest.detections:
        cause = "A run made with --detections"
    elif manifest.method == "paper":
        cause = "The paper's method"
    else:
        return ""
    return f"{cause} does not learn from corrections. They set `final` for their own fixations only."


def review_codes(run: Run, scene: Scene) -> Iterator[Code]:
    """A code for each decision whose gaze is in the picture. What was skipped or undone is SKIP."""
    for name, entry in run.recordings.items():
        fixations = run.fixation_labels(name)
        decisions = read_decisions(corrections_path(run.folder, name), fixations, labels_of(run))
        if not decisions:
            continue
        width, height = run.open_recording(name).require_video().size_px
        earlier = _codes_by_fixation(run, name, scene)
        is_inside = fixations["gaze_x"].between(0, width - 1) & fixations["gaze_y"].between(0, height - 1)
        for row in fixations[is_inside & fixations["fixation_id"].isin(decisions)].to_dict("records"):
            label = _code_label(decisions[row["fixation_id"]], scene)
            x, y = round(row["gaze_x"], 1), round(row["gaze_y"], 1)
            # The last code for a point counts, so taking an earlier one's point replaces it.
            same = [
                code.model_copy(update={"label": label})
                for code in earlier.get(row["fixation_id"], [])
                if math.dist((code.x, code.y), (x, y)) <= SAME_POINT_SHARE * width
            ]
            yield from same or [Code(recording=entry.path, frame=row["middle_frame"], x=x, y=y, label=label)]


def _code_label(decision: Decision, scene: Scene) -> str:
    """The object, unless the scene has since dropped it or given it another label."""
    label = scene.object_labels.get(decision.object)
    if label is not None and (label or "none") == decision.label:
        return decision.object
    return decision.label or SKIP


def _codes_by_fixation(run: Run, name: str, scene: Scene) -> dict[int, list[Code]]:
    fixation_of_frame = run.frame_labels(name, "fixation_id")["fixation_id"].dropna().to_dict()
    found: dict[int, list[Code]] = {}
    for code in scene.coded:
        if code.recording == run.entry(name).path and code.frame in fixation_of_frame:
            found.setdefault(fixation_of_frame[code.frame], []).append(code)
    return found
