"""Finding things by words: the one interface to Grounding DINO and DETR."""

import difflib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from gazerange.arrays import Bools, Floats, Image, Ints
from gazerange.detections import Detection, normalise_phrase
from gazerange.errors import InputError
from gazerange.models.coco import COCO_NAMES
from gazerange.models.device import in_batches, large_picture_batch
from gazerange.models.pin import ModelPin
from gazerange.models.weights import model_folder

Precision = Literal["float32", "bfloat16", "float16"]
DETECTOR_ARCHITECTURES = ("grounding-dino", "detr")


class Proposals(NamedTuple):
    """One row for each box that a model gives to one of the phrases."""

    phrase_indices: Ints
    scores: Floats
    boxes: Floats  # centre x, centre y, width and height, as shares of the picture
    doubtful: Bools  # the model finds some class that was not asked for likelier


class Detector(ABC):
    def __init__(self, pin: ModelPin, device: str) -> None:
        self.pin, self.batch_size = pin, large_picture_batch(device)

    def detect(
        self,
        images_rgb: Sequence[Image],
        phrases: Iterable[str],
        *,
        min_score: float,
        text_threshold: float = 0.25,
        short_side_px: int = 800,
        keep_doubtful: bool = False,
    ) -> list[list[Detection]]:
        """For each picture, all of one size: what scores above `min_score`, best first, named by phrase.

        `keep_doubtful` adds, for example, a possible "cell phone" that DETR would rather call "remote".
        """
        names = list(dict.fromkeys(map(normalise_phrase, phrases)))
        check_phrases(self.pin, names)
        if not names:
            return [[] for _ in images_rgb]
        height, width = images_rgb[0].shape[:2]

        def detections(found: Proposals) -> list[Detection]:
            centres, halves = found.boxes[:, :2], found.boxes[:, 2:] / 2
            corners = np.hstack([centres - halves, centres + halves]).clip(0, 1) * [
                width,
                height,
                width,
                height,
            ]
            return [
                Detection(
                    names[found.phrase_indices[row]], float(found.scores[row]), tuple(corners[row].tolist())
                )
                for row in np.argsort(-found.scores, kind="stable")
                if found.scores[row] > min_score and (keep_doubtful or not found.doubtful[row])
            ]

        batches = in_batches(images_rgb, self.batch_size)
        return [
            detections(found)
            for batch in batches
            for found in self.propose(batch, names, text_threshold, short_side_px)
        ]

    @abstractmethod
    def propose(
        self, images_rgb: Sequence[Image], phrases: Sequence[str], text_threshold: float, short_side_px: int
    ) -> list[Proposals]: ...


def check_phrases(pin: ModelPin, phrases: Iterable[str]) -> None:
    """Refuse what this model could never find, before anything is loaded."""
    if pin.architecture not in DETECTOR_ARCHITECTURES:
        raise InputError(
            f"{pin.name} is not a Grounding DINO or DETR detector, but a '{pin.architecture}' model"
        )
    for phrase in map(normalise_phrase, phrases):
        if not phrase:
            raise InputError("A phrase is empty")
        if pin.architecture == "detr" and phrase not in COCO_NAMES:
            raise InputError(
                f"{pin.name} cannot find '{phrase}': it knows only COCO's 80 names. "
                f"The nearest are {', '.join(_nearest_names(phrase))}. grounding-dino-tiny takes any phrase."
            )


def load_detector(pin: ModelPin, device: str, tuned: bool, precision: Precision = "float32") -> Detector:
    """Stock transformers in float32, or a faster form at `precision`."""
    check_phrases(pin, ())
    # Before the imports, which take seconds: a model that cannot be had is reported at once.
    model_folder(pin)
    if pin.architecture == "detr":
        from gazerange.models.detr import Detr, TunedDetr

        return TunedDetr(pin, device, precision) if tuned else Detr(pin, device)
    from gazerange.models.grounding_dino.detector import GroundingDino, TunedGroundingDino

    return TunedGroundingDino(pin, device, precision) if tuned else GroundingDino(pin, device)


def _nearest_names(phrase: str) -> list[str]:
    sharing_a_word = [name for name in COCO_NAMES if set(name.split()) & set(phrase.split())]
    spelt_alike = difflib.get_close_matches(phrase, COCO_NAMES, n=3, cutoff=0)
    return [f"'{name}'" for name in dict.fromkeys(sharing_a_word + spelt_alike)][:3]
