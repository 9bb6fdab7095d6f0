"""`gazerange learn`: a review's decisions become the scene's codes, and the run is labelled again."""

from pathlib import Path

from pydantic import BaseModel

from gazerange.errors import InputError
from gazerange.labelling.study import label
from gazerange.progress import Progress, silent
from gazerange.runs.corrections import corrections_path
from gazerange.runs.label_sets import labels_of
from gazerange.runs.layout import SCENE_NAME
from gazerange.runs.review_codes import review_codes, why_it_cannot_learn
from gazerange.runs.run import Run
from gazerange.runs.scene_files import find_scene_file, write_scene_copy
from gazerange.scenes.codes import CHOSEN_BY, SKIP, add_codes, remove_code, scene_rows
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.parts import Code

REVIEW = "review"  # how the table of codes marks the rows that come from here


class Learnt(BaseModel):
    scene: Path  # the file that has the codes
    scene_is_new: bool
    added_codes: int
    withdrawn_codes: int
    changed_fixations: int  # whose `auto` differs now
    errors: list[str]

    def lines(self) -> list[str]:
        withdrawn = f", and {self.withdrawn_codes:,} taken out" if self.withdrawn_codes else ""
        lines = [
            f"Codes added to {self.scene}: {self.added_codes:,}{withdrawn}.",
            f"Fixations with another automatic label now: {self.changed_fixations:,}.",
        ]
        if self.scene_is_new:
            lines.append(
                "That file is a new copy of the run's scene, whose own file was not found unchanged. Label "
                "with the copy from now on, or put the codes in your own with `gazerange learn --scene FILE`."
            )
        return lines


def learn(run: str | Path | Run, scene: str | Path | None = None, *, progress: Progress = silent) -> Learnt:
    """Add what was corrected or accepted in `review` to the scene's codes, and relabel the run with them.

    `scene` is the file that takes the codes, and its other changes then apply too. Without it, that is the
    file which still matches the run's scene, or else a new copy in the run.
    """
    run = Run.open(run.folder if isinstance(run, Run) else run)
    if cause := why_it_cannot_learn(run):
        raise InputError(f"{run.folder}: {cause}")
    for entry in run.recordings.values():
        run.check_in_place(entry.path)  # relabelling would set its tables aside
    if not any(corrections_path(run.folder, name).exists() for name in run.recordings):
        raise InputError(
            f"{run.folder}: nothing to learn from. Correct or accept some fixations in `gazerange review`."
        )
    found = find_scene_file(run) if scene is None else _checked(scene, run)
    file = SceneFile(found or write_scene_copy(run))
    added, withdrawn = _update_codes(run, file)

    paths = [entry.path for entry in run.recordings.values()]
    before = {name: run.fixation_labels(name, "fixation_id", "auto") for name in run.recordings}
    after = label(paths, file.path, run.folder, depth=run.manifest.depth, progress=progress)
    changed, errors = 0, []
    for name, old in before.items():
        if error := after.manifest.recordings[name].error:
            errors.append(f"{name} was not labelled. {error}")
        else:
            both = old.merge(after.fixation_labels(name, "fixation_id", "auto"), on="fixation_id")
            changed += int((both["auto_x"] != both["auto_y"]).sum())
    return Learnt(
        scene=file.path,
        scene_is_new=found is None,
        added_codes=added,
        withdrawn_codes=withdrawn,
        changed_fixations=changed,
        errors=errors,
    )


def _checked(scene: str | Path, run: Run) -> Path:
    file = SceneFile(scene)
    if not file.path.is_file():
        raise InputError(f"{scene}: no such scene file.")
    if file.path.name == SCENE_NAME:
        raise InputError(f"{scene}: each labelling writes that file anew. Leave out --scene to get a copy.")
    if set(file.scene().labels) != set(labels_of(run)):
        raise InputError(f"{scene}: its labels are not the run's, which are {', '.join(labels_of(run))}.")
    return file.path


def _update_codes(run: Run, file: SceneFile) -> tuple[int, int]:
    """How many were added, and how many withdrawn. Doing it twice changes nothing more."""
    scene = file.scene()
    codes, known = list(review_codes(run, scene)), set(scene.coded)
    new = [code for code in codes if code.label != SKIP and code not in known]
    if new:
        add_codes(file, new, {CHOSEN_BY: REVIEW})
    return len(new), _withdraw(file, {code for code in codes if code.label == SKIP})


def _withdraw(file: SceneFile, undone: set[Code]) -> int:
    """Take out what a review added for these points, which brings back any earlier code for them."""
    withdrawn = 0
    for row in reversed(scene_rows(file)):
        point = row.code.model_copy(update={"label": SKIP})
        if point in undone and row.chosen_by == REVIEW:
            remove_code(file, row.code)
            withdrawn += 1
        else:
            undone.discard(point)  # it was coded in some other way since
    return withdrawn
