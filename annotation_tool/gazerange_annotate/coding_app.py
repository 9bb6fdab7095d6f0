"""The routes behind the page of `annotate` and `review`."""

from collections.abc import Callable

from fastapi import FastAPI, Response

from gazerange_annotate.choices import Choice, ChoiceFiles
from gazerange_annotate.pictures import Picture, PictureCache
from gazerange_annotate.server import new_app
from gazerange_annotate.worklist import Job


def coding_app(job: Job, files: ChoiceFiles, pictures: PictureCache, on_save: Callable[[], None]) -> FastAPI:
    app = new_app("coding.html")
    job_json = job.model_dump_json(exclude_defaults=True)

    @app.get("/job")
    def describe() -> Response:
        return Response(job_json, media_type="application/json")

    @app.get("/picture")
    def picture(position: int, recording: str, frame: int, small: bool) -> Response:
        return Response(pictures.get(Picture(recording, frame, small), position), media_type="image/jpeg")

    @app.get("/labels")
    def saved_labels() -> list[tuple[str, int, str]]:
        return files.rows()

    @app.put("/labels")
    def save(choices: list[Choice]) -> None:
        files.save(choices, "This tab is out of date")
        on_save()

    return app
