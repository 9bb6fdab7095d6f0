"""The pictures of the fixations that are coded by keys."""

from functools import lru_cache

from gazerange.errors import InputError
from gazerange.recordings.filler import is_filler_frame
from gazerange.teaching.fixations import Fixation, StudyFixations
from gazerange_annotate.pictures import jpeg

KEPT_FIXATIONS = 32


class FixationPictures:
    def __init__(self, study: StudyFixations) -> None:
        self._study = study
        self._pictures = lru_cache(KEPT_FIXATIONS)(self._decode)

    def is_filler(self, fixation: Fixation) -> bool:
        return not self._pictures(fixation)

    def get(self, fixation: Fixation, frame_index: int) -> bytes:
        pictures = self._pictures(fixation) if fixation in self._study else {}
        if frame_index not in pictures:
            raise InputError("The list of fixations has changed. Reload this page.")
        return pictures[frame_index]

    def _decode(self, fixation: Fixation) -> dict[int, bytes]:
        """Its own frame whole and those around it small, in one pass. Nothing if its own is filler."""
        own = self._study.place(fixation).frame
        around = [frame_index for frame_index, _ in self._study.context(fixation)]
        video, pictures = self._study.recordings[fixation.recording].require_video(), {}
        for frame_index, frame in video.decoded([own, *around]):
            if frame_index == own and is_filler_frame(frame):
                return {}
            pictures[frame_index] = jpeg(frame, small=frame_index != own)
        return pictures
