"""Finding the faces in one upright picture: proposals from crops, then a second look at the doubtful ones."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from gazerange.arrays import Image
from gazerange.detections import Point
from gazerange.inference.face_crops import Crop, Pyramid
from gazerange.outlines import map_points

if TYPE_CHECKING:
    from gazerange.models.blazeface import BlazeNetwork, Network

PROPOSAL_SHARE = 0.7  # of the least score, which a proposal must reach
SURE_SCORE = 0.75  # needs no second look
# Sides of the second look's crops, in face widths: about what each network was trained on.
SECOND_LOOKS: dict["Network", float] = {"full range": 4.0, "short range": 2.5}
MAX_CUT_FACE_SHARE = 1 / 3  # of the longer side; a larger one hides too much to go without a second look
SAME_FACE_IOU = 0.3


class Look(NamedTuple):
    network: "Network"
    crop: Crop


class Face(NamedTuple):
    score: float
    centre_px: Point
    side_px: float
    look: Look  # that proposed it

    def is_same(self, other: "Face") -> bool:
        apart_px = np.abs(np.subtract(self.centre_px, other.centre_px)).max()
        if self.look.network == "pose" and other.score > SURE_SCORE:  # its size is only a guess
            return bool(apart_px < min(self.side_px / 2, other.side_px) and self.side_px < 3 * other.side_px)
        return bool(apart_px < other.side_px / 3 and 2 / 3 < self.side_px / other.side_px < 4 / 3)


class FaceSearch:
    def __init__(self, image: Image, networks: Mapping["Network", "BlazeNetwork"], min_score: float) -> None:
        self.pyramid, self.networks, self.min_score = Pyramid(image), networks, min_score
        self.max_cut_face_px = MAX_CUT_FACE_SHARE * max(image.shape[:2])

    def faces(self, looks: Sequence[Look]) -> list[Face]:
        proposals = [face for look in looks for face in self._proposed(look, PROPOSAL_SHARE * self.min_score)]
        faces: list[Face] = []
        # The pose network is the slowest and places faces least well, so it only adds to the others.
        for face in sorted(proposals, key=lambda face: (face.look.network == "pose", -face.score)):
            if not any(map(face.is_same, faces)) and self._is_kept(face):
                faces.append(face)
        return faces

    def _is_kept(self, face: Face) -> bool:
        """All three networks take hands for faces now and then, but seldom the same hand."""
        # With its eyes above the picture, a face would fail a second look.
        is_cut = face.centre_px[1] < face.side_px / 3 and face.side_px < self.max_cut_face_px
        if is_cut or face.score > SURE_SCORE:
            return True
        scores = [face.score]
        for network, widths in SECOND_LOOKS.items():
            look = Look(network, Crop(face.centre_px, widths * face.side_px, face.look.crop.turn_deg))
            again = self._proposed(look, self.min_score / 4)
            near = [one for one in again if math.dist(one.centre_px, face.centre_px) < face.side_px / 2]
            scores.append(max((one.score for one in near), default=0.0))
        return bool(np.mean(scores) > self.min_score)

    def _proposed(self, look: Look, min_score: float) -> list[Face]:
        network, crop = self.networks[look.network], look.crop
        scores, boxes = network.faces(self.pyramid.cropped(crop, network.side_px), min_score)
        corner_and_size = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, 2:]])
        best = cv2.dnn.NMSBoxes(corner_and_size.tolist(), scores.tolist(), 0, SAME_FACE_IOU)
        centres_px = map_points(boxes[:, :2], cv2.invertAffineTransform(crop.to_input(network.side_px)))
        sides_px = boxes[:, 2:].max(axis=1) * crop.side_px / network.side_px
        return [
            Face(float(scores[row]), tuple(centres_px[row].tolist()), float(sides_px[row]), look)
            for row in best
            if sides_px[row] >= 1
        ]
