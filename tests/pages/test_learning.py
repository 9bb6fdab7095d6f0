"""From a review's decisions to codes and a relabelled run."""

import shutil

import numpy as np
import pytest
import skimage.data
from playwright.sync_api import expect

import gazerange
from gazerange.runs.corrections import corrections_path
from gazerange.runs.manual import write_fixation_choices
from gazerange.runs.scene_files import find_scene_file
from gazerange.scenes.loading import load_scene
from pages.driving import labelled_run, press, wait_for_picture, wait_until_saved
from support import make_recording

CAT, COFFEE, ROCKET = 56, 168, 280  # x in the picture


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """Fixations on a cat, a rocket, the coffee twice, and beside the picture. Only the coffee is uncoded."""
    folder = tmp_path_factory.mktemp("taught")
    photographs = (skimage.data.chelsea(), skimage.data.coffee(), skimage.data.rocket())
    picture = np.hstack([one[50:274:2, 150:374:2] for one in photographs])
    gaze = [(x, 56) for x in (CAT, ROCKET, COFFEE, COFFEE + 4, 400) for _ in range(2)]
    spans = [(first, first + 1) for first in range(0, 10, 2)]
    make_recording(folder / "p1", gaze, size_px=(336, 112), images=[picture] * 10, fixations=spans)
    (folder / "scene.toml").write_text('codes = "codes.csv"\n')
    (folder / "codes.csv").write_text(
        f"recording,frame,x,y,label\np1,0,{CAT},56,near\np1,2,{ROCKET},56,far\n"
    )
    gazerange.label(folder / "p1", folder / "scene.toml", folder / "run")
    return folder


@pytest.fixture
def run(taught, tmp_path):
    shutil.copytree(taught, tmp_path, dirs_exist_ok=True)
    return gazerange.Run.open(tmp_path / "run")


def correct(run, labels):
    write_fixation_choices(corrections_path(run.folder, "p1"), labels, run.fixation_labels("p1"))


def autos(run):
    return run.fixation_labels("p1")["auto"].tolist()[:4]


def test_one_click_teaches_the_corrections_and_rerun_repeats_the_result(run, tmp_path, new_page):
    before = autos(run)
    assert "middle" not in before

    def review(url):
        page = new_page(url)
        wait_for_picture(page)
        while "fixation 3 " not in page.inner_text("#where"):
            press(page, "ArrowRight")
        press(page, "middle")
        wait_until_saved(page)
        assert autos(run) == before
        page.get_by_role("button", name="Learn from these").click()
        expect(page.locator("#notice")).to_contain_text("another automatic label now: 2", timeout=300_000)
        expect(page.locator("#count")).to_have_text("1 of 5")
        raise KeyboardInterrupt

    gazerange.review(run, browser=False, announce=review)
    assert autos(run) == ["near", "far", "middle", "middle"]
    assert [code.label for code in load_scene(tmp_path / "scene.toml").coded] == ["near", "far", "middle"]
    assert gazerange.rerun(run.folder, tmp_path / "again").identical
    assert gazerange.learn(run).added_codes == 0


def test_a_correction_replaces_its_fixations_code_until_it_is_undone(run, tmp_path):
    correct(run, {1: "middle", 2: "skip", 5: "near"})
    assert gazerange.learn(run).added_codes == 1
    assert [code.label for code in load_scene(tmp_path / "scene.toml").coded] == ["middle", "far"]
    correct(run, {1: "skip"})
    assert gazerange.learn(run).withdrawn_codes == 1
    assert autos(run)[:2] == ["near", "far"]


def test_a_scene_that_was_edited_is_left_alone_unless_it_is_named(run, tmp_path):
    scene, codes = tmp_path / "scene.toml", (tmp_path / "codes.csv").read_text()
    scene.write_text(scene.read_text() + "tolerance_deg = 1\n")
    correct(run, {3: "middle"})
    learnt = gazerange.learn(run)
    assert learnt.scene_is_new and learnt.scene.parent == run.folder
    assert (tmp_path / "codes.csv").read_text() == codes
    assert gazerange.Run.open(run.folder).manifest.scene == load_scene(learnt.scene)
    assert gazerange.learn(run).scene == learnt.scene
    assert gazerange.learn(run, scene).added_codes == 1
    assert gazerange.Run.open(run.folder).manifest.scene.tolerance_deg == 1


def test_a_renamed_scene_is_found_and_a_doubtful_one_is_not_guessed(run, tmp_path):
    renamed = (tmp_path / "scene.toml").rename(tmp_path / "pilot.toml")
    (tmp_path / "other.toml").write_text("not a scene")
    assert find_scene_file(run) == renamed
    shutil.copy(renamed, tmp_path / "pilot copy.toml")
    assert find_scene_file(run) is None


def test_what_cannot_be_learnt_is_refused_before_anything_changes(run, tmp_path):
    manifest = (run.folder / "run.json").read_text()
    with pytest.raises(gazerange.InputError, match="nothing to learn from"):
        gazerange.learn(run)
    correct(run, {3: "middle"})
    (tmp_path / "other.toml").write_text('rule = "fixed"\ndistance = "a"\n[labels.a]')
    causes = {
        "gazedepth-outdoor": "preset",
        tmp_path / "other.toml": "labels",
        tmp_path / "no.toml": "no such",
    }
    for scene, cause in (causes | {run.folder / "run_scene.toml": "anew"}).items():
        with pytest.raises(gazerange.InputError, match=cause):
            gazerange.learn(run, scene)
    assert (run.folder / "run.json").read_text() == manifest
    (tmp_path / "given").mkdir()
    with pytest.raises(gazerange.InputError, match="--detections does not learn"):
        gazerange.learn(labelled_run(tmp_path / "given", {"p1": ["near"]}))
