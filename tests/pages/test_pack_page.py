"""A pack in the hands of a coder who was told nothing."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect

import gazerange
from pages.driving import LOOK_MS, download_labels, labelled_run, labels_in, press, wait_for
from pages.firefox import FIREFOX, firefox
from support import frame_time


@pytest.fixture
def run(tmp_path):
    run = labelled_run(tmp_path, {"Mirela": ["near"] * 4})
    (tmp_path / "notes.txt").write_text("Hands count as <b>near</b>.\nMirela wears gloves.")
    gazerange.annotate(run, "cy", instructions=tmp_path / "notes.txt", pack=tmp_path / "pack")
    return run


@pytest.fixture
def index(run, tmp_path):
    return (tmp_path / "pack" / "index.html").as_uri()


def imported(run, path):
    gazerange.annotate(run, "cy", import_file=path)
    return list(labels_in(run.folder / "manual" / "cy" / "Mirela.csv").values())


def test_a_pack_explains_itself_and_guards_what_is_not_downloaded(index, new_page, tmp_path):
    page, dialogs = new_page(index), []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    expect(page.locator("#question")).to_contain_text("crosshair")
    expect(page.locator("#guide")).to_contain_text("Hands count as <b>near</b>. someone wears gloves.")
    expect(page.get_by_text("send the newest labels-cy.json")).to_be_visible()
    expect(page.locator("#unzip")).to_be_hidden()
    press(page, *"1234")
    expect(page.locator("#end-title")).to_have_text("One step left")
    page.reload()
    assert dialogs == ["beforeunload"]
    download_labels(page, tmp_path / "labels.json")
    expect(page.locator("#end-title")).to_have_text("All done")
    expect(page.locator("#what-next")).to_contain_text("Send the newest labels-cy.json")
    page.reload()
    assert dialogs == ["beforeunload"]


def test_a_pack_opened_inside_its_zip_says_to_extract_it(index, new_page, tmp_path):
    alone = tmp_path / "Temp" / "Temp1_pack.zip"  # Windows takes out only the file that was clicked
    alone.mkdir(parents=True)
    shutil.copy(tmp_path / "pack" / "index.html", alone)
    assert new_page((alone / "index.html").as_uri()).inner_text("body").endswith("the extracted folder.")
    whole = shutil.copytree(tmp_path / "pack", tmp_path / "Temp" / "Rar$EXa1.2" / "pack")
    expect(new_page((whole / "index.html").as_uri()).locator("#notice")).to_contain_text("Extract All")


def test_an_earlier_download_does_not_undo_a_later_one(run, index, new_page, tmp_path):
    page = new_page(index)
    press(page, "near", "near")
    earlier = download_labels(page, tmp_path / "earlier.json")
    press(page, "ArrowLeft", "far")
    later = download_labels(page, tmp_path / "later.json")
    os.utime(later, (0, 0))  # an email can give a file any date
    assert imported(run, earlier) == ["near", "near"]
    assert imported(run, later) == ["near", "far"]
    assert gazerange.annotate(run, "cy", import_file=earlier).outdated == 1
    assert imported(run, earlier) == ["near", "far"]


def test_downloads_from_the_first_release_are_ordered_without_times(run, tmp_path):
    def download(saved_s, *labels):
        spans = (f"{frame_time(first)}..{frame_time(first + 2)}" for first in range(0, 16, 4))
        rows = [
            {"recording": "Mirela", "fixation_id": key, "span": span, "label": label}
            for key, (span, label) in enumerate(zip(spans, labels, strict=False), 1)
        ]
        path = tmp_path / "labels.json"
        path.write_text(json.dumps({"gazerange_labels": 1, "annotator": "cy", "labels": rows}))
        os.utime(path, (saved_s, saved_s))
        return path

    assert imported(run, download(200, "far", "far")) == ["far", "far"]
    assert imported(run, download(100, "near", "far")) == ["far", "far"]
    assert imported(run, download(300, "near")) == ["far", "far"]
    assert imported(run, download(300, "middle", "far", "none")) == ["middle", "far", "none"]


def test_chromium_can_be_quit_between_sittings(run, index, browser, tmp_path):
    def sitting():
        executable = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))
        return browser.browser_type.launch_persistent_context(
            tmp_path / "profile", executable_path=executable
        )

    with sitting() as first:
        first.pages[0].goto(index)
        press(first.pages[0], "near", "far")
    with sitting() as second:
        page = second.pages[0]
        page.goto(index)
        expect(page.locator("#status")).to_contain_text("not yet downloaded")
        press(page, "middle")
        assert imported(run, download_labels(page, tmp_path / "labels.json")) == ["near", "far", "middle"]


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not on PATH")
def test_firefox_can_be_quit_between_sittings(run, index, tmp_path):
    def label(page, keys):
        page.call("WebDriver:Navigate", url=index)
        for key in keys:
            wait_for(lambda: page.text("#where") and not page.text("#note"))
            page.press(key, after_ms=LOOK_MS)

    with firefox(tmp_path / "profile", tmp_path) as page:
        label(page, "13")
    with firefox(tmp_path / "profile", tmp_path) as page:
        label(page, "24")
        assert page.text("#end-title") == "One step left"
        page.click("#download")
        download = tmp_path / "labels-cy.json"
        wait_for(lambda: download.exists() and download.stat().st_size)
    assert imported(run, download) == ["near", "far", "middle", "none"]
