"""Recognising outlined objects in other pictures, by each patch's nearest neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch

from gazerange.arrays import Floats, Image
from gazerange.detections import Detection, Point
from gazerange.models.dinov2 import PATCHES_ACROSS, PatchEncoder
from gazerange.models.onednn import linear
from gazerange.outlines import fill, trace, transformed, trimmed_by_colour
from gazerange.rules.objects import area_px
from gazerange.tracking.crops import Crop

COUNTER_EXAMPLE = ""  # the name of what is learnt like an object, and never reported

# Similarities are cosines between patch descriptions.
NEIGHBOURS = 10
MIN_SIMILARITY = 0.45  # below this a patch is something never taught, whatever it is nearest to
LOOK_ALIKE = 0.75  # an unmarked patch this like an object may be more of it, such as the next tree
MIN_AREA_PATCHES = 1.5  # DINOv2 uses lone patches of plain areas as scratch space, and those match anything
MAX_OBJECT_PATCHES, MAX_BACKGROUND_PATCHES = 2048, 8192  # so that many lessons cost no more than a few
MAP_STEPS = 8  # outlines are traced at this many steps to a patch


class Lesson(NamedTuple):
    """Patch descriptions from one picture."""

    objects: dict[str, torch.Tensor]
    unmarked: torch.Tensor


def learn(
    encoder: PatchEncoder,
    image_rgb: Image,
    outlined: Sequence[Detection],
    crops: Sequence[Crop],
    mirrored: Sequence[Crop] = (),
    doubtful: Sequence[Detection] = (),
) -> Lesson:
    """Describe the crops, and sort their patches by object. Doubtful areas teach nothing."""
    size_px = image_rgb.shape[1], image_rgb.shape[0]
    names = sorted({detection.name for detection in outlined})
    unmarked, unused = len(names), len(names) + 1
    owners = np.where(fill(doubtful, size_px), np.uint8(unused), np.uint8(unmarked))
    for detection in sorted(outlined, key=area_px, reverse=True):  # the smaller is in front
        owners[fill([detection], size_px)] = names.index(detection.name)

    def views(picture: Image) -> list[Image]:
        return [*(crop.of(picture) for crop in crops), *(crop.of(picture)[:, ::-1] for crop in mirrored)]

    features = encoder.describe(views(image_rgb)).flatten(0, 1)
    owner_views = views(owners)

    def patches_of(owner: int) -> torch.Tensor:
        grid = (PATCHES_ACROSS, PATCHES_ACROSS)
        masks = ((view == owner) * np.uint8(255) for view in owner_views)
        shares = np.stack([cv2.resize(mask, grid, interpolation=cv2.INTER_AREA) for mask in masks])
        return features[torch.from_numpy(shares.ravel() > 127).to(features.device)]

    return Lesson({name: patches_of(owner) for owner, name in enumerate(names)}, patches_of(unmarked))


def familiarity(lessons: Iterable[Lesson], features: torch.Tensor, crop: Crop, point_px: Point) -> float:
    """How like anything in the lessons, object or not, the 3 x 3 patches around a point are."""
    column, row = ((np.subtract(point_px, crop.box[:2]) / crop.side * PATCHES_ACROSS).astype(int) - 1).clip(
        0, PATCHES_ACROSS - 3
    )
    patches = features.unflatten(0, (PATCHES_ACROSS, -1))[row : row + 3, column : column + 3].flatten(0, 1)
    banks = [bank for lesson in lessons for bank in (lesson.unmarked, *lesson.objects.values())]
    if not any(map(len, banks)):
        return 0.0
    return float(
        torch.cat([_similarities(patches, bank) for bank in banks], dim=1).amax(dim=1).float().mean()
    )


class Recogniser:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        banks = defaultdict(list)
        for lesson in lessons:
            for name, patches in lesson.objects.items():
                if len(patches):
                    banks[name].append(patches)
        self.objects = {
            name: _thinned(patches, MAX_OBJECT_PATCHES) for name, patches in sorted(banks.items())
        }
        if self.objects:
            unmarked = _thinned([lesson.unmarked for lesson in lessons], MAX_BACKGROUND_PATCHES)
            known = torch.cat(list(self.objects.values()))
            likeness = torch.cat([_similarities(block, known).amax(dim=1) for block in unmarked.split(1024)])
            self.background = unmarked[likeness < LOOK_ALIKE]

    def find(
        self, crops: Sequence[Crop], pictures_rgb: Sequence[Image], features: torch.Tensor
    ) -> list[Detection]:
        """Outline every known object in crops of one size, which may adjoin or overlap."""
        if not self.objects:
            return []
        origin = np.array([crop.box[:2] for crop in crops]).min(axis=0)
        side = PATCHES_ACROSS * MAP_STEPS
        step_px = crops[0].side / side
        starts = ((np.array([crop.box[:2] for crop in crops]) - origin) / step_px).round().astype(int)
        width, height = starts.max(axis=0) + side
        similarity = np.zeros((1 + len(self.objects), height, width), np.float32)
        overlaps = np.zeros((height, width), np.float32)
        colours = np.zeros((height, width, 3), np.uint8)
        for (x, y), picture, patches in zip(starts, pictures_rgb, features, strict=True):
            colours[y : y + side, x : x + side] = cv2.resize(
                picture, (side, side), interpolation=cv2.INTER_AREA
            )
            similarity[:, y : y + side, x : x + side] += self._similarity_maps(patches, side)
            overlaps[y : y + side, x : x + side] += 1
        winners = similarity.argmax(axis=0)
        if not winners.any():
            return []
        # A patch beside a thing resembles it, so the raw outline lies about half a patch too far out.
        winners *= trimmed_by_colour(winners > 0, colours, band_px=MAP_STEPS * 5 // 8)
        best = similarity.max(axis=0) / overlaps.clip(min=1)

        found = []
        to_picture = np.column_stack([np.eye(2) * step_px, origin + step_px / 2])
        for winner, name in enumerate(self.objects, start=1):
            count, parts, stats, _ = cv2.connectedComponentsWithStats((winners == winner).astype(np.uint8))
            for part in range(1, count):
                if stats[part, cv2.CC_STAT_AREA] >= MIN_AREA_PATCHES * MAP_STEPS**2:
                    mask = parts == part
                    if outline := trace(mask):
                        thing = Detection.from_outline(name, float(best[mask].mean()), outline)
                        found.append(transformed(thing, to_picture))
        return [thing for thing in found if thing.name != COUNTER_EXAMPLE]

    def _similarity_maps(self, patches: torch.Tensor, side: int) -> Floats:
        """To the background, then to each object, smoothly enlarged to side x side."""
        banks = [self.background, *self.objects.values()]
        nearest = (_similarities(patches, bank).topk(min(NEIGHBOURS, len(bank))).values for bank in banks)
        maps = torch.stack([similarities.float().mean(dim=1) for similarities in nearest])
        maps[0] = maps[0].nan_to_num().clamp(min=MIN_SIMILARITY)
        grids = maps.unflatten(1, (PATCHES_ACROSS, -1)).cpu().numpy()
        return np.stack([cv2.resize(grid, (side, side)) for grid in grids])


def _similarities(patches: torch.Tensor, bank: torch.Tensor) -> torch.Tensor:
    return linear(patches, bank) if len(patches) and len(bank) else patches @ bank.T


def _thinned(banks: Sequence[torch.Tensor], most: int) -> torch.Tensor:
    patches = torch.cat(list(banks))
    if len(patches) <= most:
        return patches
    return patches[np.random.default_rng(0).permutation(len(patches))[:most]]
