"""The columns of a run's two tables, in order. docs/runs.md says what each means."""

from typing import Any

from gazerange.tables import Column

SINCE_FORMAT_2 = (
    "confidence",
    "participant",
    "time_s",
    "final_object",
    "distance_source",
    "vergence_dioptres",
)


def _columns(**kinds: Any) -> dict[str, Column]:
    return {name: Column([name], kind, required=name not in SINCE_FORMAT_2) for name, kind in kinds.items()}


FRAME_COLUMNS = _columns(
    timestamp="time_ns",
    frame_index="integer",
    auto="text",
    gaze_x="number",
    gaze_y="number",
    fixation_id="integer",
    object="text",
    score="number",
    reason="text",
    final="text",  # `auto`, unless a reviewer corrected the fixation
    distance_m="number",
    vergence_label="text",
    vergence_confidence="number",
    confidence="number",
    participant="text",
    time_s="number",  # from the first frame
    final_object="text",  # `object`, unless a reviewer corrected the fixation
    distance_source="text",
    vergence_dioptres="number",
)

FIXATION_COLUMNS = _columns(
    fixation_id="integer",
    start_timestamp="time_ns",
    end_timestamp="time_ns",
    auto="text",
    final="text",
    share="number",  # of its frames that have its most frequent label
    frames="integer",  # with video and within the task; 0 means there is nothing for a person to label
    middle_frame="integer",  # empty where `frames` is 0
    gaze_x="number",  # on the middle frame
    gaze_y="number",
    object="text",
    score="number",
    distance_m="number",
    vergence_label="text",
    vergence_confidence="number",
    confidence="number",
    final_object="text",  # `object`, unless a reviewer corrected the fixation
    distance_source="text",
    vergence_dioptres="number",
)

# The fixation table's columns that `Recording.fixations` has too, and their names there.
SPAN_COLUMNS = {"fixation_id": "fixation_id", "start_timestamp": "start_ns", "end_timestamp": "end_ns"}
