"""One detector call, stock against tuned: Grounding DINO with random weights, and DETR with its real ones."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import cv2
import skimage.data

from benchmarks.measure import print_table, seconds
from benchmarks.random_grounding_dino import OUTDOOR_PHRASES, differences, save_random_grounding_dino
from gazerange.models.detectors import Detector, load_detector
from gazerange.models.device import choose_device
from gazerange.models.lock import resolve
from gazerange.models.precision import choose_precision

FRAME = cv2.resize(skimage.data.astronaut()[:384], (1600, 1200))
SHORT_SIDE_PX = {False: 800, True: 240}  # by whether the run is quick


def main(work: Path, quick: bool) -> None:
    short_side_px, device = SHORT_SIDE_PX[quick], choose_device()
    print(f"{short_side_px * 4 // 3}x{short_side_px} on {device}, from a 1600x1200 frame to boxes\n")
    print_table(
        ["Detector", "Stock (s)", "Tuned (s)", "Ratio"],
        [
            _row("Grounding DINO tiny, float32", *call_times_s(work, quick)),
            *_detr_rows(short_side_px, device),
        ],
    )
    gaps = differences(*_stock_and_tuned(work), FRAME, OUTDOOR_PHRASES, short_side_px)
    print_table(
        ["Grounding DINO, stock against tuned", "Difference"],
        [(name, f"{gap:.2g}") for name, gap in gaps.items()],
    )


@cache
def call_times_s(work: Path, quick: bool) -> list[float]:
    """Stock, then tuned: the best of three calls, since the first warms up."""
    options = {"min_score": 0.35, "short_side_px": SHORT_SIDE_PX[quick]}
    return [
        seconds(partial(one.detect, [FRAME], OUTDOOR_PHRASES, **options), 3) for one in _stock_and_tuned(work)
    ]


def _stock_and_tuned(work: Path) -> list[Detector]:
    folder = work / "random-grounding-dino"
    if not (folder / "processor_config.json").exists():
        save_random_grounding_dino(folder)
    return [load_detector(resolve(str(folder)), choose_device(), tuned) for tuned in (False, True)]


def _detr_rows(short_side_px: int, device: str) -> Iterator[tuple[str, ...]]:
    def timed(tuned: bool, precision: str = "float32") -> float:
        detr = load_detector(resolve("detr-resnet-50"), device, tuned, precision)
        return seconds(
            partial(detr.detect, [FRAME], ["person"], min_score=0.35, short_side_px=short_side_px), 3
        )

    stock_s = timed(False)
    for precision in dict.fromkeys(["float32", choose_precision(device)]):
        yield _row(f"DETR, {precision}", stock_s, timed(True, precision))


def _row(name: str, stock_s: float, tuned_s: float) -> tuple[str, ...]:
    return name, f"{stock_s:.2f}", f"{tuned_s:.2f}", f"{stock_s / tuned_s:.1f}x"
