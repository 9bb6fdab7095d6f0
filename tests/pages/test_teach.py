import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import gazerange
from gazerange.recordings.discovery import open_recording
from gazerange.scenes.loading import load_scene
from gazerange_annotate.varied_frames import varied_frames
from pages.driving import serving, wait_until_saved
from support import make_recording

MODEL_WAIT_MS = 300_000


def screen_point(page, x_px, y_px, size_px=(1600, 1200)):
    box = page.locator("#frame").bounding_box()
    scale = min(box["width"] / size_px[0], box["height"] / size_px[1])
    return (
        box["x"] + box["width"] / 2 + (x_px - size_px[0] / 2) * scale,
        box["y"] + box["height"] / 2 + (y_px - size_px[1] / 2) * scale,
    )


def answer(page, button):
    expect(page.locator("#note")).to_contain_text("Name it", timeout=MODEL_WAIT_MS)
    examples = page.locator(".example").count()
    page.locator("#asking").get_by_role("button", name=button).click()
    expect(page.locator(".example")).to_have_count(examples + 1)


def preview_labels(page):
    page.get_by_role("button", name="Preview labels").click()
    expect(page.locator("#preview-note")).to_contain_text("The scene's labels", timeout=MODEL_WAIT_MS)
    return page.locator(".card .label").all_inner_texts()


def test_from_an_empty_file_to_correct_labels_by_clicks_alone(samples, tmp_path, new_page):
    recording, scene = samples / "window" / "cloud", tmp_path / "scene.toml"
    scene.touch()
    with serving("teach", recording, "--scene", scene) as server:
        page = new_page(server.url + "objects")
        expect(page.locator("#strip button")).to_have_count(10, timeout=60_000)
        page.mouse.click(*screen_point(page, 835, 900))
        answer(page, "near")
        assert set(preview_labels(page)) == {"near", "unassigned"}

        page.locator(".card", has_text="unassigned").first.get_by_role("button").click()
        answer(page, "far")
        assert set(preview_labels(page)) == {"near", "far"}

    frames = gazerange.label(recording, scene, tmp_path / "run").frame_labels("cloud")
    scored = frames.merge(pd.read_csv(samples / "window" / "truth.csv").query("label != 'skip'"))
    assert set(scored["label"]) == {"near", "far"}
    assert (scored["auto"] == scored["label"]).mean() >= 0.98


def test_the_page_edits_phrases_roles_boxes_and_counter_examples(tmp_path, new_page):
    recording, scene = make_recording(tmp_path / "p1", [(160, 120)] * 3), tmp_path / "scene.toml"
    scene.write_text('# Our game.\n[objects."<b>plate</b>"]\nphrases = ["plate"]  # white\n')
    with serving("teach", recording, "--scene", scene) as server:
        page = new_page("about:blank")
        page.route("**/prepare?*", lambda route: route.fulfill(body="null"))  # no model is needed here
        page.route("**/outline?*", lambda route: route.fulfill(json={"polygons": []}))
        page.goto(server.url + "objects")
        expect(page.locator("#strip button")).to_have_count(3)
        page.get_by_label("Rule").select_option("zones")
        expect(page.locator("#lacks")).to_contain_text("near line")
        page.get_by_label("Near line").select_option("<b>plate</b>")
        page.get_by_label("Phrases", exact=True).fill("plate, bowl")
        page.get_by_label("Object in words").fill("person")
        page.keyboard.press("Enter")
        page.get_by_label("Far line").select_option("person")

        page.mouse.move(*screen_point(page, 200, 150, (320, 240)))
        page.mouse.down()
        page.mouse.move(*screen_point(page, 100, 50, (320, 240)))
        page.mouse.up()
        page.get_by_label("New object").fill("table")
        answer(page, "middle")
        for x_px in (30, 60):
            page.mouse.click(*screen_point(page, x_px, 40, (320, 240)))
            answer(page, "Counter-example")
        page.locator("#counter-examples").get_by_label("Remove example").first.click()
        expect(page.locator(".example")).to_have_count(2)
        wait_until_saved(page)

        page.get_by_label("table", exact=True).get_by_label("Phrases").fill("bowl")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("'bowl' is in both")

    taught = load_scene(scene)
    assert (taught.rule, taught.zones.near_line, taught.zones.far_line) == ("zones", "<b>plate</b>", "person")
    assert taught.object_of_phrase == {"plate": "<b>plate</b>", "bowl": "<b>plate</b>", "person": "person"}
    assert [(name, one.recording, one.point or one.box) for name, one in taught.examples] == [
        ("table", recording, (100, 50, 200, 150)),
        (None, recording, (60, 40)),
    ]
    assert all(text in scene.read_text() for text in ("# Our game.", "# white", 'recording = "p1"'))


def test_offered_frames_cover_a_rare_view_and_no_filler(tmp_path):
    common, rare = (
        np.random.default_rng(0).integers(0, 256, (2, 6, 8, 3), np.uint8).repeat(20, 1).repeat(20, 2)
    )
    images = [np.full_like(common, 100)] * 20 + [common] * 50 + [rare] * 3 + [common] * 23
    frames = varied_frames(open_recording(make_recording(tmp_path, [(9, 9)] * 96, images=images)).video)
    assert len(set(frames)) == 10
    assert min(frames) >= 20
    assert set(frames) & {70, 71, 72}


def test_a_fixed_scene_has_nothing_to_teach(tmp_path):
    (tmp_path / "scene.toml").write_text('rule = "fixed"\ndistance = "near"')
    with pytest.raises(gazerange.InputError, match="nothing to teach"):
        gazerange.teach(tmp_path, tmp_path / "scene.toml", browser=False)
