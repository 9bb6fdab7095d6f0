"""A small labelled study, its server as a process, and a person at the keyboard."""

import csv
import json
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect

import gazerange
from support import COMMAND, make_recording

KEY_OF = {"near": "1", "middle": "2", "far": "3", "none": "4", "skip": "0"}
FRAMES_PER_FIXATION = 4
LOOK_MS = 130  # the page ignores an answer that comes sooner


def labelled_run(folder, autos_by_recording):
    """A run whose fixations have the given automatic labels ("" for none). Each covers 3 frames of 4."""
    gaze_x = {"near": 40, "middle": 120, "far": 200, "": 290}
    for name, autos in autos_by_recording.items():
        gaze = [(gaze_x[auto], 120) for auto in autos for _ in range(FRAMES_PER_FIXATION)]
        spans = [(first, first + 2) for first in range(0, len(gaze), FRAMES_PER_FIXATION)]
        make_recording(folder / "study" / name, gaze, fixations=spans, wearer=name)
    things = {"mug": "near", "poster": "middle", "tower": "far"}
    scene = folder / "scene.toml"
    scene.write_text(
        "".join(f'[objects.{n}]\ndistance = "{d}"\nphrases = ["{n}"]\n' for n, d in things.items())
    )
    found = [
        {"phrase": name, "score": 0.9, "box": [gaze_x[distance] - 20, 90, gaze_x[distance] + 20, 150]}
        for name, distance in things.items()
    ]
    for name, autos in autos_by_recording.items():
        lines = [{"frame_index": i, "detections": found} for i in range(len(autos) * FRAMES_PER_FIXATION)]
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return relabel(folder)


def relabel(folder):
    return gazerange.label(folder / "study", folder / "scene.toml", folder / "run", detections=folder)


@contextmanager
def serving(*arguments, first=None):
    """The command's process, with the address it printed as `.url`. `first` is Python to run in it first."""
    program = [COMMAND]
    if first:
        program = [sys.executable, "-c", f"{first}\nfrom gazerange_flows.cli import main\nmain()"]
    command = [*program, *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            server.url = server.stdout.readline().strip()
            assert server.url.startswith("http://127.0.0.1:")
            yield server
        finally:
            server.terminate()


def wait_for(condition, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def download_labels(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    download.value.save_as(path)
    return path


def wait_for_picture(page):
    expect(page.locator("#where")).not_to_be_empty()
    expect(page.locator("#note")).to_be_empty()
    page.wait_for_timeout(LOOK_MS)


def press(page, *labels):
    for label in labels:
        wait_for_picture(page)
        page.keyboard.press(KEY_OF.get(label, label))


def wait_until_saved(page):
    expect(page.locator("#status")).to_have_text("Saved", timeout=15_000)


def labels_in(path, column="label"):
    with path.open(newline="") as file:
        return {int(row["fixation_id"]): row[column] for row in csv.DictReader(file)}
