import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest

import gazerange
from gazerange.runs.manual import manual_path, write_fixation_choices
from pages.driving import labelled_run, press, serving, wait_until_saved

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
