import time

import pytest
from filelock import FileLock
from playwright.sync_api import expect

import gazerange
from gazerange.progress import silent
from gazerange.runs.corrections import corrections_path, with_final
from gazerange.runs.manual import write_fixation_choices
from gazerange_annotate.worklist import review_worklist
from pages.driving import labelled_run, labels_in, press, relabel, serving, wait_until_saved


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def with_evidence(run, name, **columns):
    run.write_tables(name, run.frame_labels(name), run.fixation_labels(name).assign(**columns))


def test_contradicted_fixations_come_first_and_then_the_most_doubtful(tmp_path):
    run = labelled_run(tmp_path, {"p1": ["near"] * 3, "p2": ["far"] * 2})
    with_evidence(run, "p1", share=[1, 0.6, 1], score=[0.9, 0.9, 0.4], vergence_label=["near", "", ""])
    with_evidence(run, "p2", share=[1, 1], score=[0.7, 0.99], vergence_label=["far", "near"])
    order = [(item.recording, item.fixation_id) for item in review_worklist(run, silent).job.items]
    assert order == [("p2", 2), ("p1", 3), ("p1", 2), ("p2", 1), ("p1", 1)]


def test_a_correction_covers_its_frames_except_those_that_never_get_a_label(tmp_path):
    run = labelled_run(tmp_path, {"p1": ["", "near", "far"]})
    frames, fixations = run.frame_labels("p1"), run.fixation_labels("p1")
    frames.loc[:1, "reason"] = ["no_video", "outside_task"]
    write_fixation_choices(corrections_path(run.folder, "p1"), {1: "middle", 2: "none", 3: "skip"}, fixations)
    frames, fixations = with_final(run.folder, "p1", frames, fixations, run.manifest.scene.labels)
    assert fixations["final"].tolist() == ["middle", "", "far"]
    in_fixations = frames["fixation_id"].notna()
    assert frames["final"][in_fixations].tolist() == ["", "", "middle", "", "", "", "far", "far", "far"]
    assert frames["final"][~in_fixations].equals(frames["auto"][~in_fixations])


def test_corrections_wait_for_labelling_outlive_a_kill_and_survive_relabelling(tmp_path, new_page):
    autos = ["near", "middle", "far", "near"]
    run = labelled_run(tmp_path, {"p1": autos})
    with_evidence(run, "p1", share=1, score=[0.9, 0.8, 0.7, 0.6], vergence_label=["far", "", "", ""])
    table = run.folder / "p1" / "fixation_labels.csv"
    with serving("review", run.folder) as server:
        page = new_page(server.url)
        expect(page.locator("#auto-label")).to_have_text("near")
        expect(page.locator("#eyes-verdict")).to_have_text("disagree")
        press(page, "far")
        wait_for(lambda: labels_in(table, "final")[1] == "far")
        with FileLock(run.folder / ".lock"):
            press(page, "none", "Enter")
            wait_until_saved(page)
            server.kill()
            server.wait()
            assert labels_in(table, "final")[4] == "near"
        wait_for(lambda: labels_in(table, "final")[4] == "")

    assert labels_in(run.folder / "corrections" / "p1.csv") == {1: "far", 4: "none", 3: "far"}
    for current in (run, relabel(tmp_path)):
        assert current.fixation_labels("p1")["auto"].tolist() == autos
        assert current.fixation_labels("p1")["final"].tolist() == ["far", "middle", "far", ""]
        assert current.frame_labels("p1")["final"][:3].tolist() == ["far"] * 3
    with pytest.raises(gazerange.InputError, match="manual"):
        gazerange.validate(run)
