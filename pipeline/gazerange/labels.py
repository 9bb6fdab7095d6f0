"""The words that label tables are written in."""

import unicodedata
from collections.abc import Iterable
from typing import Literal, get_args

Distance = Literal["near", "middle", "far"]
DISTANCES: tuple[Distance, ...] = get_args(Distance)  # the labels of a scene that names none
Labels = tuple[str, ...]  # a scene's, in order
RESERVED_WORDS = ("none", "skip", "unassigned")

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
    "no_depth",
    "outside_bins",
]
REASONS: tuple[Reason, ...] = get_args(Reason)
# Frames with these reasons are shown to no model and no person.
NEVER_LABELLED = ("no_video", "outside_task")

# Where a frame's `distance_m` may come from, best first.
DistanceSource = Literal["depth_file", "depth_model", "size", "scene"]
DISTANCE_SOURCES: tuple[DistanceSource, ...] = get_args(DistanceSource)

Method = Literal["fast", "paper"]

# By a label's position: Okabe and Ito's colours, with violet for their black, on which no writing shows.
COLOURS = ("#e69f00", "#009e73", "#56b4e9", "#f0e442", "#cc79a7", "#d55e00", "#0072b2", "#a07be0")
UNASSIGNED_COLOUR = "#d5dae1"


def are_distances(labels: Iterable[str]) -> bool:
    """Only the default labels are known to be distances, from near to far."""
    return tuple(labels) == DISTANCES


def label_colours(labels: Iterable[str]) -> dict[str, str]:
    return dict(zip(labels, COLOURS, strict=False)) | {"unassigned": UNASSIGNED_COLOUR}


def plain_word(cell: str) -> str:
    """A cell without the differences that typing makes: case, spacing and an input method's wide forms."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
