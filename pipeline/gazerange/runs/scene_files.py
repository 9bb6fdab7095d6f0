"""Finding the scene file that a run was labelled with. A run holds the scene itself, not its path."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from gazerange.errors import InputError
from gazerange.files import write_text
from gazerange.outputs import refuse_inside_recording
from gazerange.paths import relative_path
from gazerange.runs.layout import SCENE_NAME
from gazerange.runs.manifest_file import with_paths
from gazerange.runs.run import Run
from gazerange.scenes.loading import PRESETS, load_scene
from gazerange.scenes.saving import scene_toml
from gazerange.scenes.scene import Scene

COPY_TITLE = "This run's scene, with codes from its review. Label with this file to keep them."


def find_scene_file(run: Run) -> Path | None:
    """The one file that still says what the run's scene says: in or beside the run, the study, or here."""
    above_recordings = {folder for entry in run.recordings.values() for folder in entry.path.parents[:2]}
    folders = {run.folder, run.folder.parent, Path.cwd(), *above_recordings}
    paths = {path.resolve() for folder in folders for path in folder.glob("*.toml")}
    matches = []
    for path in paths - set(PRESETS.values()):
        with suppress(InputError):  # another program's file, or one that must not be written to
            if path.name != SCENE_NAME and _continues(load_scene(path), run.manifest.scene):
                refuse_inside_recording(path)
                matches.append(path)
    # A copy in the run was made because no other file would do.
    matches = [path for path in matches if path.parent == run.folder] or matches
    return matches[0] if len(matches) == 1 else None


def write_scene_copy(run: Run) -> Path:
    """A new file in the run. Unlike run_scene.toml, no labelling overwrites it."""
    names = (f"reviewed_scene{f'_{number}' if number > 1 else ''}.toml" for number in count(1))
    path = next(run.folder / name for name in names if not (run.folder / name).exists())
    stored = with_paths(run.manifest, lambda one: relative_path(run.folder / one, run.folder))
    write_text(path, scene_toml(stored.scene, COPY_TITLE))
    return path


def _continues(scene: Scene, earlier: Scene) -> bool:
    """Whether it is the earlier scene, but for more coding."""
    points, earlier_points = (
        {(code.recording, code.frame, code.x, code.y) for code in one.coded} for one in (scene, earlier)
    )
    settings, earlier_settings = (one.model_dump_json(exclude={"codes"}) for one in (scene, earlier))
    return settings == earlier_settings and points >= earlier_points
