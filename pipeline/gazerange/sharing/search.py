"""What to cover, which model looks for it, and the search of a video."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gazerange.arguments import as_list
from gazerange.arrays import Ints
from gazerange.cache import Cache
from gazerange.detections import Detection, normalise_phrase
from gazerange.errors import InputError
from gazerange.inference.detection import Detect
from gazerange.inference.executor import Executor
from gazerange.inference.faces import FACE, FindFaces
from gazerange.inference.loaded_models import InferenceSettings
from gazerange.inference.task import HashedVideo
from gazerange.models.detectors import check_phrases
from gazerange.models.lock import resolve
from gazerange.models.pin import ModelPin
from gazerange.models.weights import ModelUnavailable, model_folder
from gazerange.runner import Runner

DEFAULT_PHRASES = (FACE, "license plate", "cell phone")
FACE_PHRASES = (FACE, "faces", "human face", "human faces")
DEFAULT_DETECTOR, FACE_DETECTOR = "grounding-dino-tiny", "mediapipe-faces"
WITH_DETR = (
    "--detector detr-resnet-50 --phrase face --phrase car --phrase bus --phrase truck "
    '--phrase motorcycle --phrase "cell phone"'
)
MIN_SCORE = 0.2  # below labelling's, since a needless mosaic costs less than a missed plate
MIN_FACE_SCORE = 0.55  # lower also covers many hands, which people code


@dataclass(frozen=True)
class Search:
    phrases: tuple[str, ...]
    detector: ModelPin | None  # for every phrase but "face"
    face_detector: ModelPin | None
    min_score: float
    min_face_score: float

    def fetch_models(self) -> None:
        if self.face_detector:
            model_folder(self.face_detector)
        if self.detector:
            try:
                model_folder(self.detector)
            except ModelUnavailable as error:
                other_ways = f"Or cover only faces: --phrase face. Or vehicles and phones too: {WITH_DETR}"
                raise ModelUnavailable(error.problem, other_ways) from error

    def run(
        self,
        hashed: HashedVideo,
        times_ns: Ints,
        cache: Cache,
        runner: Runner,
        progress: Callable[[str, float], None],
    ) -> list[list[Detection]]:
        """What every frame holds. Results are cached as they come, so a stopped job resumes."""

        def executor(role: str, pin: ModelPin, things: str) -> Executor:
            settings = InferenceSettings({role: pin})
            return Executor(settings, cache, runner, on_progress=lambda share: progress(things, share))

        faces: list[list[Detection]] = [[] for _ in range(hashed.video.frame_count)]
        if self.face_detector:
            stretches = FindFaces.covering(hashed.video, times_ns, self.min_face_score)
            results = executor("face_detector", self.face_detector, "faces").results(hashed, stretches)
            faces = [frame for stretch in results for frame in stretch]
        if not self.detector:
            return faces
        words = _words(self.phrases)
        requests = [
            Detect(index, words, self.min_score, text_threshold=0, keep_doubtful=True)
            for index in range(len(faces))
        ]
        things = executor("detector", self.detector, ", ".join(words)).results(hashed, requests)
        return [some + others for some, others in zip(faces, things, strict=True)]


def checked_search(
    phrases: str | Sequence[str] | None, detector: str | Path, min_score: float | None
) -> Search:
    if min_score is not None and not 0 < min_score < 1:
        raise InputError(f"The least score must lie between 0 and 1, not {min_score}")
    pin = resolve(str(detector))
    if phrases is None and pin.architecture == "detr":
        raise InputError(
            f"{pin.name} cannot find licence plates. To cover faces, whole vehicles and phones: {WITH_DETR}"
        )
    given = map(normalise_phrase, as_list(DEFAULT_PHRASES if phrases is None else phrases))
    wanted = tuple(dict.fromkeys(FACE if phrase in FACE_PHRASES else phrase for phrase in given))
    if not wanted:
        raise InputError("No phrases were given, so nothing would be covered")
    check_phrases(pin, _words(wanted))
    return Search(
        wanted,
        detector=pin if _words(wanted) else None,
        face_detector=resolve(FACE_DETECTOR) if FACE in wanted else None,
        min_score=min_score or MIN_SCORE,
        min_face_score=min_score or MIN_FACE_SCORE,
    )


def _words(phrases: Sequence[str]) -> tuple[str, ...]:
    return tuple(phrase for phrase in phrases if phrase != FACE)
