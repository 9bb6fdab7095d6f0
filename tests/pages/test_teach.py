import shlex

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import gazerange
from gazerange.detections import Detection
from gazerange.labelling.replay import evidence_on
from gazerange.outlines import fill
from gazerange.recordings.discovery import open_recording
from gazerange_annotate.teach_views import Shape
from gazerange_annotate.varied_frames import varied_frames
from pages.driving import serving
from pages.objects_page import screen_point
from support import make_recording

MODEL_WAIT_MS = 300_000
SIZE_PX = (1600, 1200)


def answer(page, button):
    expect(page.locator("#note")).to_contain_text("Name it", timeout=MODEL_WAIT_MS)
    examples = page.locator(".example").count()
    page.locator("#asking").get_by_role("button", name=button).click()
    expect(page.locator(".example")).to_have_count(examples + 1)


def preview(page):
    """The cards' data, taken on its way: Chromium keeps no copy of a reply that is read as a Blob."""
    replies = []

    def relay(route):
        replies.append(route.fetch(timeout=MODEL_WAIT_MS))
        route.fulfill(response=replies[0])

    page.route("**/preview?*", relay, times=1)
    with page.expect_response("**/preview?*", timeout=MODEL_WAIT_MS):
        page.get_by_role("button", name="Preview labels").click()
    cards = replies[0].json()
    expect(page.locator(".card .label")).to_have_text([card["label"] or "unassigned" for card in cards])
    return cards


def as_mask(shapes, name):
    outlines = [tuple(map(np.float32, shape["polygons"])) for shape in shapes if shape["name"] == name]
    return fill([Detection.from_outline(name, 1, outline) for outline in outlines], SIZE_PX)


def test_from_an_empty_file_to_correct_labels_by_clicks_alone(samples, tmp_path, new_page):
    recording, scene = samples / "window" / "cloud", tmp_path / "scene.toml"
    scene.touch()
    with serving("teach", recording, "--scene", scene) as server:
        page = new_page(server.url + "objects")
        expect(page.locator("#strip button")).to_have_count(10, timeout=60_000)
        page.mouse.click(*screen_point(page, 835, 900, SIZE_PX))
        answer(page, "near")
        assert {card["label"] for card in preview(page)} == {"near", ""}

        page.locator(".card", has_text="unassigned").first.get_by_role("button").click()
        answer(page, "far")
        cards = preview(page)
        assert {card["label"] for card in cards} == {"near", "far"}
        on_trees = next(card for card in cards if card["label"] == "far")
        on_phone = {"recording": "cloud", "frame": on_trees["frame"], "point": [800, 1000]}
        clicked = page.request.post(server.url + "outline", data=on_phone, timeout=MODEL_WAIT_MS).json()
        server.terminate()
        command = shlex.split(server.stdout.read().splitlines()[-1])

    assert command[:-1] == ["gazerange", "label", str(recording), "--scene", str(scene), "--out"]
    run = gazerange.label(recording, scene, command[-1])
    frames = run.frame_labels("cloud")
    scored = frames.merge(pd.read_csv(samples / "window" / "truth.csv").query("label != 'skip'"))
    assert set(scored["label"]) == {"near", "far"}
    assert (scored["auto"] == scored["label"]).mean() >= 0.98

    # The preview is the run: its labels, objects and confidence, and the outlines that `render` draws.
    for card, evidence in zip(cards, evidence_on(run, "cloud", [one["frame"] for one in cards]), strict=True):
        row = frames.iloc[card["frame"]]
        assert (card["label"], card["object"]) == (row["auto"], row["object"])
        assert card["why"] == f"Confidence {row['confidence']:.2f}"
        drawn = [Shape.of(one).model_dump(mode="json") for one in evidence.detections]
        assert [shape["name"] for shape in card["shapes"]] == [shape["name"] for shape in drawn]
        for name in {shape["name"] for shape in drawn}:  # another batch size rounds differently
            assert (as_mask(card["shapes"], name) != as_mask(drawn, name)).mean() < 0.001

    # With the gaze elsewhere, on a frame where it was not taught, the phone is still outlined whole.
    phone, shown = as_mask([clicked], ""), as_mask(on_trees["shapes"], "object 1")
    assert (phone & shown).sum() / (phone | shown).sum() > 0.7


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
