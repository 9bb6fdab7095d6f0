"""A coder at the real page of `teach`, in Chromium, who answers by a function of the fixation shown."""

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.bench_annotate import command_page

KEY_OF = {"near": "1", "middle": "2", "far": "3", "none": "4", "skip": "0"}
LOOK_S = 0.13  # the page ignores an answer that comes sooner
WAIT_MS = 300_000


def teach_page(browser: Browser, study: Path, scene: Path) -> AbstractContextManager[Page]:
    """Descriptions are cached beside the scene, so a new folder starts without any."""
    environment = os.environ | {"XDG_STATE_HOME": str(scene.parent / "state")}
    return command_page(browser, "teach", study, "--scene", scene, env=environment)


def wait_for_fixation(page: Page) -> None:
    page.wait_for_function("() => viewer.isShowing", timeout=WAIT_MS)


def code(page: Page, label_of_frame: Callable[[int], str], presses: int, per_s: float) -> None:
    """Keeps to the clock, unless a picture is late."""
    start_s = time.perf_counter()
    for press in range(1, presses + 1):
        wait_for_fixation(page)
        time.sleep(max(LOOK_S, start_s + press / per_s - time.perf_counter()))
        frame_index = int(page.locator("#where").inner_text().split()[-1])
        page.keyboard.press(KEY_OF[label_of_frame(frame_index)])
    page.wait_for_function("() => !unsaved", timeout=WAIT_MS)
