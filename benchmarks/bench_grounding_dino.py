"""One detector call, stock against tuned: Grounding DINO with random weights, and DETR with its real ones."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import skimage.data

from benchmarks.measure import print_table, seconds
from benchmarks.random_grounding_dino import OUTDOOR_PHRASES, differences, save_random_grounding_dino
from gazerange.arrays import Image
from gazerange.models.detectors import load_detector
from gazerange.models.device import choose_device
from gazerange.models.lock import resolve


def main(work: Path, quick: bool) -> None:
    folder = work / "random-grounding-dino"
    if not (folder / "processor_config.json").exists():
        save_random_grounding_dino(folder)
    frame = cv2.resize(skimage.data.astronaut()[:384], (1600, 1200))
    short_side_px, device = 240 if quick else 800, choose_device()
    print(f"{short_side_px * 4 // 3}x{short_side_px} on {device}, from a 1600x1200 frame to boxes\n")

    stock, tuned = (load_detector(resolve(str(folder)), device, tuned) for tuned in (False, True))
    # This comes first, and so also warms both up.
    gaps = differences(stock, tuned, frame, OUTDOOR_PHRASES, short_side_px)
    stock_s, tuned_s = (
        seconds(partial(each.detect, frame, OUTDOOR_PHRASES, min_score=0.35, short_side_px=short_side_px), 2)
        for each in (stock, tuned)
    )
    print_table(
        ["Detector", "Stock (s)", "Tuned (s)", "Ratio"],
        [_row("Grounding DINO tiny, float32", stock_s, tuned_s), *_detr_rows(frame, short_side_px, device)],
    )
    print_table(
        ["Grounding DINO, stock against tuned", "Difference"],
        [(name, f"{gap:.2g}") for name, gap in gaps.items()],
    )


def _detr_rows(frame: Image, short_side_px: int, device: str) -> Iterator[tuple[str, ...]]:
    def timed(tuned: bool, precision: str = "float32") -> float:
        detr = load_detector(resolve("detr-resnet-50"), device, tuned, precision)
        return seconds(
            partial(detr.detect, frame, ["person"], min_score=0.35, short_side_px=short_side_px), 3
        )

    stock_s = timed(False)
    for precision in ("float32", "bfloat16"):
        yield _row(f"DETR, {precision}", stock_s, timed(True, precision))


def _row(name: str, stock_s: float, tuned_s: float) -> tuple[str, ...]:
    return name, f"{stock_s:.2f}", f"{tuned_s:.2f}", f"{stock_s / tuned_s:.1f}x"
