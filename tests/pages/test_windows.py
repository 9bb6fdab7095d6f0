"""What Windows does to a page's server, simulated within its process."""

from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from pages.driving import labelled_run, press, serving, wait_until_saved

REGISTRY_SAYS_PLAIN_TEXT = """
import mimetypes
for suffix in (".js", ".css", ".html", ".jpg"):
    mimetypes.add_type("text/plain", suffix)
"""
# A file counts as open in Excel while one with its name and `.open` lies beside it.
EXCEL_HOLDS_FILES = """
import os
replace = os.replace
def refusing(source, target):
    if os.path.exists(f"{target}.open"):
        raise PermissionError(13, "Access is denied", str(source))
    replace(source, target)
os.replace = refusing
"""


def test_the_page_works_whatever_the_registry_says_of_file_types(tmp_path, new_page):
    run = labelled_run(tmp_path, {"p1": ["near"]}).folder
    with serving("annotate", run, "--annotator", "ann", first=REGISTRY_SAYS_PLAIN_TEXT) as server:
        page = new_page(server.url)
        press(page, "far")
        wait_until_saved(page)
        assert urlopen(f"{server.url}static/style.css").headers.get_content_type() == "text/css"


@pytest.mark.parametrize(
    ("arguments", "folder"), [(["annotate", "--annotator", "ann"], "manual/ann"), (["review"], "corrections")]
)
def test_labels_wait_for_a_file_that_is_open_in_excel(tmp_path, new_page, arguments, folder):
    run = labelled_run(tmp_path, {"p1": ["near"] * 3}).folder
    path = run / folder / "p1.csv"
    path.parent.mkdir(parents=True)
    path.write_bytes("fixation_id;label;note\r\n1;;café\r\n3;;ask Bo\r\n".encode("cp1252"))
    (held := path.with_name("p1.csv.open")).touch()
    with serving(*arguments, run, first=EXCEL_HOLDS_FILES) as server:
        page = new_page(server.url)
        press(page, "far", "middle")
        expect(page.get_by_role("alert")).to_contain_text("open in Excel", timeout=30_000)
        expect(page.get_by_role("alert")).to_contain_text("p1.csv")
        page.reload()
        held.unlink()
        wait_until_saved(page)
    rows = [line.split(";")[:3] for line in path.read_text("cp1252").splitlines()[1:]]
    assert rows == [["1", "far", "café"], ["3", "", "ask Bo"], ["2", "middle", ""]]
