"""Clicking objects, phrases and the preview, as a new user tries them."""

import shlex
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from gazerange.inference import executor, loaded_models
from gazerange.labelling import preview, small_steps
from gazerange.models.precision import Hardware
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.loading import load_scene
from pages.objects_page import (
    StandInModels,
    choose,
    enter,
    make_study,
    mark,
    objects_server,
    saving,
    screen_point,
)

DETR = 'detector = "detr-resnet-50"\n'
ZONES = f"""rule = "zones"\n{DETR}
zones = {{ near_line = "plate", far_line = "partner" }}
objects = {{ plate = {{ phrases = ["bowl"] }}, partner = {{ phrases = ["person"] }} }}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return make_study(tmp_path_factory.mktemp("objects") / "our study")


@pytest.fixture
def scene(tmp_path):
    return tmp_path / "lab.toml"


@pytest.fixture
def models(monkeypatch):
    stand_in = StandInModels()
    for module in (loaded_models, preview, small_steps):
        monkeypatch.setattr(module, "load_model", lambda *_: stand_in)
    for module in (executor, preview):
        monkeypatch.setattr(module, "model_folder", lambda pin: None)
    monkeypatch.setattr(preview, "local_folder", lambda pin: "here")
    monkeypatch.setattr(preview, "default_hardware", lambda: Hardware("cpu", "float32"))
    monkeypatch.setattr(loaded_models, "choose_device", lambda: "cpu")
    return stand_in


@pytest.fixture
def open_page(study, scene, models, new_page):
    """Given the scene's text, in which STUDY stands for the study's folder."""
    expect.set_options(timeout=20_000)
    with ExitStack() as servers:

        def opened(text=""):
            scene.write_text(text.replace("STUDY", study.as_posix()))
            page = new_page(servers.enter_context(objects_server(study, scene)))
            expect(page.locator("#strip button").first).to_be_visible()
            return page

        yield opened
        models.may_detect.set()
    expect.set_options(timeout=None)


def examples(*points, recording="p1", frame=0):
    rows = [f'{{recording = "STUDY/{recording}", frame = {frame}, point = {list(one)}}}' for one in points]
    return f"examples = [{', '.join(rows)}]\n"


def points_of(scene):
    return [(name, example.point) for name, example in SceneFile(scene).draft().examples]


def panel(page, name):
    return page.get_by_role("region", name=name, exact=True)


def double_click(page, button, counted):
    """The page changes in between, on any computer. A mouse's clicks are counted, and taps may not be."""
    box, devtools, start_s = button.bounding_box(), page.context.new_cdp_session(page), time.time()
    where = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left"}

    def click(count, after_s):
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "clickCount": count, "timestamp": start_s + after_s}
            devtools.send("Input.dispatchMouseEvent", where | event)

    with saving(page):
        click(1, 0)
    click(2 if counted else 1, 0.2)
    page.evaluate("lastEdit")


@pytest.mark.parametrize("counted", [True, False])
def test_a_double_click_on_a_name_changes_nothing_beneath(open_page, scene, counted):
    page = open_page("".join(f'[objects.{name}]\ndistance = "far"\nphrases = ["{name}"]\n' for name in "ab"))
    mark(page, 160, 180)
    name = page.locator("#known button").first
    box = name.bounding_box()
    double_click(page, name, counted)
    beneath = "([x, y]) => document.elementFromPoint(x, y).closest('.distances button')?.textContent"
    assert page.evaluate(beneath, [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]) == "near"
    assert points_of(scene) == [("a", (160, 180))]
    assert [thing.distance for thing in load_scene(scene).objects.values()] == ["far", "far"]


def test_a_double_click_on_a_cross_removes_one_example(open_page, scene):
    page = open_page("[objects.a]\n" + examples((10, 10), (50, 10), (90, 10)))
    double_click(page, page.get_by_label("Remove example").first, counted=True)
    assert points_of(scene) == [("a", (50, 10)), ("a", (90, 10))]


def test_renaming_and_removing_carry_to_the_codes_and_can_be_undone(open_page, scene, study):
    text = 'codes = "codes.csv"\n[labels]\nhand = {}\ntoy = { meaning = "Any" }\n'
    text += '[objects.ball]  # red\ndistance = "toy"\n'
    table = scene.with_name("codes.csv")
    rows = "recording;frame;x;y;label;note\n{0};1;5,5;6;{1};mine\n{0};2;5;6;hand;\n".format
    table.write_text(rows(study / "p1", "Ball"))
    page = open_page(text)
    with saving(page):
        enter(panel(page, "ball").get_by_label("Name"), "red ball")
    assert scene.read_text() == text.replace("objects.ball", 'objects."red ball"')
    assert table.read_text() == rows(study / "p1", "red ball")

    enter(panel(page, "red ball").get_by_label("Name"), "hand")
    expect(page.get_by_role("alert")).to_contain_text("'hand' is a label")
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("h1").click()
    with saving(page):
        page.get_by_role("button", name="Remove", exact=True).click()
    assert [code.label for code in load_scene(scene).coded] == ["toy", "hand"]

    with saving(page):
        page.get_by_role("button", name="Undo").click()
    expect(panel(page, "red ball")).to_be_visible()
    with saving(page):
        page.keyboard.press("Control+z")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert (scene.read_text(), table.read_text()) == (text, rows(study / "p1", "Ball"))


def test_an_example_is_found_from_its_chip_and_moved(open_page, scene):
    page = open_page(
        f"[objects.a]\n{examples((10, 10), (160, 100), recording='p2', frame=9)}[objects.bust]\n"
    )
    page.get_by_role("button", name="#2 p2, frame 9").click()
    expect(page.locator("#claimed")).to_contain_text("example #2 of “a”")
    expect(page.get_by_label("Recording")).to_have_value("p2")
    expect(page.locator("#frame-number")).to_have_text("9")
    expect(page.locator(".example.chosen")).to_contain_text("#2")
    choose(page, "bust")
    assert points_of(scene) == [("a", (10, 10)), ("bust", (160, 100))]


def test_one_thing_belongs_to_one_object_and_a_smaller_one_may_lie_on_it(open_page, scene):
    page = open_page()
    mark(page, 60, 200)
    choose(page, "far")
    mark(page, 160, 180)
    expect(page.locator("#claimed")).to_be_hidden()
    choose(page, "near")
    mark(page, 250, 150)
    expect(page.locator("#claimed")).to_contain_text("“object 1”")
    choose(page, "middle")
    assert points_of(scene) == [("object 2", (160, 180)), ("object 3", (250, 150))]
    with saving(page):
        page.get_by_role("button", name="Undo").click()
    assert points_of(scene) == [("object 1", (60, 200)), ("object 2", (160, 180))]
    assert list(load_scene(scene).objects) == ["object 1", "object 2"]


def test_the_page_gives_the_next_command_and_warns_of_a_refusal(open_page, scene, study):
    page = open_page()
    expect(page.locator("#lacks")).to_contain_text("Mark an object")
    words = shlex.split(page.locator("#command").inner_text())
    assert words[:5] == ["gazerange", "label", study.as_posix(), "--scene", scene.as_posix()]
    mark(page, 160, 180)
    choose(page, "near")
    expect(page.locator("#lacks")).to_be_hidden()
    page.get_by_label("Remove example").click()
    expect(page.locator("#lacks")).to_contain_text("object 1 has neither `phrases`, `examples` nor codes")


def test_the_zones_preview_draws_the_zones_and_gives_reasons(open_page):
    page = open_page(ZONES)
    expect(page.locator("#roles p")).to_contain_text(
        ["below it is near", "above it is far", "tilt", "screen"]
    )
    page.get_by_role("button", name="Preview labels").click()
    expect(page.locator(".card .label")).to_have_text(["near", "middle", "far", "unassigned"])
    expect(page.locator(".card p")).to_contain_text(
        ["Below the near line", "object's width", "Above the far line", "in none of the zones"]
    )
    # The background is a dull grey on average, and each zone is tinted with its label's colour.
    tint = """([x, y]) => {
      const canvas = document.querySelector(".card canvas");
      const { data } = canvas.getContext("2d").getImageData(2 * x, 2 * y, 120, 24);
      const sum = (channel) => data.reduce((all, value, at) => all + (at % 4 === channel) * value, 0);
      return Math.round((sum(0) - sum(2)) / (data.length / 4) / 40);
    }"""
    page.wait_for_function("() => document.querySelector('.card canvas').width === 640")
    near, far, neither = (page.evaluate(tint, corner) for corner in ([10, 225], [10, 10], [10, 100]))
    assert far < neither == 0 < near


def test_a_new_phrase_is_split_checked_and_given_a_label(open_page, scene):
    page = open_page(DETR)
    enter(page.get_by_label("Object in words"), "cup, mug")
    assert page.get_by_label("Its label").evaluate("field => field === document.activeElement")
    page.get_by_label("Its label").select_option("near")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot find 'mug'")
    assert scene.read_text() == DETR
    with saving(page):
        enter(page.get_by_label("Object in words"), "cup, Wine glass,")
    [(name, cup)] = load_scene(scene).objects.items()
    assert (name, cup.distance, cup.phrases) == ("cup", "near", ["cup", "wine glass"])
    enter(page.get_by_label("Phrases", exact=True), "cup, beaker")
    expect(page.get_by_role("alert")).to_contain_text("cannot find 'beaker'")


def test_a_size_may_have_a_decimal_comma_and_is_never_guessed(open_page, scene):
    page = open_page('[objects.cup]\ndistance = "near"\n')
    size = page.get_by_label("Size in cm")
    with saving(page):
        size.press_sequentially("12,5\n")
    for typed, message in {"1,250": "decimals or thousands", "5 in": "not a size"}.items():
        enter(size, typed)
        expect(page.get_by_role("alert")).to_contain_text(message)
    assert load_scene(scene).objects["cup"].size_cm == 12.5


def test_a_preview_shows_progress_lets_clicks_through_and_can_be_cancelled(open_page, scene, models):
    page = open_page(ZONES)
    page.get_by_label("Recording").select_option("p3")
    models.may_detect.clear()
    with page.expect_request("**/preview?*") as request:
        page.get_by_role("button", name="Preview labels").click()
    expect(page.locator("#preview-note")).to_contain_text("Looking for the phrases: 0 of")
    expect(page.get_by_role("progressbar")).to_be_visible()

    page.get_by_role("button", name="Mark objects").click()
    mark(page, 160, 180)
    page.get_by_role("button", name="Preview labels").click()
    with page.expect_response(lambda reply: reply.request.method == "DELETE"):
        page.get_by_role("button", name="Cancel preview").click()
    expect(page.locator("#preview-note")).to_have_text("The preview was cancelled.")
    models.may_detect.set()
    assert not request.value.response().ok
    assert models.detected == 1

    page.get_by_role("button", name="Preview again").click()
    expect(page.locator(".card")).to_have_count(4)
    assert models.detected > 1


def test_a_download_is_mentioned_before_and_while_it_happens(open_page, models, monkeypatch):
    monkeypatch.setattr(preview, "local_folder", lambda pin: pin.name != "detr-resnet-50")
    monkeypatch.setattr(preview, "model_folder", lambda pin: models.may_detect.wait(60))
    models.may_detect.clear()
    page = open_page(ZONES)
    expect(page.locator("#downloads")).to_contain_text("will download detr-resnet-50")
    page.get_by_role("button", name="Preview labels").click()
    expect(page.locator("#preview-note")).to_contain_text("Downloading detr-resnet-50")


@pytest.mark.parametrize("recording", ["p1", "p2"])
def test_wrong_teach_keeps_its_mark_after_a_change_of_recording(open_page, scene, recording):
    """The cards are of p1 while another recording is chosen, or of p2 while its frames are being chosen."""
    page = open_page(ZONES)
    page.get_by_role("button", name="Preview labels").click()
    expect(page.locator(".card")).to_have_count(4)
    held = []
    page.route("**/frames?*" if recording == "p2" else "**/preview?*", lambda route: held.append(route))
    page.get_by_label("Recording").select_option("p2")
    if recording == "p2":
        expect(page.locator("#preview-note")).to_contain_text("The scene's labels")
    page.get_by_role("button", name="Wrong? Teach").nth(1).dblclick()
    expect(page.locator("#note")).to_contain_text("Name it")
    held[0].continue_()
    expect(page.locator("#strip button").first).to_be_visible()
    choose(page, "partner")
    [(_, example)] = load_scene(scene).examples
    assert (example.recording.name, example.frame, example.point) == (recording, 5, (160, 100))


def test_the_page_edits_roles_boxes_and_counter_examples(open_page, scene, study):
    page = open_page('# Our game.\n[objects."<b>plate</b>"]\nphrases = ["plate"]  # white\n')
    with saving(page):
        page.get_by_label("Rule").select_option("zones")
    expect(page.locator("#lacks")).to_contain_text("near line")
    page.get_by_label("Near line").select_option("<b>plate</b>")
    page.get_by_label("Phrases", exact=True).fill("plate, bowl")
    enter(page.get_by_label("Object in words"), "person")
    page.get_by_label("Far line").select_option("person")

    page.mouse.move(*screen_point(page, 200, 150))
    page.mouse.down()
    page.mouse.move(*screen_point(page, 100, 50))
    page.mouse.up()
    page.get_by_label("New object").fill("table")
    page.evaluate("lastEdit")
    choose(page, "middle")
    for x_px in (30, 60):
        mark(page, x_px, 40)
        choose(page, "Counter-example")
    with saving(page):
        page.locator("#counter-examples").get_by_label("Remove example").first.click()
    enter(panel(page, "table").get_by_label("Phrases"), "bowl")
    expect(page.get_by_role("alert")).to_contain_text("'bowl' is in both")

    taught = load_scene(scene)
    assert (taught.rule, taught.zones.near_line, taught.zones.far_line) == ("zones", "<b>plate</b>", "person")
    assert taught.object_of_phrase == {"plate": "<b>plate</b>", "bowl": "<b>plate</b>", "person": "person"}
    assert [(name, one.recording, one.prompt) for name, one in taught.examples] == [
        ("table", study / "p1", (100, 50, 200, 150)),
        (None, study / "p1", (60, 40)),
    ]
    assert all(text in scene.read_text() for text in ("# Our game.", "# white", 'recording = "../'))
