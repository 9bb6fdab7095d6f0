"""The recordings that the teaching page shows."""

from functools import cache, lru_cache
from pathlib import Path

from gazerange.errors import InputError
from gazerange.recordings.filler import is_filler_frame
from gazerange.recordings.recording import Recording
from gazerange.scenes.loading import validated
from gazerange.scenes.parts import Example
from gazerange_annotate.pictures import jpeg
from gazerange_annotate.teach_views import Mark, Place
from gazerange_annotate.varied_frames import varied_frames

KEPT_PICTURES = 256


class Footage:
    """The recordings on offer, by name."""

    def __init__(self, recordings: dict[str, Recording]) -> None:
        self.recordings = recordings
        self.picture = lru_cache(KEPT_PICTURES)(self._picture)
        self.varied_frames = cache(lambda name: varied_frames(self.named(name).require_video()))

    def named(self, name: str) -> Recording:
        if name not in self.recordings:
            raise InputError(f"There is no recording '{name}'.")
        return self.recordings[name]

    def teachable(self, place: Place) -> Path:
        """The recording's path, once the frame is known to be fit for a model."""
        _, is_filler = self.picture(place.recording, place.frame, False)
        if is_filler:
            raise InputError(f"Frame {place.frame} is filler for missing video. Choose another.")
        return self.named(place.recording).path

    def example(self, mark: Mark) -> Example:
        given = mark.model_dump() | {"recording": self.teachable(mark)}
        example = validated(given, Example, "The example")
        width, height = self.named(mark.recording).require_video().size_px
        pixels = example.point or example.box or ()
        if not all(0 <= x <= width for x in pixels[::2]) or not all(0 <= y <= height for y in pixels[1::2]):
            raise InputError("That point is outside the picture.")
        return example

    def _picture(self, name: str, frame_index: int, small: bool) -> tuple[bytes, bool]:
        """The JPEG, and whether it is filler."""
        [(_, frame)] = self.named(name).require_video().decoded([frame_index])
        return jpeg(frame, small), is_filler_frame(frame)
