"""What a coder is told: the question, each key's meaning and the researcher's instructions, but no label."""

from pathlib import Path

from gazerange.errors import InputError
from gazerange.files import read_text, write_text
from gazerange.labels import are_distances
from gazerange.runs.run import Run
from gazerange.scenes.scene import Scene

INSTRUCTIONS_NAME = "instructions.txt"  # in the run, and no part of its scene, so a change relabels nothing
MAX_INSTRUCTIONS_BYTES = 50_000
USUAL_MEANINGS = {
    "near": "within arm's reach",
    "middle": "a few steps away",
    "far": "across the room, or beyond",
}


def question(scene: Scene) -> str:
    if are_distances(scene.labels):
        return "How far from the wearer is the thing under the crosshair?"
    return "Which label fits the thing under the crosshair?"


def hints(scene: Scene) -> dict[str, str]:
    """A line for each key, in order. A `fixed` scene's distance is its answer, so it yields no hint."""
    things = _things_by_label(scene)
    usual = USUAL_MEANINGS if are_distances(scene.labels) else {}
    lines = {}
    for name, label in scene.labels.items():
        said = [
            part for part in (label.meaning, str(scene.bins.get(name, "")), ", ".join(things[name])) if part
        ]
        lines[name] = " \u00b7 ".join(said) or usual.get(name, "")
    return lines | {"none": "none of these", "skip": "cannot tell"}


def _things_by_label(scene: Scene) -> dict[str, list[str]]:
    things: dict[str, list[str]] = {label: [] for label in scene.labels}
    for name, thing in scene.objects.items():
        if label := scene.object_labels[name]:
            others = [phrase for phrase in thing.phrases if phrase != name.lower()]
            things[label].append(f"{name} ({', '.join(others)})" if others else name)
    if scene.rule == "zones":
        zones = scene.zones
        if zones.near_line:
            things["near"].append(f"on the wearer's side of the {zones.near_line}")
        if zones.far_line:
            things["middle"].append(f"the {zones.far_line}")
            things["far"].append(f"the {zones.display}" if zones.display else f"above the {zones.far_line}")
    return things


def keep_instructions(run: Run, path: Path) -> None:
    """Copy them into the run, where every later annotator, pack and review finds them."""
    write_text(run.folder / INSTRUCTIONS_NAME, _read_instructions(path))


def instructions_of(run: Run) -> str:
    path = run.folder / INSTRUCTIONS_NAME
    return _read_instructions(path).strip() if path.exists() else ""


def _read_instructions(path: Path) -> str:
    is_document = path.suffix.lower() in (".doc", ".docx", ".odt", ".pdf", ".rtf")
    if is_document or (path.is_file() and path.stat().st_size > MAX_INSTRUCTIONS_BYTES):
        raise InputError(
            f"{path}: instructions are plain text (.txt) of at most {MAX_INSTRUCTIONS_BYTES:,} bytes."
        )
    return read_text(path)
