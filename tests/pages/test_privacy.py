import json
import stat
import sys
import threading
import webbrowser
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import psutil
import pytest

import gazerange
from gazerange.runs.manual import manual_path, write_fixation_choices
from gazerange_annotate.secret import job_secret, open_in_browser
from pages.driving import labelled_run, labels_in, press, relabel, serving, wait_until_saved
from support import frame_time

OTHER_PAGE = """async ({ picture, labels, body, home }) => {
  const loads = (tag, src) => new Promise((resolve) => document.body.append(
    Object.assign(document.createElement(tag), {
      src, onload: () => resolve(true), onerror: () => resolve(false) })));
  const answers = (...parts) => fetch(...parts).then(() => true, () => false);
  await loads("iframe", home);
  return [
    await loads("img", picture),
    await answers(picture),
    await answers(labels, { method: "PUT", headers: { "Content-Type": "application/json" }, body }),
    await answers(labels, { method: "POST", mode: "no-cors", body }),
  ];
}"""


def pack_contents(run, folder):
    gazerange.annotate(run, "ann", pack=folder)
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_what_an_annotator_gets_does_not_depend_on_automatic_labels_or_other_people(tmp_path):
    run = labelled_run(tmp_path, {"p1": ["near", "far", ""]})
    before = pack_contents(run, tmp_path / "before")
    other = {"auto": "middle", "final": "middle", "object": "secret", "score": 0.1, "vergence_label": "far"}
    fixations = run.fixation_labels("p1").assign(share=0.6, **other)
    run.write_tables("p1", run.frame_labels("p1").assign(reason="", **other), fixations)
    write_fixation_choices(manual_path(run, "bo", "p1"), {1: "far"}, fixations)
    assert pack_contents(run, tmp_path / "after") == before


def test_a_pack_names_no_wearer_and_its_download_finds_their_recordings(tmp_path, new_page):
    labelled_run(tmp_path, {"Anna Smith": ["near", "far"], "zoe_muller": ["far"]})
    scene = tmp_path / "scene.toml"
    scene.write_text(scene.read_text().replace("objects.mug", 'objects."Zoë\'s mug"'), encoding="utf-8")
    run = relabel(tmp_path)
    write_fixation_choices(
        manual_path(run, "ann", "Anna Smith"), {1: "none"}, run.fixation_labels("Anna Smith")
    )
    contents = pack_contents(run, tmp_path / "pack")
    text = " ".join(
        f"{path} {'' if path.suffix == '.jpg' else data.decode()}" for path, data in contents.items()
    )
    assert "mug" in text
    for private in ("anna", "smith", "zoe", "zo\\u00eb", "muller", tmp_path.name):
        assert private not in text.lower()

    page = new_page((tmp_path / "pack" / "index.html").as_uri())
    press(page, "middle", "near")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    run = relabel(tmp_path)  # the key must outlast it
    gazerange.annotate(run, "ann", import_file=download.value.path())
    assert labels_in(manual_path(run, "ann", "Anna Smith")) == {1: "none", 2: "middle"}
    assert labels_in(manual_path(run, "ann", "zoe_muller")) == {1: "near"}
    (run.folder / "pack-key.csv").unlink()
    with pytest.raises(gazerange.InputError, match=r"copy its pack-key\.csv"):
        gazerange.annotate(run, "ann", import_file=download.value.path())


def test_a_download_from_the_first_releases_pack_has_names_and_is_imported(tmp_path):
    run = labelled_run(tmp_path, {"Anna Smith": ["near"]})
    pack_contents(run, tmp_path / "pack")
    label = {
        "recording": "Anna Smith",
        "fixation_id": 1,
        "span": f"{frame_time(0)}..{frame_time(2)}",
        "label": "far",
    }
    (path := tmp_path / "labels.json").write_text(
        json.dumps({"gazerange_labels": 1, "annotator": "ann", "labels": [label]})
    )
    gazerange.annotate(run, "ann", import_file=path)
    assert labels_in(manual_path(run, "ann", "Anna Smith")) == {1: "far"}


@pytest.mark.parametrize("command", ["annotate", "review", "teach"])
def test_nothing_is_served_or_changed_without_the_secret(tmp_path, new_page, command):
    run = labelled_run(tmp_path, {"p1": ["near", "far"]}).folder
    arguments = {
        "annotate": [run, "--annotator", "ann"],
        "review": [run],
        "teach": [tmp_path / "study", "--scene", tmp_path / "scene.toml"],
    }
    with serving(command, *arguments[command]) as server:
        page, requests = new_page("about:blank"), []
        page.on("request", lambda request: requests.append(request))
        page.route("**/prepare?*", lambda route: route.fulfill(body="null"))  # no model is needed here
        with page.expect_response("**/picture?*") as picture:
            page.goto(server.url + ("objects" if command == "teach" else ""))
        assert picture.value.status == 200
        if command == "teach":
            page.get_by_label("Rule").select_option("zones")
        else:
            press(page, "far")
        wait_until_saved(page)
        assert page.context.cookies() == []
        assert {"PUT", "PATCH"} & {request.method for request in requests}

        secret = urlsplit(server.url).path.strip("/")
        for request in list(requests):
            for wrong in ("", f"{secret[:-1]}/", f"{job_secret('another job')}/"):
                url = request.url.replace(f"{secret}/", wrong)
                with pytest.raises(HTTPError, match="403"):
                    urlopen(Request(url, request.post_data_buffer, method=request.method))
        assert new_page(server.url.rstrip("/")).url == server.url
    assert not any(secret.encode() in path.read_bytes() for path in run.rglob("*") if path.is_file())


def test_the_secret_lasts_and_is_the_users_own(state_folder, tmp_path, monkeypatch):
    secret = job_secret("job")
    assert job_secret("job") == secret
    if sys.platform != "win32":
        assert stat.S_IMODE((state_folder / "gazerange").stat().st_mode) == 0o700
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert job_secret("job") != secret


def test_on_linux_the_browser_reaches_the_page_without_the_secret_as_an_argument(
    tmp_path, new_page, monkeypatch
):
    run, opened = labelled_run(tmp_path, {"p1": ["near"]}).folder, []
    with serving("annotate", run, "--annotator", "ann") as server:
        with monkeypatch.context() as linux:
            linux.setattr(sys, "platform", "linux")
            linux.setattr(webbrowser, "open", opened.append)
            open_in_browser(server.url, "job")
        assert urlsplit(server.url).path.strip("/") not in opened[0]
        page = new_page(opened[0])
        press(page, "near")
        wait_until_saved(page)


def test_another_page_can_neither_read_frames_nor_write_labels(tmp_path, new_page):
    run = labelled_run(tmp_path, {"p1": ["near", "far"]}).folder
    (tmp_path / "site").mkdir()
    site = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    )
    threading.Thread(target=site.serve_forever, daemon=True).start()
    with site, serving("annotate", run, "--annotator", "ann") as server:
        listening = psutil.Process(server.pid).net_connections("inet")
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}
        page, requests = new_page("about:blank"), []
        page.on("request", lambda request: requests.append(request))
        page.goto(server.url)
        press(page, "near")
        wait_until_saved(page)
        assert all(request.url.startswith(server.url) for request in requests)
        described = next(request for request in requests if request.url.endswith("/job"))
        assert "automatic" not in described.response().text()
        saved = (run / "manual" / "ann" / "p1.csv").read_text()

        picture = next(request.url for request in requests if "/picture?" in request.url)
        save = next(request for request in requests if request.method == "PUT")
        body = save.post_data.replace("near", "far")
        known = {"picture": picture, "labels": save.url, "body": body, "home": server.url}
        other = new_page(f"http://127.0.0.1:{site.server_port}/", beside=page)
        assert other.evaluate(OTHER_PAGE, known) == [False] * 4
        assert other.frames[1].locator("#frame").count() == 0
        site.shutdown()

        assert urlopen(picture).status == 200
        for headers in ({"Host": "rebound.invalid"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
            with pytest.raises(HTTPError, match="403"):
                urlopen(Request(picture, headers=headers))
        assert (run / "manual" / "ann" / "p1.csv").read_text() == saved
