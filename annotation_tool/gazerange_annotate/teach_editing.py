"""The routes that change the scene. Each change is written at once, and is one step of Undo."""

from typing import Annotated

from fastapi import APIRouter, Body

from gazerange.detections import normalise_phrase
from gazerange.models.detectors import check_phrases
from gazerange.models.lock import resolve
from gazerange.scenes import renaming
from gazerange.scenes.codes import table_path
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.history import History
from gazerange.scenes.parts import ZoneRoles
from gazerange.scenes.scene import Scene
from gazerange_annotate.footage import Footage
from gazerange_annotate.teach_views import (
    NewExample,
    ObjectChange,
    OldExample,
    Renaming,
    SceneView,
    SettingsChange,
)


def editing_routes(file: SceneFile, footage: Footage) -> APIRouter:
    routes, history = APIRouter(), History(file)

    @routes.get("")
    def view() -> SceneView:
        draft, codes = file.draft(), table_path(file)
        name_of = {recording.path: name for name, recording in footage.recordings.items()}
        paths = {example.recording.as_posix(): file.recording_of(example) for _, example in draft.examples}
        return SceneView(
            scene=draft,
            recording_names={written: name_of[path] for written, path in paths.items() if path in name_of},
            object_labels={name: _label_of(draft, name) for name in draft.objects},
            codes_changed_s=codes.stat().st_mtime if codes.exists() else 0,
            undoable=history.undoable(),
        )

    routes.post("/undo")(history.undo)

    @routes.patch("")
    def change_settings(change: SettingsChange) -> None:
        settings = change.model_dump(exclude_unset=True)
        with history.step(f"changing the {' and '.join(settings)}"):
            file.update(settings)

    @routes.patch("/zones")
    def change_zones(roles: ZoneRoles) -> None:
        with history.step("changing an anchor"):
            file.update_zones(roles.model_dump(exclude_unset=True))

    @routes.patch("/objects")
    def change_object(change: ObjectChange) -> None:
        verb = "changing" if change.name in file.draft().objects else "adding"
        with history.step(f"{verb} '{change.name}'"):
            _change_object(file, change)

    @routes.post("/objects/rename")
    def rename_object(change: Renaming) -> None:
        with history.step(f"renaming '{change.name}'"):
            renaming.rename_object(file, change.name, change.new_name, _label_of(file.draft(), change.name))

    @routes.delete("/objects")
    def remove_object(name: Annotated[str, Body(embed=True)]) -> None:
        with history.step(f"removing '{name}'"):
            renaming.remove_object(file, name, _label_of(file.draft(), name))

    @routes.post("/examples")
    def add_example(new: NewExample) -> None:
        example = footage.example(new.mark)
        with history.step(f"{'moving' if new.replaces else 'adding'} an example"):
            if new.name and "distance" in new.model_fields_set:
                _change_object(file, ObjectChange(name=new.name, distance=new.distance))
            for old in new.replaces:
                file.remove_example(old.name, old.example)
            file.add_example(new.name, example)

    @routes.delete("/examples")
    def remove_example(old: OldExample) -> None:
        with history.step("removing an example"):
            file.remove_example(old.name, old.example)

    return routes


def _change_object(file: SceneFile, change: ObjectChange) -> None:
    """Only new phrases are checked, so that those which the detector cannot find can be mended one by one."""
    new_phrases = set(map(normalise_phrase, change.phrases or ())) - set(file.draft().object_of_phrase)
    if new_phrases:
        check_phrases(resolve(file.detector()), sorted(new_phrases))
    file.update_object(change.name, change.model_dump(exclude={"name"}, exclude_unset=True))
    if "distance" in change.model_fields_set:
        draft = file.draft()
        renaming.check_object_name(draft, change.name, _label_of(draft, change.name))


def _label_of(scene: Scene, name: str) -> str:
    return scene.object_labels.get(name) or "none"
