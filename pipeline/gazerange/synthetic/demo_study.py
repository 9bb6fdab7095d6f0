"""`gazerange demo`: the main job from end to end, on generated recordings with known truth."""

from pathlib import Path

from pydantic import BaseModel

import gazerange
from gazerange.errors import GazerangeError, InputError
from gazerange.files import write_text
from gazerange.outputs import check_output, head_of
from gazerange.progress import Progress, silent
from gazerange.runner import Runner
from gazerange.synthetic.generator import generate_recording
from gazerange.synthetic.script import Kind

NOTE_NAME = "generated.txt"
NOTE = "These recordings are generated: photographs pasted under a moving camera, with scripted gaze."
SECONDS = 8
SIZE_PX = (1280, 960)
SEED = 0
KINDS: dict[str, Kind] = {"indoor": "zones", "outdoor": "objects"}


class DemoRecording(BaseModel):
    rule: str
    models: list[str]
    correct: int
    frames: int  # with a true label, `none` included
    recording: Path
    scene: Path
    run: Path
    report: Path
    clip: Path


class Demo(BaseModel):
    note: str = NOTE
    recordings: dict[str, DemoRecording]


def demo(
    out: str | Path = "gazerange-demo", *, progress: Progress = silent, runner: Runner | None = None
) -> Demo:
    """Generate an indoor-like and an outdoor-like recording; label, score, report and render each."""
    folder = Path(out).resolve()
    check_output(folder / NOTE_NAME, lambda path: head_of(path).startswith(NOTE.encode()))
    if folder.exists() and not (folder / NOTE_NAME).exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: already holds other files. Give a new folder with --out.")
    write_text(folder / NOTE_NAME, NOTE + "\n")
    return Demo(recordings={name: _study(folder, name, progress, runner or Runner()) for name in KINDS})


def _study(folder: Path, name: str, progress: Progress, runner: Runner) -> DemoRecording:
    progress(f"Generating {name}", 0, 1)
    kind = KINDS[name]
    made = generate_recording(
        folder / "recordings" / name, kind, seconds=SECONDS, seed=SEED, size_px=SIZE_PX, view_s=SECONDS / 2
    )
    scene = made.words if kind == "zones" else made.examples
    run = gazerange.label(made.path, scene, folder / f"{name}-run", progress=progress, runner=runner)
    if error := run.manifest.recordings[name].error:
        raise GazerangeError(error)
    score = gazerange.validate(run, made.truth, runner=runner).recordings[name].majority.including_none
    return DemoRecording(
        rule=kind,
        models=[pin.name for pin in run.manifest.models.values()],
        correct=score.correct,
        frames=score.frames,
        recording=made.path,
        scene=scene,
        run=run.folder,
        report=gazerange.report(run, pictures=True, progress=progress).path,
        clip=gazerange.render(run, progress=progress).recordings[name].files[0],
    )
