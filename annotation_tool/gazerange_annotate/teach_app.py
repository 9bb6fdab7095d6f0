"""The routes behind the teaching page."""

from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Response

from gazerange.labelling.preview import Previewer
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.scene import ZoneRoles
from gazerange_annotate.footage import Footage
from gazerange_annotate.server import new_app
from gazerange_annotate.teach_views import (
    Mark,
    NewExample,
    ObjectChange,
    Offer,
    OldExample,
    Place,
    Preview,
    SceneView,
    SettingsChange,
    Shape,
)

MAX_PREVIEWED = 48


def teach_app(offer: Offer, file: SceneFile, footage: Footage, previewer: Previewer) -> FastAPI:
    app = new_app("teach.html")
    app.get("/job")(lambda: offer)
    app.include_router(_looking(file, footage, previewer))
    app.include_router(_editing(file, footage), prefix="/scene")
    return app


def _looking(file: SceneFile, footage: Footage, previewer: Previewer) -> APIRouter:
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

    @routes.post("/preview")
    def preview(recording: str, count: Annotated[int, Query(ge=1, le=MAX_PREVIEWED)]) -> list[Preview]:
        return [
            Preview(
                fixation_id=fixation.fixation_id,
                frame=fixation.frame_index,
                gaze=fixation.gaze_px,
                label=fixation.label,
                object=fixation.object,
                shapes=[Shape.of(found) for found in fixation.detections],
            )
            for fixation in previewer.label_fixations(file.scene(), footage.named(recording).path, count)
        ]

    return routes


def _editing(file: SceneFile, footage: Footage) -> APIRouter:
    """Each change is written at once. The page then asks for the scene again."""
    routes = APIRouter()

    @routes.get("")
    def view() -> SceneView:
        draft = file.draft()
        name_of = {recording.path: name for name, recording in footage.recordings.items()}
        paths = {str(example.recording): file.recording_of(example) for _, example in draft.examples}
        names = {written: name_of[path] for written, path in paths.items() if path in name_of}
        return SceneView(scene=draft, recording_names=names, lacks=file.lacks())

    @routes.patch("")
    def change_settings(change: SettingsChange) -> None:
        file.update(change.model_dump(exclude_unset=True))

    @routes.patch("/zones")
    def change_zones(roles: ZoneRoles) -> None:
        file.update_zones(roles.model_dump(exclude_unset=True))

    @routes.patch("/objects")
    def change_object(change: ObjectChange) -> None:
        file.update_object(change.name, change.model_dump(exclude={"name"}, exclude_unset=True))

    @routes.delete("/objects")
    def remove_object(name: str) -> None:
        file.remove_object(name)

    @routes.post("/examples")
    def add_example(new: NewExample) -> None:
        file.add_example(new.name, footage.example(new.mark))

    @routes.delete("/examples")
    def remove_example(old: OldExample) -> None:
        file.remove_example(old.name, old.example)

    return routes
