"""A scene with labels of its own, through every command."""

import numpy as np
import pandas as pd
import pytest
import skimage.data
import tomlkit
from PIL import Image
from playwright.sync_api import expect

import gazerange
from gazerange.runs.manual import manual_path
from gazerange.scenes.loading import load_scene
from gazerange.synthetic.eye_study import planted_wearers, write_task
from pages.driving import labels_in, press, serving, wait_for_picture, wait_until_saved
from support import gazerange_command, make_recording

# Each of the last four is special to something: a page, a spreadsheet, a table's reader or a chart.
LABELS = ["reading", "<b>the face</b>", "=sum, $a$", "null", "하늘"]
MEANING = "Within <i>reading</i> distance"


def write_scene(path, labels, events):
    """The labels take turns, each from one event to the next."""
    intervals = [
        {"start": events[i], "end": events[i + 1], "distance": labels[i % len(labels)]}
        for i in range(len(events) - 1)
    ]
    table = {label: {} for label in labels} | {labels[0]: {"meaning": MEANING}}
    path.write_text(tomlkit.dumps({"rule": "fixed", "labels": table, "intervals": intervals}), "utf-8")
    return path


def labelled(folder, labels=LABELS, out="run", wearer="Kim Lee"):
    """Six fixations of six frames, in intervals of ten."""
    events = {f"look.{i}": 10 * i for i in range(7)}
    if not (folder / "p1").exists():
        fixations = [(10 * i + 2, 10 * i + 7) for i in range(6)]
        make_recording(folder / "p1", [(160, 120)] * 61, fixations=fixations, events=events, wearer=wearer)
    scene = write_scene(folder / "scene.toml", labels, list(events))
    return gazerange.label(folder / "p1", scene, folder / out)


def type_labels(run, *cells):
    path = manual_path(run, "ann", "p1")
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"fixation_id": range(1, len(cells) + 1), "label": cells}).to_csv(path, index=False)


def looks_at_photographs(folder, order):
    """Five photographs in a row, and a fixation of two frames on each, from the left."""
    names = ["chelsea", "coffee", "rocket", "astronaut", "immunohistochemistry"]
    picture = np.hstack([getattr(skimage.data, names[number])()[50:274:2, 150:374:2] for number in order])
    gaze = [(56 + 112 * place, 56) for place in range(5) for _ in range(2)]
    spans = [(first, first + 1) for first in range(0, 10, 2)]
    return make_recording(folder, gaze, images=[picture] * 10, fixations=spans)


def code_photographs(page, order):
    for _ in order:
        wait_for_picture(page)
        frame_index = int(page.inner_text("#where").split()[-1])
        page.keyboard.press(str(order[frame_index // 2] + 1))
    wait_until_saved(page)


def test_five_labels_from_teach_to_render(tmp_path, new_page):
    scene, order = tmp_path / "lab.toml", [3, 0, 4, 2, 1]

    def teach(url):
        page = new_page(url)
        page.get_by_role("button", name="Use your own labels").click()
        for number, name in enumerate(LABELS, 1):
            page.get_by_label(f"Name {number}").fill(name)
        page.get_by_label("Meaning 1").fill(MEANING)
        page.keyboard.press("Enter")
        expect(page.locator("#keys .label")).to_have_text([*LABELS, "none", "skip"])
        code_photographs(page, range(5))
        page.close()
        raise KeyboardInterrupt

    def annotate(url):
        page = new_page(url)
        expect(page.locator("#keys button").first).to_contain_text(MEANING)
        code_photographs(page, order)
        raise KeyboardInterrupt

    gazerange.teach(looks_at_photographs(tmp_path / "p1", range(5)), scene, browser=False, announce=teach)
    run = gazerange.label(looks_at_photographs(tmp_path / "p2", order), scene, tmp_path / "run")
    gazerange.annotate(run, "ann", browser=False, announce=annotate)
    confusion = gazerange.validate(run).summary.majority.pooled.confusion
    assert [confusion[label][label] for label in LABELS] == [2] * 5

    page = new_page(gazerange.report(run).path.as_uri())
    shares = page.locator("table").first
    assert shares.locator("th").all_inner_texts()[-6:] == [*LABELS, "unassigned"]
    assert [cell.split()[0] for cell in shares.locator("td").all_inner_texts()[-6:-1]] == ["20.0%"] * 5

    stills = gazerange.render(run, stills=5).recordings["p2"].files
    colours = np.array([Image.open(path).getpixel((2, 2)) for path in stills])
    expected = np.array([(230, 159, 0), (0, 158, 115), (86, 180, 233), (240, 228, 66), (204, 121, 167)])
    assert abs(colours - expected[order]).max() < 30


def test_eight_labels_each_have_a_key_and_a_shape(tmp_path, new_page):
    gazerange.annotate(labelled(tmp_path, list("abcdefgh")), "ann", pack=tmp_path / "pack")
    page = new_page((tmp_path / "pack" / "index.html").as_uri())
    expect(page.locator("#keys kbd")).to_have_text(list("1234567890"))
    shapes = page.locator("#keys .label").evaluate_all(
        "labels => labels.map((label) => getComputedStyle(label, '::before').content)"
    )
    assert len(set(shapes)) == 10


def test_five_labels_through_packs_two_coders_and_the_analysis(tmp_path, new_page):
    run = labelled(tmp_path)
    with serving("annotate", run.folder, "--annotator", "ann") as server:
        page = new_page(server.url)
        expect(page.locator("#keys .label")).to_have_text([*LABELS, "none", "skip"])
        expect(page.locator("#keys kbd")).to_have_text(list("1234560"))
        expect(page.locator("#keys button").first).to_contain_text(MEANING)
        press(page, *"123556")
        wait_until_saved(page)

    gazerange.annotate(run, "bo", pack=tmp_path / "pack")
    page = new_page((tmp_path / "pack" / "index.html").as_uri())
    press(page, *"123")
    page.reload()
    press(page, *"550")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    gazerange.annotate(run, "bo", import_file=download.value.path())
    with pytest.raises(gazerange.InputError, match="no label 'reading'"):
        other = labelled(tmp_path, ["a", "b"], "other")
        gazerange.annotate(other, "bo", import_file=download.value.path())

    summary = gazerange.validate(run).summary
    scores = summary.majority.pooled
    assert summary.alpha.mean == 1
    assert (scores.frames, scores.correct, scores.including_none.frames) == (30, 24, 36)
    assert scores.confusion["하늘"] == dict(zip([*LABELS, "unassigned"], [0, 0, 0, 6, 6, 0], strict=True))
    assert "<b>the face</b>" in gazerange_command("validate", run.folder).stdout

    times = gazerange.analyse(run).time_at_distance
    assert [(row["distance"], row["dwells"]) for row in times] == list(
        zip(LABELS, [2, 1, 1, 1, 1], strict=True)
    )

    report = gazerange.report(run, pictures=True)
    assert report.validation and report.analysis
    page = new_page(report.path.as_uri())
    assert page.locator("table").first.locator("th").all_inner_texts()[-6:] == [*LABELS, "unassigned"]
    expect(page.locator(".legend")).to_contain_text("하늘 (#5)")
    expect(page.locator("body")).to_contain_text(MEANING)


def test_a_reviewer_corrects_with_the_scenes_labels(tmp_path, new_page):
    run = labelled(tmp_path)
    with serving("review", run.folder) as server:
        page = new_page(server.url)
        press(page, *"444444")
        wait_until_saved(page)
    assert set(labels_in(run.folder / "corrections" / "p1.csv").values()) == {"null"}
    assert set(run.fixation_labels("p1")["final"]) == {"null"}


def test_teach_offers_the_scenes_labels(tmp_path, new_page):
    recording, scene = make_recording(tmp_path / "p1", [(160, 120)] * 3), tmp_path / "scene.toml"
    scene.write_text('[labels]\nface = { meaning = "Any face" }\n\'a "toy"\' = {}\n[objects.ball]\n')
    with serving("teach", recording, "--scene", scene) as server:
        page = new_page("about:blank")
        page.route("**/prepare?*", lambda route: route.fulfill(body="null"))  # no model is needed here
        page.goto(server.url + "objects")
        expect(page.locator(".distances button")).to_have_text(["face", 'a "toy"', "none"])
        expect(page.locator("#meanings")).to_have_text("face Any face")
        page.locator(".distances button").nth(1).click()
        wait_until_saved(page)
    assert load_scene(scene).objects["ball"].distance == 'a "toy"'


def test_analysis_of_the_eyes_leaves_out_only_what_needs_distances(tmp_path):
    task = write_task(tmp_path, "varied", planted_wearers(3), 36)
    write_scene(task.scene, LABELS[:3], [f"look.{i}" for i in range(13)])
    task.scene.write_text(task.scene.read_text("utf-8") + "\n[labels.unseen]\n", "utf-8")
    run = gazerange.label(task.recordings, task.scene, tmp_path / "run")
    analysis = gazerange.analyse(run)
    overall = {row["distances"] for row in analysis.statistics if row["stage"] == "overall"}
    assert overall == {"-".join(LABELS[:3])}
    assert {row["distance"] for row in analysis.shap} == set(LABELS[:3])
    assert pd.read_csv(analysis.folder / "thresholds.csv").empty
    assert gazerange.report(run).analysis


@pytest.mark.parametrize("cell", ["2", "middle"])
def test_manual_labels_made_for_other_labels_are_refused(tmp_path, cell):
    run = labelled(tmp_path, ["near", "middle", "far"])
    type_labels(run, "near", cell)
    assert gazerange.validate(run).summary.majority.pooled.accuracy == 1
    with pytest.raises(gazerange.InputError, match=f"fixation 2 has the label '{cell}'.*near, far, none"):
        gazerange.validate(labelled(tmp_path, ["near", "far"]))


def test_a_reference_may_use_a_label_that_would_otherwise_be_missing(tmp_path):
    (tmp_path / "truth.csv").write_text("frame_index,label\n5,Reading\n35,NULL\n45,NA\n")
    scores = gazerange.validate(labelled(tmp_path), tmp_path / "truth.csv").summary.majority.pooled
    assert (scores.frames, scores.correct) == (2, 2)
    assert not gazerange.report(labelled(tmp_path, list("abcde"))).validation


def test_one_label_is_enough(tmp_path):
    run = labelled(tmp_path, ["screen"])
    type_labels(run, "screen", "none")
    assert gazerange.validate(run).summary.majority.pooled.including_none.accuracy == 0.5
    assert gazerange.analyse(run).time_at_distance[0]["share"] == 1
    assert gazerange.report(run).analysis


def test_runs_go_together_only_with_the_same_labels(tmp_path):
    first, second = labelled(tmp_path, out="first"), labelled(tmp_path, out="second")
    type_labels(first, *LABELS, "none")
    candidates = [{"name": name, "runs": [name]} for name in ("first", "second")]
    study = {
        "question": "Which?",
        "limitations": ["Made up."],
        "non_claims": ["Any."],
        "candidates": candidates,
    }
    (tmp_path / "study.toml").write_text(tomlkit.dumps(study))
    assert len(gazerange.compare(tmp_path / "study.toml").candidates) == 2
    second = labelled(tmp_path, LABELS[::-1], "second")
    with pytest.raises(gazerange.InputError, match="different labels"):
        gazerange.compare(tmp_path / "study.toml")
    with pytest.raises(gazerange.InputError, match="different labels"):
        gazerange.analyse([first, second])


def test_a_label_called_after_a_wearer_is_not_shared(tmp_path):
    run = labelled(tmp_path, ["mirela", "toy"], wearer="Mirela")
    with pytest.raises(gazerange.InputError, match="person's name"):
        gazerange.report(run)
    with pytest.raises(gazerange.InputError, match="person's name"):
        gazerange.annotate(run, "ann", pack=tmp_path / "pack")
    assert gazerange.report(run, keep_names=True).path.exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (" ", "empty"),
        ("Face", "only in case"),
        ("12", "digit"),
        *((word, "meaning") for word in ("None", "skip", "unassigned")),
    ],
)
def test_unusable_names_are_refused(tmp_path, name, cause):
    with pytest.raises(gazerange.InputError, match=f"labels: .*{cause}"):
        load_scene(write_scene(tmp_path / "scene.toml", ["face", name], ["a", "b"]))
