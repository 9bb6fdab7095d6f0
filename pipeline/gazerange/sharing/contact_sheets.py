"""Pages of small frames from the finished video, for a person to check."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from gazerange.arrays import Image
from gazerange.detections import Box, Detection
from gazerange.files import atomic_path
from gazerange.recordings.video import Video
from gazerange.sharing.mosaic import boxes_to_cover

COLUMNS, ROWS = 6, 6
TILE_WIDTH_PX = 400
MAX_STEP_FRAMES = 30  # about a second
YELLOW = (255, 220, 0)


def write_contact_sheets(folder: Path, video: Video, found: Sequence[Sequence[Detection]]) -> list[str]:
    """One page for a short video; for a long one, enough to show a frame a second. Returns their names."""
    step = min(MAX_STEP_FRAMES, -(-video.frame_count // (COLUMNS * ROWS)))
    tiles = (
        _tile(image, frame_index, boxes_to_cover(found, frame_index))
        for frame_index, image in video.frames(range(0, video.frame_count, step))
    )
    names: list[str] = []
    while page := list(islice(tiles, COLUMNS * ROWS)):
        page += [np.zeros_like(page[0])] * (-len(page) % COLUMNS)
        sheet = np.vstack(
            [np.hstack(page[first : first + COLUMNS]) for first in range(0, len(page), COLUMNS)]
        )
        names.append(f"contact_sheet_{len(names) + 1:03}.jpg")
        with atomic_path(folder / names[-1]) as scratch:
            scratch.write_bytes(cv2.imencode(".jpg", cv2.cvtColor(sheet, cv2.COLOR_RGB2BGR))[1].tobytes())
    return names


def _tile(image: Image, frame_index: int, boxes: Sequence[Box]) -> Image:
    scale = TILE_WIDTH_PX / image.shape[1]
    tile: Image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    covered = np.zeros(tile.shape[:2], np.uint8)
    for box in boxes:
        left, top, right, bottom = (round(edge * scale) for edge in box)
        cv2.rectangle(covered, (left, top), (right, bottom), 1, cv2.FILLED)
    cv2.drawContours(tile, cv2.findContours(covered, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], -1, YELLOW)
    caption = str(frame_index)
    cv2.rectangle(tile, (0, 0), (10 + 11 * len(caption), 20), (0, 0, 0), cv2.FILLED)
    cv2.putText(tile, caption, (4, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.5, YELLOW, 1, cv2.LINE_AA)
    return cv2.copyMakeBorder(tile, 2, 2, 2, 2, cv2.BORDER_CONSTANT)
