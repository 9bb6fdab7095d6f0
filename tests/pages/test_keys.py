"""Coding by keys, in the browser."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import gazerange
from benchmarks.scripted_coder import code, teach_page
from gazerange.scenes.loading import load_scene
from pages.driving import press, serving, wait_for_picture, wait_until_saved
from support import make_recording

NO_MODEL = """
from gazerange.errors import GazerangeError
from gazerange.teaching.describing import Describer
def fail(*_): raise GazerangeError("The model could not be downloaded.")
Describer.describe = fail
"""


def shown_frame(page):
    wait_for_picture(page)
    return int(page.locator("#where").inner_text().split()[-1])


def test_own_labels_undo_skip_a_failed_save_and_a_later_sitting_need_no_model(tmp_path, new_page):
    texture = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8).repeat(20, 0).repeat(20, 1)
    images = [np.full_like(texture, 100)] * 4 + [texture] * 5
    spans = [(frame, frame) for frame in range(9)]
    recording = make_recording(tmp_path / "p1", [(80, 60)] * 9, images=images, fixations=spans)
    scene, table = tmp_path / "lab.toml", tmp_path / "lab-codes.csv"
    with serving("teach", recording, "--scene", scene, first=NO_MODEL) as server:
        page = new_page(server.url)
        expect(page.locator("#notes")).to_have_text("The model could not be downloaded.")
        page.get_by_role("button", name="Use your own labels").click()
        for field, text in {
            "Name 1": "<b>Toy 2",
            "Meaning 1": "Any toy",
            "Name 2": "skip",
            "Name 3": "",
        }.items():
            page.get_by_label(field).fill("")
            page.get_by_label(field).press_sequentially(text)
        page.keyboard.press("Enter")
        expect(page.locator("#labels-fault")).to_contain_text("'skip' already has a meaning")
        page.get_by_label("Name 2").fill("face")
        page.keyboard.press("Enter")
        expect(page.locator("#keys .label")).to_have_text(["<b>toy 2", "face", "none", "skip"])
        expect(page.locator("#keys button").first).to_contain_text("Any toy")

        first = shown_frame(page)
        page.evaluate(
            "() => ['1', '1'].forEach((key) => dispatchEvent(new KeyboardEvent('keydown', { key })))"
        )
        wait_until_saved(page)
        assert pd.read_csv(table)["frame"].tolist() == [first]
        page.keyboard.press("ArrowLeft")
        assert shown_frame(page) == first
        press(page, "2", "skip")
        wait_until_saved(page)

        third = shown_frame(page)
        page.route("**/keys/answer", lambda route: route.abort(), times=1)
        press(page, "1")
        expect(page.get_by_role("alert").first).to_contain_text("Not saved")
        assert shown_frame(page) == third
        press(page, "3")
        wait_until_saved(page)
        assert pd.read_csv(table)["label"].tolist() == ["face", "skip", "none"]

        page.reload()  # the server keeps nothing of the page's
        press(page, "1", "1")
        expect(page.locator("#finished")).to_have_text("No fixation is left to code")
        expect(page.locator("#command")).to_have_text(re.compile("gazerange label .*lab.toml"))
        wait_until_saved(page)
        assert sorted(pd.read_csv(table)["frame"]) == [4, 5, 6, 7, 8]  # each once, and no filler
        assert len(load_scene(scene).coded) == 4

        scene.write_text('rule = "zones"\n')
        expect(new_page(server.url)).to_have_url(server.url + "objects")


def test_a_few_keys_on_real_footage_label_the_rest(samples, tmp_path, browser):
    kitchen, scene = samples / "kitchen", tmp_path / "scene.toml"
    truth = pd.read_csv(kitchen / "first" / "truth.csv").set_index("frame_index")["label"]
    with teach_page(browser, kitchen / "first", scene) as page:
        code(page, truth.get, presses=20, per_s=5)
        expect(page.locator("#accuracy")).to_contain_text("95% interval", timeout=300_000)

    store = tmp_path / "state" / "gazerange" / "descriptions"
    run = gazerange.label(kitchen / "second", scene, tmp_path / "run", store=store)
    scored = run.frame_labels("second").merge(pd.read_csv(kitchen / "second" / "truth.csv"), on="frame_index")
    scored = scored[scored["label"] != "skip"]
    assert (scored["auto"] == scored["label"]).mean() > 0.85
