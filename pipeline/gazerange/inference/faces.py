"""The request for the faces in a stretch of video."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, repeat

import av
import numpy as np

from gazerange.arrays import Ints
from gazerange.detections import Detection
from gazerange.inference.face_crops import face_crops, pose_crop, whole_crop
from gazerange.inference.face_search import Face, FaceSearch, Look
from gazerange.inference.loaded_models import LoadedModels
from gazerange.inference.request import Request, stretches
from gazerange.inference.views import Picture
from gazerange.recordings.filler import resized
from gazerange.recordings.rotation import Rotation
from gazerange.recordings.video import Video
from gazerange.times import NS_PER_S

FACE = "face"
KEYFRAME_STEP_S = 0.25
LONG_SIDE_PX = 576  # at which the closest crops have the face network's own size
MAX_THREADS = 4
HEAD_SCALE = 1.25  # the networks' boxes end at the eyebrows and the cheeks


@dataclass(frozen=True)
class FindFaces(Request[list[list[Detection]]]):
    """For each frame of a stretch, its faces.

    Keyframes are searched in every crop. The frames between two are searched whole, and in the crops that
    best showed each face on either.
    """

    first: int
    last: int
    keyframe_step: int
    rotation: Rotation  # to the upright picture, by right angles
    min_score: float

    role = "face_detector"
    most_in_task = 2

    @classmethod
    def covering(cls, video: Video, times_ns: Ints, min_score: float) -> list["FindFaces"]:
        """Their results, joined, have one entry for each frame."""
        frame_ns = np.median(np.diff(times_ns)) if len(times_ns) > 1 else NS_PER_S
        step = max(1, round(KEYFRAME_STEP_S * NS_PER_S / max(frame_ns, 1)))
        tag = video.rotations[0]
        rotation = tag._replace(clockwise_deg=round(tag.clockwise_deg / 90) % 4 * 90)
        return [
            cls(first, stop - 1, step, rotation, min_score) for first, stop in stretches(video.frame_count)
        ]

    @property
    def frame_indices(self) -> Sequence[int]:
        return range(self.first, self.last + 1)

    def prepare(self, frame_index: int, frame: av.VideoFrame) -> Picture:
        size_px = frame.width, frame.height
        image = resized(frame, round(frame.width * LONG_SIDE_PX / max(size_px)), "rgb24")
        mirrored = image[::-1] if self.rotation.is_mirrored else image
        upright = np.rot90(mirrored, -self.rotation.clockwise_deg // 90)
        return Picture(np.ascontiguousarray(upright), size_px)

    def compute(self, prepared: list[Picture], models: LoadedModels) -> list[list[Detection]]:
        networks_of = cache(lambda thread: models.face_networks())
        height, width = prepared[0].image.shape[:2]
        size_px = width, height
        every_look = [Look("full range", crop) for crop in face_crops(size_px)]
        every_look.append(Look("pose", pose_crop(size_px)))

        def search(number: int, looks: Sequence[Look]) -> list[Face]:
            networks = networks_of(threading.get_ident())
            return FaceSearch(prepared[number].image, networks, self.min_score).faces(looks)

        keyframes = [*range(0, len(prepared) - 1, self.keyframe_step), len(prepared) - 1]
        with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as threads:
            found = dict(zip(keyframes, threads.map(search, keyframes, repeat(every_look)), strict=True))
            between: dict[int, tuple[Look, ...]] = {}
            for before, after in pairwise(keyframes):
                looks = [Look("full range", whole_crop(size_px))]
                looks += [face.look for face in found[before] + found[after]]
                between |= dict.fromkeys(range(before + 1, after), tuple(dict.fromkeys(looks)))
            found.update(zip(between, threads.map(search, between, between.values()), strict=True))
        return [
            [self._detection(face, picture) for face in found[number]]
            for number, picture in enumerate(prepared)
        ]

    def _detection(self, face: Face, picture: Picture) -> Detection:
        """In the stored frame's pixels. The box may reach beyond the frame."""
        scale = max(picture.frame_size_px) / max(picture.image.shape[:2])
        upright_px = scale * np.array([face.centre_px])
        [(x_px, y_px)] = self.rotation.to_stored_px(upright_px, picture.frame_size_px).tolist()
        half_px = scale * HEAD_SCALE * face.side_px / 2
        return Detection(FACE, face.score, (x_px - half_px, y_px - half_px, x_px + half_px, y_px + half_px))
