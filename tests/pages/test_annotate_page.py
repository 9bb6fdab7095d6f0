import json
import shutil
from collections import Counter
from dataclasses import replace
from itertools import permutations
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

import gazerange
from gazerange.recordings.cloud_writer import VIDEO_NAME, write_cloud_tables
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.video_writer import write_video
from pages.driving import labelled_run, labels_in, press, serving, wait_for_picture, wait_until_saved
from support import START_NS, frame_time, gazerange_command, make_recording

AUTO = ["near", "near", "middle", "far", "far", "", "middle", "near"]
PEOPLE = {
    "ann": ["near", "near", "middle", "far", "far", "none", "near", "near"],
    "bo": ["near", "middle", "far", "far", "skip", "none", "far", "near"],
    "cy": ["near", "near", "far", "middle", "far", "far", "middle", "skip"],
}


def nominal_alpha(units):
    units = [values for unit in units if len(values := [label for label in unit if label != "skip"]) > 1]
    pooled = [label for unit in units for label in unit]
    observed = sum(sum(a != b for a, b in permutations(unit, 2)) / (len(unit) - 1) for unit in units)
    return 1 - observed / (sum(a != b for a, b in permutations(pooled, 2)) / (len(pooled) - 1))


def majority(unit):
    (top, votes), *others = Counter(label for label in unit if label != "skip").most_common()
    return None if others and others[0][1] == votes else top


def test_three_annotators_one_pack_and_a_killed_server_give_the_expected_validation(tmp_path, new_page):
    run = labelled_run(tmp_path, {"p1": AUTO}).folder
    assert list(labels_in(run / "p1" / "fixation_labels.csv", "auto").values()) == AUTO

    with serving("annotate", run, "--annotator", "ann") as server:
        page = new_page(server.url)
        press(page, *PEOPLE["ann"][:2], "far", "ArrowLeft", PEOPLE["ann"][2])
        wait_until_saved(page)
        page.reload()
        press(page, *PEOPLE["ann"][3:])
        expect(page.locator("#finished")).to_be_visible()
        wait_until_saved(page)

    with serving("annotate", run, "--annotator", "bo") as server:
        page = new_page(server.url)
        press(page, *PEOPLE["bo"][:3])
        wait_until_saved(page)
        page.wait_for_load_state("networkidle")
        server.kill()
        server.wait()
        press(page, *PEOPLE["bo"][3:5])
        expect(page.get_by_role("alert")).to_contain_text("Not saved")
    assert len(labels_in(run / "manual" / "bo" / "p1.csv")) == 3
    with serving("annotate", run, "--annotator", "bo") as restarted:
        assert restarted.url == server.url
        wait_until_saved(page)
        expect(page.get_by_role("alert")).to_be_hidden()
        page = new_page(restarted.url)
        press(page, *PEOPLE["bo"][5:])
        wait_until_saved(page)

    gazerange.annotate(run, "cy", pack=tmp_path / "pack")
    elsewhere = shutil.move(tmp_path / "pack", tmp_path / "sent to a coder")
    page = new_page((elsewhere / "index.html").as_uri())
    press(page, *PEOPLE["cy"][:4])
    page.reload()
    press(page, *PEOPLE["cy"][4:])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    imported = gazerange_command(
        "annotate", run, "--annotator", "cy", "--import", download.value.path(), "--json"
    )
    assert json.loads(imported.stdout)["labelled"] == len(AUTO)

    for name, labels in PEOPLE.items():
        assert labels_in(run / "manual" / name / "p1.csv") == dict(enumerate(labels, 1))
    units = list(zip(*PEOPLE.values(), strict=True))
    pairs = zip(map(majority, units), AUTO, strict=True)
    scored = [(truth, auto) for truth, auto in pairs if truth not in (None, "none")]
    f1_scores = [
        2 * scored.count((label, label)) / sum(pair.count(label) for pair in scored)
        for label in {truth for truth, _ in scored}
    ]
    figures = gazerange.validate(run).recordings["p1"]
    assert figures.alpha == pytest.approx(nominal_alpha(units))
    assert figures.majority.frames == 3 * len(scored) == 18
    assert figures.majority.accuracy == pytest.approx(np.mean([truth == auto for truth, auto in scored]))
    assert figures.majority.macro_f1 == pytest.approx(np.mean(f1_scores))
    assert figures.ties.units == 1


BITS = 8


def numbered(frame_index):
    stripes = np.array([255 * (frame_index >> bit & 1) for bit in range(BITS)], np.uint8).repeat(40)
    image = np.tile(stripes[None, :, None], (240, 1, 3))
    image[-40:, ::2] = 128  # never flat, which would be filler
    return image


def number_on(canvas):
    grey = cv2.imdecode(np.frombuffer(canvas.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
    height, width = grey.shape
    picture_width = min(width, height * 4 / 3)
    centres = width / 2 + picture_width * ((np.arange(BITS) + 0.5) / BITS - 0.5)
    return sum(int(grey[height // 3, int(x)] > 128) << bit for bit, x in enumerate(centres))


def test_the_page_and_the_pack_show_exactly_the_frame_that_the_table_names(tmp_path, new_page):
    count = 200
    spans = [(first, first + 8 + first % 5) for first in range(21, count - 30, 23)]
    folder = make_recording(tmp_path / "numbered", [(160, 220)] * count, fixations=spans)
    steps_ms = np.random.default_rng(1).choice([13, 33, 33, 50, 90], count)
    times_ns = START_NS + (np.cumsum(steps_ms) - steps_ms[0]) * 1_000_000
    steady = open_recording(folder)
    moved = dict(zip(frame_time(np.arange(count)), times_ns, strict=True))
    gaze = steady.gaze.assign(timestamp_ns=times_ns)
    fixations = steady.fixations.assign(
        **{end: steady.fixations[end].map(moved) for end in ("start_ns", "end_ns")}
    )
    write_cloud_tables(folder, replace(steady, frame_times_ns=times_ns, gaze=gaze, fixations=fixations))
    write_video(folder / VIDEO_NAME, map(numbered, range(count)), times_ns)
    (tmp_path / "scene.toml").write_text('rule = "fixed"\ndistance = "near"')
    run = gazerange.label(folder, tmp_path / "scene.toml", tmp_path / "run")
    middles = run.fixation_labels("numbered")["middle_frame"].tolist()

    gazerange.annotate(run, "ann", pack=tmp_path / "pack")
    with serving("annotate", run.folder, "--annotator", "ann") as server:
        for url in (server.url, (tmp_path / "pack" / "index.html").as_uri()):
            page = new_page(url)
            wait_for_picture(page)
            assert number_on(page.locator("#before")) < spans[0][0]
            assert number_on(page.locator("#after")) > spans[0][1]
            page.keyboard.press("Space")
            assert any(number_on(page.locator("#frame")) != middles[0] for _ in range(10))
            page.keyboard.press("Space")
            shown = []
            for _ in spans:
                wait_for_picture(page)
                shown.append(number_on(page.locator("#frame")))
                press(page, "near")
            assert shown == middles


def test_tabs_failed_saves_held_keys_and_missing_pictures_lose_and_invent_nothing(tmp_path, new_page):
    run = labelled_run(tmp_path, {"p1": AUTO[:4], "p2": AUTO[4:]}).folder
    first_file, second_file = (run / "manual" / "ann" / f"{name}.csv" for name in ("p1", "p2"))
    with serving("annotate", run, "--annotator", "ann") as server:
        one = new_page(server.url)
        two = new_page(server.url, beside=one)
        wait_for_picture(two)
        press(one, "near")
        expect(two.locator("#where")).to_contain_text("fixation 2")
        press(two, "far")
        expect(one.locator("#where")).to_contain_text("fixation 3")
        wait_for_picture(one)
        for _ in range(5):
            one.keyboard.down("2")
        one.keyboard.up("2")
        wait_until_saved(one)
        assert labels_in(first_file) == {1: "near", 2: "far", 3: "middle"}

        second_file.mkdir()
        press(one, "none", "skip")
        expect(one.get_by_role("alert")).to_contain_text("p2.csv")
        second_file.rmdir()
        wait_until_saved(one)
        assert labels_in(second_file) == {1: "skip"}
        assert one.locator("#recent .label").all_inner_texts() == ["skip", "none", "middle", "far", "near"]

        one.route("**/picture?*", lambda route: route.abort())
        one.reload()
        expect(one.locator("#note")).to_contain_text("does not answer")
        one.keyboard.press("1")
        one.unroute("**/picture?*")
        press(one, "far")
        wait_until_saved(one)
        assert labels_in(second_file) == {1: "skip", 2: "far"}
        server.kill()

    with serving("annotate", run, "--annotator", "bo", "--port", urlsplit(server.url).port):
        one.keyboard.press("ArrowLeft")
        press(one, "near")
        expect(one.get_by_role("alert")).to_contain_text("another job")
    assert not (run / "manual" / "bo").exists()
