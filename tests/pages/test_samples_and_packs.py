import json
import socket

import pytest

import gazerange
from gazerange import InputError
from gazerange.progress import silent
from gazerange.runs.sample import draw_sample, shared_sample
from gazerange.scenes.loading import load_scene
from gazerange.scenes.scene import Scene
from gazerange_annotate.hints import hints
from gazerange_annotate.pictures import PictureCache, pictures_of
from gazerange_annotate.worklist import annotation_worklist
from pages.driving import labelled_run, labels_in


@pytest.fixture
def run(tmp_path):
    return labelled_run(tmp_path, {name: ["near", "far"] * 4 for name in ("p1", "p2", "p3")})


def test_the_first_sample_holds_for_everyone_and_can_only_grow(run):
    assert shared_sample(run, None, None, 0) is None
    first = shared_sample(run, 2, 3, 5)
    assert [len(ids) for ids in first.fixations.values()] == [3, 3]
    assert first == draw_sample(run, 2, 3, 5) != draw_sample(run, 2, 3, 6)
    items = annotation_worklist(run, "bo", shared_sample(run, None, None, 0), silent).job.items
    assert [(item.recording, item.fixation_id) for item in items] == [
        (name, key) for name, ids in first.fixations.items() for key in ids
    ]
    with pytest.raises(InputError, match="already share another sample"):
        shared_sample(run, 2, 3, 6)
    assert shared_sample(run, 3, 5, 5).holds(first)


def test_a_returned_file_is_imported_whole_or_not_at_all(run, tmp_path):
    items = annotation_worklist(run, "cy", None, silent).job.items
    rows = [
        item.model_dump(include={"recording", "fixation_id", "span"}) | {"label": "far"} for item in items
    ]
    path = tmp_path / "labels.json"

    def send(last_row, annotator="cy"):
        labels = [*rows[:-1], rows[-1] | last_row]
        path.write_text(json.dumps({"gazerange_labels": 1, "annotator": annotator, "labels": labels}))
        return gazerange.annotate(run, "Cy", import_file=path)

    for fault in ({"span": "1..2"}, {"fixation_id": 99}, {"fixation_id": 10**30}, {"recording": "../p3"}):
        with pytest.raises(InputError, match="another run"):
            send(fault)
    with pytest.raises(InputError, match="no label 'close'"):
        send({"label": "close"})
    with pytest.raises(InputError, match="labels of 'bo'"):
        send({}, annotator="bo")
    assert not (run.folder / "manual").exists()
    assert (send({}).labelled, send({"label": "near"}).replaced) == (24, 1)
    assert list(labels_in(run.folder / "manual" / "Cy" / "p3.csv").values()) == ["far"] * 7 + ["near"]


def test_unusable_arguments_are_named(run, tmp_path):
    with pytest.raises(InputError, match="new or empty folder"):
        gazerange.annotate(run, "cy", pack=tmp_path)
    with pytest.raises(InputError, match="annotator's name"):
        gazerange.annotate(run, "../cy")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="Choose another"):
        gazerange.annotate(run, "cy", port=taken.getsockname()[1], browser=False)


def test_a_picture_that_fails_is_tried_again_and_does_not_take_others_with_it(run):
    worklist = annotation_worklist(run, "cy", None, silent)
    video = worklist.sources["p1"].video.paths[0]
    away = video.rename(video.with_suffix(".away"))
    cache = PictureCache(worklist)
    stills = [pictures_of(item)[0] for item in worklist.job.items]
    with pytest.raises(InputError, match=video.name):
        cache.get(stills[0], 0)
    assert cache.get(stills[8], 8).startswith(b"\xff\xd8")
    away.rename(video)
    assert cache.get(stills[0], 0).startswith(b"\xff\xd8")
    cache.close()


def test_hints_name_the_scenes_objects_but_not_a_fixed_distance():
    assert hints(load_scene("gazedepth-outdoor"))["near"] == "phone (cell phone), hand"
    assert hints(load_scene("gazedepth-indoor"))["far"] == "the screen"
    assert hints(Scene(rule="fixed", distance="near")) == hints(Scene(rule="fixed", distance="far"))
