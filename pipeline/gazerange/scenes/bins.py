"""Labels as ranges of metres."""

import math
import re
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import NamedTuple

from gazerange.errors import suggestion
from gazerange.labels import DISTANCES

NO_BINS = (
    "the labels have no bins, and labs differ on where near ends. Give yours in a [labels] table, such as "
    "near = { under_m = 0.5 }, middle = { under_m = 2 } and far = {}, each on its own line"
)


class Bin(NamedTuple):
    from_m: float
    under_m: float  # infinite for a label that takes all that is farther

    def holds(self, distance_m: float) -> bool:
        return self.from_m <= distance_m < self.under_m

    def __str__(self) -> str:
        if math.isinf(self.under_m):
            return f"{self.from_m:g} m or more"
        return (
            f"{self.from_m:g} m to under {self.under_m:g} m" if self.from_m else f"under {self.under_m:g} m"
        )


def bins_of(under_m: Mapping[str, float | None]) -> dict[str, Bin]:
    """By label, nearest first. Labels that come before the first `under_m` are not distances."""
    names = list(under_m)
    first = next((number for number, name in enumerate(names) if under_m[name]), None)
    if first is None:
        return {}
    for number, name in enumerate(names[:-1]):
        if not under_m[name] and (number > first or name in DISTANCES):
            raise ValueError(
                f"'{name}' needs an `under_m`, since only the last label can take all that is farther. "
                "Labels that are not distances go first"
            )
    edges_m = {name: under_m[name] or math.inf for name in names[first:]}
    for nearer, farther in pairwise(edges_m):
        if edges_m[farther] <= edges_m[nearer]:
            raise ValueError(
                f"'{farther}' needs a larger `under_m` than '{nearer}' has. List the labels from near to far"
            )
    return {name: Bin(*ends) for name, ends in zip(edges_m, pairwise([0.0, *edges_m.values()]), strict=True)}


def label_of_metres(distance_m: float, bins: Mapping[str, Bin]) -> str:
    return next((name for name, span in bins.items() if span.holds(distance_m)), "")


def fault_in(
    distance: str | float, labels: Collection[str], bins: Mapping[str, Bin], object_label: str | None
) -> str:
    """What is wrong with a `distance`, or ""."""
    if isinstance(distance, str):
        is_metres = re.match(r"[\d.]", distance)
        remedy = "Metres are a bare number, such as 0.35" if is_metres else suggestion(distance, labels)
        return "" if distance in labels else f"no label '{distance}'. {remedy}"
    label = object_label or label_of_metres(distance, bins)
    if not label:
        remedy = "no label's bin reaches that far. Add a last label without `under_m`"
        return f"is {distance:g} m, but {remedy if bins else NO_BINS}"
    if label in bins and not bins[label].holds(distance):
        return f"is {distance:g} m, but the object is named like the label for {bins[label]}"
    return ""
