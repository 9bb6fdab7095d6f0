"""The words that label tables are written in."""

from typing import Literal, get_args

Distance = Literal["near", "middle", "far"]
DISTANCES: tuple[Distance, ...] = get_args(Distance)

Reason = Literal[
    "no_video",
    "outside_task",
    "no_gaze",
    "not_worn",
    "blink",
    "gaze_outside_frame",
    "no_object",
    "no_anchor",
    "outside_zones",
]
REASONS: tuple[Reason, ...] = get_args(Reason)
# Frames with these reasons are shown to no model and no person.
NEVER_LABELLED = ("no_video", "outside_task")

Method = Literal["fast", "paper"]

COLOURS = {"near": "#e69f00", "middle": "#009e73", "far": "#56b4e9", "unassigned": "#d5dae1"}
