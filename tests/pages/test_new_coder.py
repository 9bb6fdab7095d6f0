"""The live page, used as a new coder would. The tests share one server, and each starts with no labels."""

import shutil

import pytest
from playwright.sync_api import expect

import gazerange
from gazerange.runs.manual import manual_path, write_fixation_choices
from gazerange.runs.sample import shared_sample
from pages.driving import labels_in, press, serving, wait_for_picture, wait_until_saved
from support import make_recording

COUNT = 6
# Both go through the page's own listeners, with times that a busy machine cannot stretch.
TWO_PRESSES = """() => {
  for (const value of [performance.now(), performance.now() + 40]) {
    const press = new KeyboardEvent("keydown", { key: "1", bubbles: true });
    document.body.dispatchEvent(Object.defineProperty(press, "timeStamp", { value }));
  }
}"""


def label_fixed(folder, *names):
    for name in names:
        spans = [(first, first + 1) for first in range(0, 3 * COUNT, 3)]
        make_recording(folder / "study" / name, [(160, 120)] * 3 * COUNT, fixations=spans, wearer=name)
    (folder / "scene.toml").write_text('rule = "fixed"\ndistance = "near"')
    return gazerange.label(folder / "study", folder / "scene.toml", folder / "run")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coder")
    run = label_fixed(folder, "p1")
    (folder / "notes.txt").write_text("Judge the <b>surface</b>, not its shadow.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(folder / "state"))
        arguments = ["--annotator", "ann", "--instructions", folder / "notes.txt"]
        with serving("annotate", run.folder, *arguments) as server:
            yield run, server.url


@pytest.fixture
def run(served):
    shutil.rmtree(served[0].folder / "manual", ignore_errors=True)
    (served[0].folder / "sample.json").unlink(missing_ok=True)
    return served[0]


@pytest.fixture
def open_page(run, served, new_page):
    return lambda: new_page(served[1])


def saved(run, page):
    wait_until_saved(page)
    return labels_in(manual_path(run, "ann", "p1"))


def expect_fixation(page, fixation_id):
    expect(page.locator("#where")).to_contain_text(f"fixation {fixation_id} ")


def test_the_page_says_what_to_judge(open_page):
    page = open_page()
    expect(page.get_by_text("How far from the wearer is the thing under the crosshair?")).to_be_visible()
    expect(page.get_by_text("marks where the wearer was looking")).to_be_visible()
    expect(page.get_by_role("button", name="near")).to_contain_text("within arm's reach")
    expect(page.get_by_text("Judge the <b>surface</b>, not its shadow.")).to_be_visible()


def test_a_double_press_or_click_gives_one_label(run, open_page):
    page = open_page()
    page.wait_for_load_state("networkidle")  # so that the next picture is ready to be labelled unseen
    wait_for_picture(page)
    page.evaluate(TWO_PRESSES)
    wait_for_picture(page)
    page.get_by_role("button", name="middle").dblclick()
    assert saved(run, page) == {1: "near", 2: "middle"}


def test_the_mouse_alone_can_mend_a_mistake(run, open_page):
    page = open_page()
    for name in ("near", "near", "Back", "Back", "Forward", "middle"):
        wait_for_picture(page)
        page.get_by_role("button", name=name).click()
    expect_fixation(page, 3)
    assert saved(run, page) == {1: "near", 2: "middle"}


def test_back_retraces_the_labelling_after_the_sample_is_extended(run, open_page):
    [old] = shared_sample(run, None, 1, 1).fixations["p1"]
    assert 1 < old < COUNT
    page = open_page()
    press(page, "far")
    wait_until_saved(page)
    shared_sample(run, None, COUNT, 1)
    expect(page.locator("#count")).to_have_text(f"1 of {COUNT}", timeout=15_000)
    press(page, *["near"] * (old - 1))
    expect_fixation(page, old + 1)
    press(page, "ArrowLeft")
    expect_fixation(page, old - 1)
    press(page, "middle")
    expect_fixation(page, old + 1)
    wait_until_saved(page)
    page.reload()
    press(page, "ArrowLeft")
    expect_fixation(page, old - 1)


def test_unsent_labels_do_not_overwrite_later_ones(run, open_page):
    home = open_page()
    home.route(
        "**/labels", lambda route: route.abort() if route.request.method == "PUT" else route.fallback()
    )
    press(home, "near", "near")
    expect(home.locator("#status")).to_have_text("Not saved")
    address = home.url
    home.goto("about:blank")
    office = open_page()
    press(office, "far")
    wait_until_saved(office)
    home.unroute("**/labels")
    home.goto(address)
    expect(home.locator("#notice")).to_contain_text("Left out 1 label")
    assert saved(run, home) == {1: "far", 2: "near"}
    assert home.locator("#recent .label").all_inner_texts() == ["far", "near"]


def test_a_label_from_a_clock_that_was_ahead_can_still_be_changed(run, open_page):
    ahead = {"decided_at": ["2099-01-01T00:00:00.000Z"]}
    write_fixation_choices(manual_path(run, "ann", "p1"), {1: "near"}, run.fixation_labels("p1"), ahead)
    page = open_page()
    press(page, "ArrowLeft", "far")
    assert saved(run, page) == {1: "far"}


def test_all_done_waits_for_saving_and_for_skips_and_names_the_next_step(open_page):
    page, title = open_page(), "#end-title"
    press(page, "near", "skip", "skip", "near", "near")
    page.route("**/labels", lambda route: route.abort())
    press(page, "near")
    expect(page.locator(title)).to_have_text("Not saved yet")
    page.unroute("**/labels")
    expect(page.locator(title)).to_have_text("2 fixations without a label", timeout=15_000)
    page.get_by_role("button", name="skipped ones").click()
    expect_fixation(page, 2)
    press(page, "far", "far")
    expect(page.locator(title)).to_have_text("All done")
    expect(page.locator("#what-next")).to_contain_text("gazerange validate")


def test_recordings_added_after_the_draw_are_named_and_can_join_it(run, open_page, caplog):
    folder = run.folder.parent
    shared_sample(run, 1, 2, 0)
    grown = label_fixed(folder, "p2", "p3", "p4")
    told = "left out: p2, p3, p4. To draw from them too, run annotate with --participants 1 --fixations 2"
    expect(open_page().locator("#notice")).to_contain_text(told)
    gazerange.annotate(grown, "bo", pack=folder / "pack")
    assert told in caplog.text
    assert "p2" not in (folder / "pack" / "static" / "store.js").read_text()
    for _ in range(2):
        sample = shared_sample(grown, 1, 2, 0)
        assert len(sample.fixations) == 2 and "p1" in sample.fixations and not sample.left_out(grown)
