"""A folder that a coder opens in a browser with nothing installed, and the file that comes back."""

import hashlib
import json
import shutil
import tempfile
from itertools import groupby
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from gazerange.errors import InputError
from gazerange.files import read_text
from gazerange.labels import are_distances
from gazerange.outputs import refuse_inside_recording
from gazerange.progress import Progress
from gazerange.runs.decisions import saved_at_ms
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange_annotate.choices import Choice, ChoiceFiles, SavedChoice
from gazerange_annotate.pack_codes import recording_codes, scrubbed_texts, with_names
from gazerange_annotate.pictures import encode, pictures_of
from gazerange_annotate.server import STATIC
from gazerange_annotate.worklist import Worklist

SHARED_FILES = ("style.css", "coding.css", "common.js", "coding.js", "coding_view.js", "viewer.js", "walk.js")
MAX_PACKED_FIXATIONS = 50_000  # a browser's storage holds the labels of twice as many
MAX_RETURNED_BYTES = 100_000_000


class ReturnedLabels(BaseModel):
    gazerange_labels: Literal[1]  # the format's version
    annotator: str
    labels: list[Choice]


def check_pack_folder(folder: Path) -> None:
    refuse_inside_recording(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already in use. A pack needs a new or empty folder.")


def write_pack(
    run: Run, worklist: Worklist, saved: list[SavedChoice], folder: Path, progress: Progress
) -> None:
    """The live page's own files, with a store that needs no server. It appears whole or not at all."""
    job = worklist.job
    if len(job.items) > MAX_PACKED_FIXATIONS:
        raise InputError(
            f"{len(job.items):,} fixations are more than the {MAX_PACKED_FIXATIONS:,} that a pack holds. "
            "Draw a sample with --participants or --fixations."
        )
    contents = _contents(run, worklist, saved)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
        pack = Path(scratch) / "pack"
        (pack / "static").mkdir(parents=True)
        shutil.copyfile(STATIC / "coding.html", pack / "index.html")
        for name in SHARED_FILES:
            shutil.copyfile(STATIC / name, pack / "static" / name)
        # A page opened from disk may not fetch, so its data comes as a script.
        script = f"const PACK = {json.dumps(contents)};\n{read_text(STATIC / 'pack_store.js')}"
        (pack / "static" / "store.js").write_text(script, encoding="utf-8")
        _write_pictures(worklist, pack / "pictures", progress)
        folder.mkdir(exist_ok=True)
        for entry in sorted(pack.iterdir(), key=Path.is_file):
            entry.rename(folder / entry.name)


def _contents(run: Run, worklist: Worklist, saved: list[SavedChoice]) -> dict[str, object]:
    job, code_of = worklist.job, recording_codes(run, worklist)
    # The browser keeps labels by position, so other fixations or labels must have another id.
    fixations = [(item.recording, item.fixation_id, item.span) for item in job.items]
    own_labels = () if are_distances(labels_of(run)) else labels_of(run)
    listing = json.dumps([job.id, *fixations, *own_labels])
    coded = {
        "id": hashlib.sha256(listing.encode()).hexdigest()[:12],
        **scrubbed_texts(run, worklist),
        "next_step": "",  # both name the researcher's folders
        "left_out": "",
        "items": [item.model_copy(update={"recording": code_of[item.recording]}) for item in job.items],
    }
    return {
        "job": job.model_copy(update=coded).model_dump(exclude_defaults=True),
        "saved": [row.model_dump() | {"recording": code_of[row.recording]} for row in saved],
        "recordings": list(code_of.values()),
    }


def _write_pictures(worklist: Worklist, folder: Path, progress: Progress) -> None:
    items, done = worklist.job.items, 0
    for name, its_items in groupby(items, lambda item: item.recording):
        subfolder = folder / str(list(worklist.sources).index(name))
        subfolder.mkdir(parents=True)
        wanted = [picture for item in its_items for picture in pictures_of(item)]
        for picture, data in encode(worklist.sources[name].video, wanted):
            (subfolder / f"{picture.frame}{'-small' if picture.small else ''}.jpg").write_bytes(data)
            done += not picture.small
            progress("Packing pictures", done, len(items))


def read_returned(run: Run, path: Path, annotator: str, files: ChoiceFiles) -> list[Choice]:
    """The labels in the file that a pack's Download button gave, each with a time."""
    not_ours = InputError(f"{path}: not a file from a pack's 'Download labels' button, or damaged.")
    if path.is_file() and path.stat().st_size > MAX_RETURNED_BYTES:
        raise not_ours
    try:
        returned = ReturnedLabels.model_validate_json(read_text(path))
    except ValidationError:
        raise not_ours from None
    if returned.annotator.casefold() != annotator.casefold():
        raise InputError(f"{path}: these are the labels of '{returned.annotator}', not of '{annotator}'.")
    if not returned.labels:
        raise InputError(f"{path}: it holds no labels.")
    choices = with_names(run, returned.labels, str(path))
    if any(choice.time for choice in choices):
        return choices
    # The first release's packs give no times. Each download holds all of the coder's labels so far, so one
    # that lacks some which are saved is an earlier one, whatever an email has done to the file's date.
    given = {(choice.recording, choice.fixation_id) for choice in choices}
    is_earlier = any((row.recording, row.fixation_id) not in given for row in files.rows())
    time_ms = 0 if is_earlier else saved_at_ms(path)
    return [choice.model_copy(update={"time": time_ms}) for choice in choices]
