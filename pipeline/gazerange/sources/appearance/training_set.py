"""Descriptions with what is known of them, whether from examples, codes or the detector."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from gazerange.arrays import Bools, Floats, Ints
from gazerange.inference.description import Quantised, unit_length
from gazerange.scenes.scene import Scene
from gazerange.sources.source import NO_LABEL

UNMARKED, NONE = 0, 1  # the classes of what nobody marked, and of what someone said is nothing

LOOK_ALIKE = 0.75  # cosine; what is this like a thing may be more of it, such as the next tree
CODE_WEIGHT = 10  # a frame's patches repeat each other, and codes do not
BESIDE_WEIGHT = 0.5  # against a class; more would shrink thin things, and less would swell them
MAX_ROWS_OF_CLASS, MAX_UNMARKED_ROWS = 400, 1600


class Origin(IntEnum):
    EXAMPLE, CODE, DETECTOR = range(3)


class Classes(NamedTuple):
    """What the classifier tells apart: UNMARKED, NONE, each object, and the rest of each label."""

    objects: tuple[str, ...]  # "" where the class is not one
    labels: tuple[str, ...]

    @classmethod
    def of(cls, scene: Scene) -> "Classes":
        return cls(
            ("", "", *scene.objects, *[""] * len(scene.labels)),
            (NO_LABEL, NO_LABEL, *scene.object_labels.values(), *scene.labels),
        )

    def named(self, name: str) -> int:
        """An object's class, or else a label's own; anything else is NONE."""
        if name and name in self.objects:
            return self.objects.index(name)
        own = (number for number, pair in enumerate(zip(*self, strict=True)) if name and pair == ("", name))
        return next(own, NONE)


class Rows(NamedTuple):
    features: Quantised
    classes: Ints
    origins: Ints
    # Rows x classes, for unmarked rows. Nobody looked for the class there; the row lies just beside it.
    unsearched: Bools
    beside: Bools

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def strata(self) -> Ints:
        """The classes, and one more for what lies just beside a thing, since that places its edge."""
        is_beside = (self.classes == UNMARKED) & self.beside.any(axis=1)
        return np.where(is_beside, self.beside.shape[1], self.classes)

    def taken(self, which: Ints | Bools) -> "Rows":
        columns: list[Any] = [column[which] for column in self]
        return Rows(*columns)


class TrainingSet(NamedTuple):
    """Rows from whole frames, and rows from close-ups."""

    whole: Rows
    close: Rows

    @classmethod
    def joined(cls, parts: Sequence["TrainingSet"]) -> "TrainingSet":
        return cls(*map(Rows.joined, zip(*parts, strict=True)))


def thinned(rows: Rows) -> Rows:
    """So that many frames cost no more to fit than a few. Every code stays."""
    kept = []
    for origin, number in np.unique(np.column_stack([rows.origins, rows.strata]), axis=0):
        members = np.flatnonzero((rows.origins == origin) & (rows.strata == number))
        most = MAX_UNMARKED_ROWS if number == UNMARKED else MAX_ROWS_OF_CLASS
        kept.append(
            members if origin == Origin.CODE else np.random.default_rng(0).permutation(members)[:most]
        )
    return rows.taken(np.sort(np.concatenate(kept)))


def possible_classes(rows: Rows, classes: Classes) -> Bools:
    """Rows x classes: whether a row that is truly of that class might have been marked as it is.

    People mark one chair and leave the rest, and detectors miss things, so unmarked is not nothing.
    """
    features, is_unmarked = unit_length(rows.features), rows.classes == UNMARKED
    by_person = rows.origins != Origin.DETECTOR
    names_only_a_label = np.array([not name for name in classes.objects])[rows.classes] & ~is_unmarked
    could_be = rows.unsearched.copy()
    for number in np.unique(rows.classes[~is_unmarked]):
        members = rows.classes == number
        alike = features @ features[members].T > LOOK_ALIKE
        could_be[:, number] |= is_unmarked & alike.any(axis=1) & ~rows.beside[:, number]
        # A person outranks the detector, and a code of "near" agrees with any near object that it looks like.
        could_be[:, number] |= ~by_person & alike[:, by_person[members]].any(axis=1)
        same_label = np.array(classes.labels)[rows.classes] == classes.labels[number]
        could_be[:, number] |= names_only_a_label & same_label & alike.any(axis=1)
    could_be[np.arange(len(could_be)), rows.classes] = True
    return could_be


def weights(rows: Rows) -> Floats:
    """Balanced within each origin, so that adding a phrase leaves what people taught as it was."""
    result = np.zeros(len(rows.classes), np.float32)
    for origin in np.unique(rows.origins):
        members = rows.origins == origin
        strata = rows.strata[members]
        rarity = 1 / np.bincount(strata)[strata]
        rarity[strata != rows.classes[members]] *= BESIDE_WEIGHT
        result[members] = rarity / rarity.mean() * (CODE_WEIGHT if origin == Origin.CODE else 1)
    return result
