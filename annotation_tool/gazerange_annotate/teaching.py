"""`teach`: make a scene file by coding fixations with keys, and by clicking on objects."""

import logging
from pathlib import Path

from fastapi.responses import FileResponse
from pydantic import BaseModel

from gazerange.arguments import as_list
from gazerange.errors import InputError
from gazerange.labelling.preview import Previewer
from gazerange.models.detectors import DETECTOR_ARCHITECTURES
from gazerange.models.lock import locked_pins
from gazerange.outputs import refuse_inside_recording
from gazerange.progress import Progress, silent
from gazerange.recordings.discovery import Paths, find_recordings, open_recording
from gazerange.recordings.recording import Recording
from gazerange.scenes.editing import SceneFile
from gazerange_annotate.footage import Footage
from gazerange_annotate.keys_routes import Sitting, keys_routes
from gazerange_annotate.next_step import label_command
from gazerange_annotate.server import STATIC, Announce, job_id, new_app, serve
from gazerange_annotate.teach_app import teach_app
from gazerange_annotate.teach_views import Offer

log = logging.getLogger("gazerange.teach")


class Taught(BaseModel):
    scene_file: Path
    objects: int
    examples: int
    codes: int
    lacks: str  # what the scene needs before it can label; empty if nothing


def teach(
    paths: Paths,
    scene: str | Path,
    *,
    port: int | None = None,
    browser: bool = True,
    announce: Announce = print,
    progress: Progress = silent,
) -> Taught:
    """Serve the teaching page until interrupted. The scene file may be absent or empty."""
    file = SceneFile(scene)
    if not file.path.exists():  # one that the user keeps in a recording is theirs to edit
        refuse_inside_recording(file.path)
    if (rule := file.draft().rule) in ("fixed", "depth"):
        raise InputError(f'{file.path}: rule "{rule}" looks at no objects, so there is nothing to teach.')
    recordings = _with_video(find_recordings(paths), progress)
    identity = job_id(file.path, *(one.path for one in recordings.values()))
    offer = Offer(
        scene_file=file.path,
        paths=as_list(paths),
        frame_counts={name: len(recording.frame_times_ns) for name, recording in recordings.items()},
        detectors=[name for name, pin in locked_pins().items() if pin.architecture in DETECTOR_ARCHITECTURES],
    )
    with Previewer(file.segmenter()) as previewer, Sitting(file, recordings) as sitting:
        app = new_app("keys.html")
        app.include_router(keys_routes(sitting, label_command(paths, file.path)))
        app.get("/objects")(lambda: FileResponse(STATIC / "teach.html", media_type="text/html"))
        app.mount("/", teach_app(offer, file, Footage(recordings), previewer))
        serve(app, identity, port, browser, announce)
    draft = file.draft()
    return Taught(
        scene_file=file.path,
        objects=len(draft.objects),
        examples=len(draft.examples),
        codes=_code_count(file),
        lacks=file.lacks(),
    )


def _code_count(file: SceneFile) -> int:
    try:
        return len(file.scene().coded)
    except InputError:  # `lacks` says why
        return 0


def _with_video(paths: dict[str, Path], progress: Progress) -> dict[str, Recording]:
    """One unusable recording does not keep the others from being taught."""
    recordings, faults = {}, []
    for done, (name, path) in enumerate(paths.items()):
        progress("Opening recordings", done, len(paths))
        try:
            recording = open_recording(path)
            recording.require_video()
            recordings[name] = recording
        except InputError as error:
            faults.append(error)
    progress("Opening recordings", len(paths), len(paths))
    if not recordings:
        raise faults[0]
    for fault in faults:
        log.warning("Left out %s", fault)
    return recordings
