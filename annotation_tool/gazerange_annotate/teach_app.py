"""The routes behind the page on which objects are clicked and named."""

from contextlib import suppress

from fastapi import APIRouter, FastAPI, Response

from gazerange.errors import InputError
from gazerange.labelling.preview import Previewer, to_download
from gazerange.scenes.editing import SceneFile
from gazerange.sources.choice import models_for
from gazerange_annotate.footage import Footage
from gazerange_annotate.next_step import label_command, label_refusal
from gazerange_annotate.server import new_app
from gazerange_annotate.teach_editing import editing_routes
from gazerange_annotate.teach_preview import preview_routes
from gazerange_annotate.teach_views import Mark, NextStep, Offer, Place, Shape


def teach_app(offer: Offer, file: SceneFile, footage: Footage, previewer: Previewer) -> FastAPI:
    app = new_app("teach.html")
    app.get("/job")(lambda: offer)
    app.include_router(_marking(footage, previewer))
    app.include_router(editing_routes(file, footage), prefix="/scene")
    app.include_router(preview_routes(file, footage, previewer), prefix="/preview")
    command = label_command(offer.paths, file.path)

    @app.get("/scene/next-step")
    def next_step() -> NextStep:
        downloads, segmenter_download = [], ""
        with suppress(InputError):  # the refusal says what is wrong
            segmenter_download = "".join(to_download([previewer.segmenter_pin]))
            downloads = to_download(models_for(file.scene(), "fast").values())
        return NextStep(
            command=command,
            refusal=label_refusal(file),
            downloads=downloads,
            segmenter_download=segmenter_download,
        )

    return app


def _marking(footage: Footage, previewer: Previewer) -> APIRouter:
    routes = APIRouter()

    @routes.get("/frames")
    def frames(recording: str) -> list[int]:
        return footage.varied_frames(recording)

    @routes.get("/picture")
    def picture(recording: str, frame: int, small: bool) -> Response:
        data, _ = footage.picture(recording, frame, small)
        return Response(data, media_type="image/jpeg")

    @routes.post("/prepare")
    def prepare(place: Place) -> None:
        previewer.prepare(footage.teachable(place), place.frame)

    @routes.post("/outline")
    def outline(mark: Mark) -> Shape | None:
        found = previewer.outline(footage.example(mark))
        return Shape.of(found) if found else None

    return routes
