"""The JPEG pictures that the pages show, and making them before they are asked for."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from typing import NamedTuple

import av
import cv2
from av.video.reformatter import VideoReformatter

from gazerange.errors import InputError
from gazerange.recordings.video import Video
from gazerange_annotate.worklist import Item, Worklist

SMALL_WIDTH_PX = 560
FULL_QUALITY, SMALL_QUALITY = 85, 70
BATCH = 12  # fixations decoded in one pass, which saves a seek for each
KEPT_PICTURES = 2_000


class Picture(NamedTuple):
    recording: str
    frame: int
    small: bool


def jpeg(frame: av.VideoFrame, small: bool, reformatter: VideoReformatter | None = None) -> bytes:
    scale = min(1.0, SMALL_WIDTH_PX / frame.width) if small else 1.0
    size_px = round(frame.width * scale), round(frame.height * scale)
    bgr = (reformatter or VideoReformatter()).reformat(frame, *size_px, "bgr24").to_ndarray()
    quality = SMALL_QUALITY if small else FULL_QUALITY
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def pictures_of(item: Item) -> list[Picture]:
    context = [Picture(item.recording, frame, True) for frame, _ in item.context]
    return [Picture(item.recording, item.frame, False), *context]


def encode(video: Video, pictures: Iterable[Picture]) -> Iterator[tuple[Picture, bytes]]:
    """Pictures of one video, once each, in one pass."""
    by_frame = {frame: list(same) for frame, same in groupby(sorted(set(pictures)), lambda one: one.frame)}
    reformatters = {False: VideoReformatter(), True: VideoReformatter()}  # slow to set up, so kept
    for frame_index, frame in video.decoded(by_frame):
        for picture in by_frame[frame_index]:
            yield picture, jpeg(frame, picture.small, reformatters[picture.small])


class PictureCache:
    """Works ahead of the page on one thread, and keeps the latest pictures."""

    def __init__(self, worklist: Worklist) -> None:
        self._worklist = worklist
        self._pictures: OrderedDict[Picture, Future[bytes]] = OrderedDict()
        self._lock = threading.Lock()
        self._decoder = ThreadPoolExecutor(1)

    def close(self) -> None:
        self._decoder.shutdown(cancel_futures=True)

    def get(self, picture: Picture, position: int) -> bytes:
        """One of the pictures of the fixation at `position`."""
        items = self._worklist.job.items
        if not 0 <= position < len(items) or picture not in pictures_of(items[position]):
            raise InputError("The list of fixations has changed. Reload this page.")
        future = self.prepare(position)[picture]
        if future.exception():
            with self._lock:  # so that the next request tries again
                self._pictures.pop(picture, None)
        return future.result()

    def prepare(self, position: int) -> dict[Picture, Future[bytes]]:
        """Start on the fixations from `position` on, and return the pictures of that one."""
        upcoming = self._worklist.job.items[position : position + 2 * BATCH]
        with self._lock:
            if any(
                picture not in self._pictures for item in upcoming[:BATCH] for picture in pictures_of(item)
            ):
                for stretch in _forward_stretches(upcoming):
                    self._schedule(stretch)
            futures = {picture: self._pictures[picture] for picture in pictures_of(upcoming[0])}
            for picture in futures:
                self._pictures.move_to_end(picture)
            while len(self._pictures) > KEPT_PICTURES:
                self._pictures.popitem(last=False)
        return futures

    def _schedule(self, stretch: list[Item]) -> None:
        wanted = (picture for item in stretch for picture in pictures_of(item))
        futures = {picture: Future[bytes]() for picture in wanted if picture not in self._pictures}
        if futures:
            self._pictures |= futures
            self._decoder.submit(_fulfil, self._worklist.sources[stretch[0].recording].video, futures)


def _forward_stretches(items: list[Item]) -> list[list[Item]]:
    """Split wherever the next fixation is not further on in the same video, to keep the order of need."""
    stretches: list[list[Item]] = []
    for item in items:
        last = stretches[-1][-1] if stretches else None
        if last is None or last.recording != item.recording or last.frame > item.frame:
            stretches.append([])
        stretches[-1].append(item)
    return stretches


def _fulfil(video: Video, futures: dict[Picture, Future[bytes]]) -> None:
    while futures:
        try:
            for picture, data in encode(video, futures):
                futures.pop(picture).set_result(data)
        except Exception as error:  # it reaches the page; a damaged frame must not take the others with it
            futures.pop(min(futures)).set_exception(error)
