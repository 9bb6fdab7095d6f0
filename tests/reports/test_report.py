import json
import os
import re
import shutil
import subprocess
import sys

import pytest

import gazerange
from gazerange.privacy.messages import WITHHELD, shareable
from gazerange.reports.run_tables import anchor_cases
from gazerange.runs.corrections import apply_corrections, corrections_path
from gazerange.runs.manifest import AnchorCases, Table3
from gazerange.synthetic.eye_study import planted_wearers, write_task
from support import gazerange_command, make_recording

WEARER = "<b>Ann & Bo</b>"
JPEG = "data:image/jpeg"


def label_cups(folder, distance="near"):
    """Six frames on a cup, three beside it, and a blink."""
    if not (folder / "desk").exists():
        gaze = [(50, 50)] * 6 + [(250, 200)] * 4
        make_recording(folder / "desk", gaze, fixations=[(0, 5), (6, 8)], blinks=[9], wearer=WEARER)
    cup = {"phrase": "cup", "score": 0.9, "box": [20, 20, 90, 90]}
    lines = [json.dumps({"frame_index": index, "detections": [cup]}) for index in range(10)]
    (folder / "found.jsonl").write_text("\n".join(lines))
    (folder / "scene.toml").write_text(f'[objects.cup]\ndistance = "{distance}"\nphrases = ["cup"]')
    return gazerange.label(
        folder / "desk", folder / "scene.toml", folder / "run", detections=folder / "found.jsonl"
    )


def validate(run):
    (run.folder / "manual/cy").mkdir(parents=True, exist_ok=True)
    (run.folder / "manual/cy/desk.csv").write_text("fixation_id,label\n1,near\n2,far\n")
    gazerange.validate(run)


def opened(browser, path):
    """The page, having checked that it asks for nothing and that its pictures load."""
    page = browser.new_context(offline=True).new_page()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert errors == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    return page


def row(page, text):
    return page.locator("tr", has_text=text).first.locator("td").all_inner_texts()


def test_shares_reasons_validation_and_methods_in_a_browser(tmp_path, browser):
    run = label_cups(tmp_path)
    validate(run)
    page = opened(browser, gazerange.report(run, keep_names=True).path)
    assert row(page, "desk") == ["desk", WEARER, "0.3", "60.0%", "0.0%", "0.0%", "40.0%"]
    assert row(page, "no_object")[2:] == ["3", "75.0%", "30.0%"]
    assert page.locator("h3:has-text('paper') + .scroll td").all_inner_texts()[1:5] == ["9", "6", "0", "3"]
    assert page.locator("h2").all_inner_texts()[:3] == ["Shares of time", "Accuracy", "Needs attention"]
    assert "agreed with the coder on 66.7% of 9 frames" in page.inner_text(".accuracy")
    assert "Accuracy is only 66.7%" in page.inner_text(".notice")
    # Both fixations are coded, so the shares are the coder's.
    assert row(page, "all")[2:5] == ["60.0% [60.0,60.0]", "0.0% [0.0,0.0]", "30.0% [30.0,30.0]"]


def test_sections_with_nothing_to_say_are_left_out(tmp_path):
    run = label_cups(tmp_path)
    gazerange.analyse(run)
    page = gazerange.report(run).path.read_text("utf-8")
    assert not {"Accuracy", "Validation"} & set(re.findall("<h2>(.*)</h2>", page))
    assert "Analysis" not in page and "Second opinion" not in page
    assert (
        "Accuracy is unknown. <code>gazerange annotate</code>" in page
        and "These shares are uncorrected" in page
    )


def test_an_analysis_is_shown_with_its_figures_and_needs_no_extra(tmp_path, browser):
    task = write_task(tmp_path, "varied", planted_wearers(3), 18)
    run = gazerange.label(task.recordings, task.scene, tmp_path / "run")
    analysis = gazerange.analyse(run)
    hide = "import sys; sys.modules.update(dict.fromkeys(['shap', 'statsmodels', 'xgboost']))"
    subprocess.run(
        [sys.executable, "-c", f"{hide}; import gazerange; gazerange.report(sys.argv[1])", run.folder],
        check=True,
    )
    page = opened(browser, run.folder / "report.html")
    [lda] = [scores for scores in analysis.classification if scores["classifier"] == "LDA"]
    assert row(page, "LDA")[2].startswith(f"{lda['accuracy']:.3f}")
    assert page.locator("figure img").count() == 2
    assert "Signed angle" in page.inner_text("body") and "Vergence distance" not in page.inner_text("body")


def test_people_recordings_and_places_are_codes_also_after_a_move(tmp_path):
    study = tmp_path / "home of dana"
    wearers = {"zoe_muller_walk": "Zoë Müller", "P02": "P02", "with Bob": "Anna Smith", "erik": None}
    for name, wearer in wearers.items():
        events = {"Anna talks.start": 0, "Anna talks.end": 2, "Frida came in": 1, "Frida.start": 1}
        fixations = [(0, 1), (2, 3)]
        make_recording(
            study / "data" / name, [(50, 50)] * 4, fixations=fixations, events=events, wearer=wearer
        )
    (study / "data" / "erik" / "scene.mp4").write_bytes(b"not a video")
    (study / "data" / "P02" / "Frida notes.csv").touch()
    cup = {"phrase": "mug", "score": 0.9, "box": [20, 20, 90, 90]}
    (study / "dana").mkdir()
    for name in wearers:
        lines = [json.dumps({"frame_index": index, "detections": [cup]}) for index in range(4)]
        (study / "dana" / f"{name}.jsonl").write_text("\n".join(lines))
    (study / "scene.toml").write_text('[objects.mug_of_mueller]\ndistance = "near"\nphrases = ["mug"]')
    run = gazerange.label(study / "data", study / "scene.toml", study / "dana run", detections=study / "dana")
    for annotator in ("Greta", "Hugo"):
        (run.folder / "manual" / annotator).mkdir(parents=True)
        (run.folder / "manual" / annotator / "with Bob.csv").write_text("fixation_id,label\n1,near\n2,far\n")
    gazerange.validate(run)
    gazerange.analyse(run)

    before = gazerange.report(run, pictures=True)
    pages = [before.path.read_text("utf-8")]
    moved = shutil.move(run.folder, tmp_path / "dana run")
    shutil.rmtree(study)
    after = gazerange.report(moved)
    pages.append(after.path.read_text("utf-8"))

    assert before.validation and before.analysis and "erik" in "".join(before.notices)
    for page in pages:
        text = re.sub('"data:[^"]*"', "", page).lower()
        assert re.findall("zo[eë]|m.e?ller|anna|smith|bob|dana|erik|frida|greta|hugo|pytest", text) == []
        assert all(
            code in page for code in ("P02", "participant A", "annotator B", "mug_of_participant", " talks")
        )
    assert "participant B,Zoë Müller" in after.key.read_text("utf-8")


@pytest.mark.parametrize(
    ("warning", "expected"),
    [
        ("No opinion. /home/zoe m/eyes.csv: cut short. Copy it.", f"No opinion. {WITHHELD}"),
        (r"C:\Users\Zoe\x is odd.", WITHHELD),
        ("zoe 1.mp4 disagrees by 0.3 s.", "The video disagrees by 0.3 s."),
        ("The event 'Bob's here' is odd.", "The event '…' is odd."),
        ("imu.csv is empty, at 3 deg/s after 'task.end'.", "imu.csv is empty, at 3 deg/s after 'task.end'."),
    ],
)
def test_warnings_lose_paths_file_names_and_quotations(warning, expected):
    assert shareable(warning, ["zoe 1.mp4"]) == expected


def test_only_a_report_is_written_over(tmp_path):
    run = label_cups(tmp_path)
    path = gazerange.report(run).path
    path.write_text(re.sub('<meta name="generator".*', "", path.read_text("utf-8")), "utf-8")  # as in 0.1.0
    gazerange.report(run)
    path.write_text("<html>mine</html>")
    with pytest.raises(gazerange.InputError, match="not replaced"):
        gazerange.report(run)
    assert path.read_text() == "<html>mine</html>"


def test_scene_pictures_only_when_asked(tmp_path):
    run = label_cups(tmp_path)
    assert JPEG not in gazerange.report(run).path.read_text("utf-8")
    done = gazerange_command("report", run.folder, "--pictures", "--json")
    assert (
        json.loads(done.stdout)["pictures"]
        == (run.folder / "report.html").read_text("utf-8").count(JPEG)
        == 4
    )


def test_results_from_before_a_relabelling_are_left_out(tmp_path):
    run = label_cups(tmp_path)
    validate(run)
    gazerange.analyse(run)
    before = gazerange.report(run)
    assert (before.validation, before.analysis, before.notices) == (True, True, [])
    after = gazerange.report(label_cups(tmp_path, "far"))
    assert (after.validation, after.analysis, len(after.notices)) == (False, False, 2)
    assert "Macro F1" not in after.path.read_text("utf-8")


def test_a_validation_survives_a_review_and_a_copy(tmp_path):
    run = label_cups(tmp_path)
    validate(run)
    (path := corrections_path(run.folder, "desk")).parent.mkdir()
    path.write_text("fixation_id,label\n1,far\n")
    apply_corrections(run, "desk")
    assert run.frame_labels("desk")["final"][0] == "far"
    copy = shutil.copytree(run.folder, tmp_path / "copy")
    os.utime(copy / "validation/validation.json", (0, 0))
    assert gazerange.report(run).validation and gazerange.report(copy).validation


def test_a_validation_is_left_out_once_the_manual_labels_that_it_read_change(tmp_path):
    run = label_cups(tmp_path)
    validate(run)
    second = shutil.copytree(run.folder / "manual/cy", run.folder / "manual/di")
    assert not gazerange.report(run).validation
    gazerange.validate(run, annotators="cy")
    (second / "desk.csv").write_text("fixation_id,label\n1,far\n")
    assert gazerange.report(run).validation
    (run.folder / "manual/cy/desk.csv").write_text("fixation_id,label\n1,near\n2,near\n")
    os.utime(run.folder / "manual/cy/desk.csv", (0, 0))
    assert not gazerange.report(run).validation
    shutil.rmtree(run.folder / "manual")
    assert not gazerange.report(run).validation


def test_a_validation_against_a_table_lasts_as_long_as_the_automatic_labels(tmp_path):
    run = label_cups(tmp_path)
    (tmp_path / "truth.csv").write_text("frame_index,label\n0,near\n")
    gazerange.validate(run, tmp_path / "truth.csv")
    assert gazerange.report(label_cups(tmp_path)).validation
    assert not gazerange.report(label_cups(tmp_path, "far")).validation


def test_an_analysis_survives_a_move_but_not_a_change_to_its_other_run(tmp_path):
    first, second = label_cups(tmp_path / "a"), label_cups(tmp_path / "b")
    gazerange.analyse([first, second])
    moved = shutil.move(first.folder, tmp_path / "moved")
    assert gazerange.report(moved).analysis
    label_cups(tmp_path / "b", "far")
    assert not gazerange.report(moved).analysis


def test_a_run_is_reported_without_its_recordings(tmp_path):
    run = label_cups(tmp_path)
    shutil.rmtree(tmp_path / "desk")
    report = gazerange.report(run, pictures=True)
    assert "desk is shown from its labels alone" in report.notices[0]
    assert "60.0%" in report.path.read_text("utf-8")


def test_a_run_in_which_every_recording_failed_is_reported(tmp_path):
    run = label_cups(tmp_path)
    run.entry("desk").error = "It is broken."
    assert "could not be labelled" in gazerange.report(run).path.read_text("utf-8")


def test_table_3_is_summed(tmp_path):
    run = label_cups(tmp_path)
    assert anchor_cases(run).rows == []
    run.entry("desk").table3 = Table3(
        before_estimation=AnchorCases(both=3, far_only=1), after_estimation=AnchorCases(both=4)
    )
    run.manifest.recordings["again"] = run.entry("desk")
    assert anchor_cases(run).rows[0] == ["Both anchors", "6", "75.0%", "8", "100.0%"]
