"""How long the pages keep a person waiting, in real Chromium."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, expect, sync_playwright

import gazerange
from benchmarks.inputs import long_recording
from benchmarks.measure import COMMAND, print_table

PRESSES_PER_S = {"annotate": 5, "review": 2}
MAX_PRESSES = {"annotate": 600, "review": 60}
CLICKS = 10

# From an input event until the page has rendered a frame in which `done()` holds. A message posted from
# an animation frame arrives once that frame has been rendered.
STOPWATCH = """([type, makeDone]) => {
  window.waits = [];
  addEventListener(type, (event) => {
    const done = makeDone();
    const check = () => {
      if (!done()) return requestAnimationFrame(check);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => waits.push(performance.now() - event.timeStamp);
      port2.postMessage(null);
    };
    requestAnimationFrame(check);
  }, true);
}"""
NEXT_PICTURE = (
    "() => () => { const at = viewer.position; return () => viewer.position > at && viewer.isShowing; }"
)
MASK_DRAWN = "() => () => () => !document.getElementById('note').textContent.startsWith('Finding')"


@contextmanager
def command_page(browser: Browser, *arguments: object, env: dict[str, str] | None = None) -> Iterator[Page]:
    command = [COMMAND, *map(str, arguments), "--no-browser"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=env
    ) as server:
        try:
            assert server.stdout
            with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                page.goto(server.stdout.readline().strip())
                yield page
        finally:
            server.terminate()


def start_stopwatch(page: Page, event: str, done: str) -> None:
    page.evaluate(STOPWATCH, [event, page.evaluate_handle(done)])


def waits_row(name: str, page: Page, count: int) -> list[object]:
    page.wait_for_function("(count) => waits.length == count", arg=count)
    waits_ms = page.evaluate("waits")
    return [name, count, *(f"{ms:.0f}" for ms in np.percentile(waits_ms, [50, 95, 100]))]


def _key_presses(browser: Browser, command: str, *arguments: object) -> list[object]:
    """Presses keep to the clock. One that the page is not ready for counts until the next picture shows."""
    with command_page(browser, command, *arguments) as page:
        expect(page.locator("#where")).not_to_be_empty(timeout=60_000)
        expect(page.locator("#note")).not_to_contain_text("Loading", timeout=60_000)
        count = min(MAX_PRESSES[command], page.evaluate("job.items.length") - 2)
        start_stopwatch(page, "keydown", NEXT_PICTURE)
        start = time.perf_counter()
        for press in range(1, count + 1):
            time.sleep(max(0, start + press / PRESSES_PER_S[command] - time.perf_counter()))
            page.keyboard.press("123"[press % 3])
        if not page.evaluate("(count) => labels.size == count && viewer.isShowing", count):
            expect(page.locator("#note")).not_to_contain_text("Loading", timeout=60_000)
            page.wait_for_timeout(200)  # the page ignores an answer to a picture that has only just appeared
            page.keyboard.press("1")  # ends the wait of any press that was ignored
            count += 1
        expect(page.locator("#status")).to_have_text("Saved")
        return waits_row(
            f"`{command}`: key press to next picture, {PRESSES_PER_S[command]} a second", page, count
        )


def _clicks(browser: Browser, recording: Path, scene: Path) -> list[object]:
    with command_page(browser, "teach", recording, "--scene", scene) as page:
        page.get_by_role("link", name="Mark objects").click()
        expect(page.locator("#strip button").first).to_be_visible(timeout=60_000)
        frame = page.locator("#frame")
        box = frame.bounding_box()
        assert box
        for click, share in enumerate(np.random.default_rng(0).uniform(0.25, 0.75, (CLICKS + 1, 2))):
            frame.click(position={"x": share[0] * box["width"], "y": share[1] * box["height"]})
            expect(page.locator("#note")).not_to_contain_text("Finding", timeout=600_000)
            expect(page.get_by_role("alert")).to_be_hidden()
            if click == 0:
                start_stopwatch(page, "pointerup", MASK_DRAWN)
        return waits_row("`teach`: click to mask, after a frame's first", page, CLICKS)


def main(work: Path, quick: bool) -> None:
    recording = long_recording(work, quick)
    with tempfile.TemporaryDirectory(dir=work) as scratch, sync_playwright() as playwright:
        scene, run = Path(scratch) / "fixed.toml", Path(scratch) / "run"
        scene.write_text('rule = "fixed"\ndistance = "near"\n')
        labelled = gazerange.label(recording, scene, run)
        # Real doubts are scattered over a recording, so that review has to seek for every picture.
        [name] = labelled.recordings
        fixations = labelled.fixation_labels(name)
        fixations["score"] = np.random.default_rng(0).uniform(size=len(fixations))
        labelled.write_tables(name, labelled.frame_labels(name), fixations)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def rows() -> Iterator[list[object]]:
            yield _key_presses(browser, "annotate", run, "--annotator", "benchmark")
            yield _key_presses(browser, "review", run)
            yield _clicks(browser, recording, Path(scratch) / "taught.toml")

        print(f"{len(fixations):,} fixations at 1600x1200.\n")
        print_table(["Wait", "Count", "Median ms", "95th percentile ms", "Longest ms"], rows())
