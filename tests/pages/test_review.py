import pytest
from filelock import FileLock
from playwright.sync_api import expect

import gazerange
from gazerange.progress import silent
from gazerange.runs.corrections import corrections_path, with_final
from gazerange.runs.manual import write_fixation_choices
from gazerange_annotate.worklist import review_worklist
from pages.driving import (
    labelled_run,
    labels_in,
    press,
    relabel,
    serving,
    wait_for,
    wait_for_picture,
    wait_until_saved,
)


def with_evidence(run, name, **columns):
    run.write_tables(name, run.frame_labels(name), run.fixation_labels(name).assign(**columns))


def order_of(run):
    return [(item.recording, item.fixation_id) for item in review_worklist(run, silent).job.items]


def test_review_goes_by_confidence_also_for_what_is_unassigned(tmp_path):
    run = labelled_run(tmp_path, {"p1": ["near", "", "", "far"]})
    with_evidence(run, "p1", confidence=[0.9, 0.99, 0.4, 0.6], score=[0.1, None, None, 1])
    assert [key for _, key in order_of(run)] == [3, 4, 1, 2]


def test_without_confidence_the_contradicted_come_first_and_then_the_most_doubtful(tmp_path):
    run = labelled_run(tmp_path, {"p1": ["near"] * 3, "p2": ["far", "far", ""]})
    with_evidence(run, "p1", share=[1, 0.6, 1], score=[0.9, 0.9, 0.4], vergence_label=["near", "", ""])
    with_evidence(run, "p2", share=1, score=[0.7, 0.99, None], vergence_label=["far", "near", ""])
    assert order_of(run) == [("p2", 2), ("p2", 3), ("p1", 3), ("p1", 2), ("p2", 1), ("p1", 1)]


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


def test_a_reviewer_with_a_mouse_accepts_names_objects_undoes_and_sees_what_is_left(tmp_path, new_page):
    run = labelled_run(tmp_path, {"p1": ["near"] * 5})
    with_evidence(run, "p1", confidence=[0.1, 0.2, 0.3, 0.4, 1])
    path = corrections_path(run.folder, "p1")

    def click(*names):
        for name in names:
            wait_for_picture(page)
            page.get_by_role("button", name=name).last.click()
        wait_until_saved(page)

    with serving("review", run.folder) as server:
        page = new_page(server.url)
        expect(page.locator("#errors-left")).to_have_text("About 3 errors left in 5 unreviewed fixations.")
        expect(page.locator("#learning")).to_contain_text("--detections does not learn")
        click("Accept", "tower", "something else")
        expect(page.locator("#errors-left")).to_have_text("Probably no error left in 2 unreviewed fixations.")
        press(page, "middle")
        wait_for(lambda: run.fixation_labels("p1")["final"][3] == "middle")
        page.get_by_role("button", name="Undo").dblclick()
        expect(page.locator("#where")).to_contain_text("fixation 4")
        wait_until_saved(page)
        page.reload()
        expect(page.locator("#count")).to_have_text("3 of 5")
    assert labels_in(path) == {1: "near", 2: "far", 3: "near", 4: ""}
    assert run.fixation_labels("p1")["final"].tolist() == ["near", "far", "near", "near", "near"]
    frames, fixations = run.frame_labels("p1"), run.fixation_labels("p1")
    assert fixations["final_object"].tolist() == ["mug", "tower", "", "mug", "mug"]
    assert frames["final_object"][4:7].tolist() == ["tower"] * 3


def test_a_page_left_open_across_a_relabel_never_stores_the_old_label(tmp_path, new_page):
    run = labelled_run(tmp_path, {"p1": ["near"] * 2})
    scene = tmp_path / "scene.toml"
    with serving("review", run.folder) as server:
        watching, unaware = new_page(server.url), new_page(server.url)
        unaware.route("**/version", lambda route: route.abort())
        for page in (watching, unaware):
            expect(page.locator("#auto-label")).to_have_text("near")
        scene.write_text(scene.read_text().replace('"near"', '"far"'))
        relabel(tmp_path)
        press(unaware, "Enter")
        expect(unaware.locator("#notice")).to_contain_text("was not saved", timeout=15_000)
        for page in (watching, unaware):
            expect(page.locator("#auto-label")).to_have_text("far", timeout=15_000)
        assert not corrections_path(run.folder, "p1").exists()
        press(unaware, "Enter")
        wait_until_saved(unaware)
    assert labels_in(corrections_path(run.folder, "p1")) == {1: "far"}
