"""Things and textures cut from the photographs that ship inside our dependencies."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as ImageFile

from gazerange.arrays import Floats, Image

# Read as files: the packages' own loaders are slow to import, and some may download.
FILES = {
    "astronaut": "skimage/data/astronaut.png",
    "brick": "skimage/data/brick.png",
    "cat": "skimage/data/chelsea.png",
    "cup": "skimage/data/coffee.png",
    "flower": "sklearn/datasets/images/flower.jpg",
    "grass": "skimage/data/grass.png",
    "gravel": "skimage/data/gravel.png",
    "motorcycle": "skimage/data/motorcycle_left.png",
    "palace": "sklearn/datasets/images/china.jpg",
    "person": "matplotlib/mpl-data/sample_data/grace_hopper.jpg",
    "rocket": "skimage/data/rocket.jpg",
}

# Each thing's photograph, and its outline there as x,y pairs.
OUTLINES = {
    "cup": (
        "cup",
        "290,17 335,23 372,42 398,72 409,112 405,155 390,200 368,240 335,275 290,288 250,280 236,296 217,307"
        " 200,299 195,275 203,245 210,232 188,190 174,150 170,110 180,72 206,42 245,23",
    ),
    "person": (
        "person",
        "258,22 292,30 325,42 348,62 350,82 367,88 371,140 364,185 372,195 368,240 345,275 335,312 365,340"
        " 430,365 485,388 500,410 511,450 511,599 12,599 22,490 40,410 58,385 110,365 175,338 196,312 170,300"
        " 158,270 157,220 153,200 162,160 153,120 158,100 172,88 176,62 200,42 228,30",
    ),
    "motorcycle": (
        "motorcycle",
        "92,205 110,196 142,198 140,165 175,157 215,168 255,188 300,194 345,186 365,160 350,140 385,118"
        " 440,125 470,118 500,112 498,78 515,76 524,118 560,120 566,160 552,186 548,215 568,262 600,268"
        " 642,295 640,315 668,345 684,390 675,430 645,450 600,443 555,408 520,360 507,315 513,280 495,240"
        " 478,255 470,300 478,335 455,365 400,378 345,378 285,372 255,385 215,402 170,392 135,355 121,310"
        " 128,268 152,240 135,236 114,247 112,228",
    ),
    "cat": (
        "cat",
        "50,0 375,0 378,25 350,70 360,110 352,160 335,200 322,250 290,280 240,284 170,265 110,232 55,185"
        " 30,120 32,55",
    ),
    "flower": (
        "flower",
        "315,85 360,100 400,125 428,170 445,215 436,275 405,320 360,345 305,358 250,342 205,312 178,265"
        " 170,220 180,165 205,122 260,95",
    ),
    "shuttle": (
        "astronaut",
        "412,0 428,8 436,40 446,42 453,70 453,230 462,270 430,288 368,288 362,245 354,225 376,180 377,80"
        " 392,42 397,12",
    ),
}


@dataclass(frozen=True, eq=False)
class Cutout:
    image: Image
    outline: Floats  # N x 2, in the image's pixels

    @classmethod
    def whole(cls, image: Image) -> "Cutout":
        bottom, right = image.shape[0] - 1, image.shape[1] - 1
        return cls(image, np.array([[0, 0], [right, 0], [right, bottom], [0, bottom]], dtype=np.float64))

    @property
    def size_px(self) -> Floats:
        return np.array(self.image.shape[1::-1], dtype=np.float64)

    @cached_property
    def mask(self) -> Image:
        blank = np.zeros(self.image.shape[:2], np.uint8)
        return cv2.fillPoly(blank, [self.outline.astype(np.int32)], 255)


@cache
def photograph(name: str) -> Image:
    package, _, within = FILES[name].partition("/")
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is a dependency"
    with ImageFile.open(Path(spec.origin).parent / within) as file:
        return np.asarray(file.convert("RGB"))


@cache
def cutout(name: str) -> Cutout:
    source, pairs = OUTLINES[name]
    outline = np.array([pair.split(",") for pair in pairs.split()], dtype=np.int64)
    (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
    image = photograph(source)[top : bottom + 1, left : right + 1].copy()
    return Cutout(image, (outline - [left, top]).astype(np.float64))


def tinted(image: Image, gains_rgb: Floats) -> Image:
    return cv2.transform(image, np.diag(gains_rgb))


def random_part(name: str, size_px: tuple[int, int], least_share: float, rng: np.random.Generator) -> Image:
    """Some of a photograph, perhaps mirrored, stretched to the size."""
    image = photograph(name)
    full = np.array(image.shape[:2])
    height, width = part = (full * rng.uniform(least_share, 1)).astype(int)
    top, left = rng.integers(0, full - part + 1)
    crop = image[top : top + height, left : left + width][:, :: rng.choice([-1, 1])]
    return cv2.resize(crop, size_px, interpolation=cv2.INTER_LINEAR)


def with_grain(image: Image, strength: float) -> Image:
    """Fine detail, which an enlarged photograph lacks and a real scene has."""
    height, width = image.shape[:2]
    grain = cv2.copyMakeBorder(photograph("grass"), 0, height, 0, width, cv2.BORDER_REFLECT)[:height, :width]
    return cv2.addWeighted(image, 1, grain, strength, -120 * strength)
