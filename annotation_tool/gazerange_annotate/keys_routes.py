"""The routes behind the page for coding by keys. The page keeps the fixations that it has been given."""

import threading
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, Self

from fastapi import APIRouter, Response

from gazerange.errors import InputError
from gazerange.recordings.recording import Recording
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.own_labels import set_labels
from gazerange.teaching.background import Background
from gazerange.teaching.describing import Describer
from gazerange.teaching.fixations import Fixation, StudyFixations
from gazerange.teaching.session import Session
from gazerange_annotate.description_cache import description_cache
from gazerange_annotate.hints import hints, question
from gazerange_annotate.keys_pictures import FixationPictures
from gazerange_annotate.keys_views import Answered, Asked, Card, Figures, LabelMeaning, State
from gazerange_annotate.next_step import label_refusal

PHRASES_NOTE = (
    "The accuracy shown is that of the codes and examples alone. "
    "Labelling adds what the detector finds by the phrases, which is too slow to try at every key."
)


class Work(NamedTuple):
    session: Session
    pictures: FixationPictures
    background: list[Background]
    fetching: threading.Lock  # held while the page waits for a fixation, which goes before other work


class Sitting:
    """Starts work when the page first asks, so that someone who only marks objects loads no other model."""

    def __init__(self, file: SceneFile, recordings: Mapping[str, Recording]) -> None:
        self.file, self._recordings = file, recordings
        self._work: Work | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for background in self._work.background if self._work else ():
            background.stop()

    @property
    def work(self) -> Work:
        with self._lock:
            if self._work is None:
                study = StudyFixations(self._recordings, self.file.draft())
                session = Session(self.file, study, Describer(self._recordings.values(), description_cache()))
                fetching = threading.Lock()
                # The accuracy can wait, and more descriptions mean better choices.
                background = [
                    Background(session.describe_more, fetching),
                    Background(session.refit_if_slow, fetching),
                    Background(session.update_accuracy, fetching, rest_ratio=5),
                ]
                self._work = Work(session, FixationPictures(study), background, fetching)
            return self._work


def keys_routes(sitting: Sitting, command: str) -> APIRouter:
    routes = APIRouter(prefix="/keys")

    routes.get("/rule")(lambda: sitting.file.draft().rule)

    @routes.get("/state")
    def state() -> State:
        if (rule := sitting.file.draft().rule) != "objects":
            raise InputError(
                f'Only rule "objects" learns from keys, and this is "{rule}". Mark its objects instead.'
            )
        return _state(sitting.work, command)

    @routes.get("/refusal")
    def refusal() -> str:
        return label_refusal(sitting.file)

    @routes.post("/next")
    def next_card(waiting: list[Asked]) -> Card | None:
        with sitting.work.fetching:
            return _next_card(sitting.work, waiting)

    @routes.get("/picture")
    def picture(recording: str, fixation_id: int, frame: int) -> Response:
        data = sitting.work.pictures.get(Fixation(recording, fixation_id), frame)
        return Response(data, media_type="image/jpeg")

    @routes.put("/answer")
    def answer(answered: Answered) -> str | None:
        """Replies with what was predicted before the answer, if anything."""
        return sitting.work.session.answer(answered.choice, answered.label)

    @routes.delete("/answer")
    def undo(asked: Asked) -> None:
        sitting.work.session.undo(asked.choice.fixation)

    @routes.put("/labels")
    def change_labels(labels: list[LabelMeaning]) -> None:
        set_labels(sitting.file, [(label.name, label.meaning) for label in labels])

    return routes


def _next_card(work: Work, waiting: list[Asked]) -> Card | None:
    session, study = work.session, work.session.study
    held = {one.choice.fixation: one.chosen_by for one in waiting if one.choice.fixation in study}
    while choice := session.next_choice(held):
        fixation = choice.fixation
        try:
            is_usable = not work.pictures.is_filler(fixation)
        except InputError as error:  # one damaged video must not stop the coding of the others
            session.describer.faults[study.place(fixation).recording], is_usable = str(error), False
        if is_usable:
            _, frame, gaze_px = study.place(fixation)
            return Card(
                **fixation._asdict(),
                chosen_by=choice.chosen_by,
                frame=frame,
                gaze=gaze_px,
                context=study.context(fixation),
            )
        session.leave_out(fixation)
    return None


def _state(work: Work, command: str) -> State:
    session = work.session
    answers, (described, to_describe) = session.answers(), session.pool_progress()
    scene, accuracy = answers.scene, session.accuracy
    notes = [*(one.problem for one in work.background), *session.describer.faults.copy().values()]
    notes.append(PHRASES_NOTE if scene.object_of_phrase else "")
    return State(
        scene_file=str(session.file.path),
        question=question(scene),
        labels=[LabelMeaning(name=name, meaning=label.meaning) for name, label in scene.labels.items()],
        hints=hints(scene),
        counts=Counter(answers.codes.values()),
        fixations=len(session.study.in_random_order),
        described=described,
        to_describe=to_describe,
        accuracy=Figures(**accuracy._asdict()) if accuracy else None,
        notes=list(dict.fromkeys(filter(None, notes))),
        command=command,
    )
