"""The routes behind the page of `annotate` and `review`."""

import threading
from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI, Response
from pydantic import BaseModel

from gazerange.errors import explain
from gazerange_annotate.choices import Choice, SavedChoice
from gazerange_annotate.current_work import Session
from gazerange_annotate.pictures import Picture
from gazerange_annotate.server import new_app


class Refused(BaseModel):
    outdated: int  # a later decision was already saved
    relabelled: int  # it accepts a label that the run no longer has


class LearningStatus(BaseModel):
    running: bool = False
    failed: bool = False
    message: str = ""


def coding_app(session: Session, on_save: Callable[[], None]) -> FastAPI:
    app = new_app("coding.html")

    @app.get("/job")
    def describe() -> Response:
        work, _ = session.current()
        return Response(
            f'{{"version":"{work.version}","job":{work.job_json}}}', media_type="application/json"
        )

    @app.get("/version")
    def version() -> str:
        work, _ = session.current()
        return work.version

    @app.get("/picture")
    def picture(position: int, recording: str, frame: int, small: bool) -> Response:
        _, pictures = session.current()
        return Response(pictures.get(Picture(recording, frame, small), position), media_type="image/jpeg")

    @app.get("/labels")
    def saved_labels() -> list[SavedChoice]:
        work, _ = session.current()
        return work.files.rows()

    @app.put("/labels")
    def save(choices: list[Choice]) -> Refused:
        work, _ = session.current()
        valid = [choice for choice in choices if not work.accepts_old_label(choice)]
        outcome = work.files.save(valid, "This tab is out of date")
        on_save()
        return Refused(outdated=outcome.outdated, relabelled=len(choices) - len(valid))

    return app


def add_learning(app: FastAPI, run_folder: Path, scene: str | Path | None) -> None:
    """Relabelling can take minutes, so it has a thread, and the page asks how far it is."""
    status, lock = LearningStatus(), threading.Lock()

    def show_progress(doing: str, done: float, total: float) -> None:
        status.message = f"{doing}: {done / max(total, 1):.0%}"

    def relabel() -> None:
        from gazerange.labelling.learning import learn  # slow to import, and few reviews need it

        try:
            learnt = learn(run_folder, scene, progress=show_progress)
            status.message, status.failed = " ".join([*learnt.lines(), *learnt.errors]), bool(learnt.errors)
        except Exception as error:  # it reaches the page
            status.message, status.failed = explain(error), True
        status.running = False

    @app.post("/learning")
    def start() -> LearningStatus:
        with lock:
            if not status.running:
                status.running, status.failed, status.message = True, False, "Adding the codes"
                threading.Thread(target=relabel, daemon=True).start()
        return status

    @app.get("/learning")
    def progress() -> LearningStatus:
        return status
