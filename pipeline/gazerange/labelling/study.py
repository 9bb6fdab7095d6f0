"""`gazerange label`: from recordings and a scene to a run."""

import logging
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from gazerange.errors import InputError, suggestion
from gazerange.labelling.batch import label_into
from gazerange.labelling.run_folder import earlier_run, names_in, settings_to_keep
from gazerange.labels import Method
from gazerange.models.detectors import Precision
from gazerange.progress import Progress, silent
from gazerange.recordings.discovery import Paths, find_recordings
from gazerange.recordings.identity import RecordingRow, read_recording_table
from gazerange.runner import Runner
from gazerange.runs.manifest import Manifest, RecordingEntry
from gazerange.runs.run import Run
from gazerange.scenes.loading import load_scene, with_codes_read
from gazerange.scenes.scene import Scene
from gazerange.sources.choice import models_for

log = logging.getLogger(__name__)


def label(
    paths: Paths,
    scene: str | Path | Scene,
    out: str | Path,
    method: Method = "fast",
    detections: str | Path | None = None,
    *,
    depth: str | Path | None = None,
    recordings: str | Path | None = None,
    gaze_offset_px: tuple[float, float] | None = None,
    store: str | Path | None = None,
    precision: Precision | None = None,
    runner: Runner | None = None,
    progress: Progress = silent,
) -> Run:
    """Label every recording at or below `paths`, inferring only what the run's store lacks.

    `recordings` is a table of participants, sessions, tasks and gaze offsets; `gaze_offset_px` serves for
    a single recording. One that fails has its `error` in `run.manifest.recordings`. If all do, it is raised.
    `depth` is a table of metres at the gaze, or a folder with one for each recording.
    """
    for given, kind in ((method, Method), (precision or "float32", Precision)):
        if given not in get_args(kind):
            raise InputError(f"'{given}' is unknown. {suggestion(given, get_args(kind))}")
    loaded = with_codes_read(scene, Path.cwd()) if isinstance(scene, Scene) else load_scene(scene)
    _check_options(loaded, method, detections, depth)
    is_given = depth if loaded.rule == "depth" else detections
    try:
        models = {} if is_given else models_for(loaded, method)
    except InputError as error:
        raise error if isinstance(scene, Scene) else InputError(f"{scene}: {error}") from None

    folder = Path(out).resolve()
    earlier = earlier_run(folder)
    folders = names_in(earlier, find_recordings(paths))
    if gaze_offset_px and (recordings or len(folders) > 1):
        raise InputError("One gaze offset serves one recording. For several, use the table of --recordings.")
    # What the user said of a recording holds until they say otherwise.
    known = settings_to_keep(earlier, folders)
    table = read_recording_table(recordings, folders, known) if recordings else {}
    entries = {}
    for name, path in folders.items():
        entries[name] = RecordingEntry(path=path, **vars((known | table).get(name, RecordingRow())))
        if gaze_offset_px:
            entries[name].gaze_offset_px = gaze_offset_px
        elif name in known and entries[name].gaze_offset_px == known[name].gaze_offset_px != (0, 0):
            log.info("%s keeps its gaze offset of %g, %g px.", name, *known[name].gaze_offset_px)

    manifest = Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        method=method,
        scene=loaded,
        detections=Path(detections).resolve() if detections else None,
        depth=Path(depth).resolve() if depth else None,
        models=models,
        recordings=entries,
    )
    if store:
        manifest.store = Path(store).resolve()
    elif earlier:
        manifest.store = earlier.manifest.store
    return label_into(Run(folder, manifest), precision, runner or Runner(), progress)


def _check_options(
    scene: Scene, method: Method, detections: str | Path | None, depth: str | Path | None
) -> None:
    for path in (detections, depth):
        if path and not Path(path).exists():
            raise InputError(f"{path}: no such file")
    if detections and scene.rule in ("fixed", "depth"):
        raise InputError(f'The "{scene.rule}" rule uses no detections')
    if detections and not scene.objects:
        raise InputError("Detections need a scene with objects")
    if method == "paper" and scene.rule == "depth":
        raise InputError('The paper\'s method has no "depth" rule. Leave out --method.')
