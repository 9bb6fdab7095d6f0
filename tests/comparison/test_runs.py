import json
import re
import shutil

import pytest
from bs4 import BeautifulSoup

import gazerange
from benchmarks import bench_compare
from benchmarks.made_up_run import FRAME_NS, add_recording, new_run
from gazerange import GazerangeError, InputError
from gazerange.detections import Detection
from gazerange.host import Host
from gazerange.inference import executor, loaded_models
from gazerange.runs.manual import manual_path, write_fixation_choices
from gazerange.runs.run import Run
from gazerange.scenes.scene import Scene
from support import make_recording

HEAD = 'question = "Which method?"\nlimitations = "Few people."\nnon_claims = "Nothing medical."\n'
SPANS = [(0, 3), (4, 9)]  # called near, and then none
WORDS = Scene(detector="detr-resnet-50", objects={"phone": {"distance": "near", "phrases": "cell phone"}})


def compare(folder, top="", **candidates):
    listed = "".join(
        f'[[candidates]]\nname = "{name}"\nruns = "{name}"\n{more}\n' for name, more in candidates.items()
    )
    (folder / "study.toml").write_text(HEAD + top + "\n" + listed)
    return gazerange.compare(folder / "study.toml")


def annotate(run, name, labels=("near", "none")):
    write_fixation_choices(
        manual_path(run, "ann", name), dict(enumerate(labels, 1)), run.fixation_labels(name)
    )


def made_up(folder, people, auto=("near",) * 10, labelled=True, columns=None, **settings):
    run = new_run(folder, **settings)
    for name in people:
        add_recording(
            run, name, auto, SPANS, columns=columns, sha256={"scene.mp4": name}, labelling_s=2, cpu_s=3
        )
        if labelled:
            annotate(run, name)
    return run


def counts(figures):
    return [
        rate.numerator
        for rate in (figures.correct, figures.wrong, figures.abstained, figures.invalid_tracking)
    ]


def test_frames_are_trials_and_one_runs_labels_serve_all(tmp_path):
    auto = ["near", "far", "", "", "far", "", "far", "", "far", ""]
    reasons = ["", "", "no_object", "no_gaze", "", "blink", "", "no_object", "", "outside_task"]
    made_up(tmp_path / "a", ["P1"], auto, labelled=False, columns={"reason": reasons})
    made_up(tmp_path / "b", ["P1", "P2"])
    result = compare(tmp_path, a="", b="")
    figures = result.metrics["evaluation"]["a"].pooled
    assert counts(figures) == [2, 4, 1, 2]
    assert (figures.correct.denominator, figures.invalid_tracking.denominator) == (7, 9)
    assert dict(figures.false_activations) == {"count": 2, "exposure_s": 0.133, "per_hour": None}
    assert (figures.reacquisition_s.n, figures.reacquisition_s.p95) == (2, pytest.approx(FRAME_NS / 1e9))
    gap = result.differences[0]
    assert (gap.units.participants, gap.mean, gap.verdict) == (1, pytest.approx(2 / 7 - 0.4), "inconclusive")

    annotate(Run.open(tmp_path / "a"), "P1")
    score = gazerange.validate(tmp_path / "a").recordings["P1"].with_valid_tracking
    assert [score.correct, score.wrong, score.abstained] == counts(figures)[:3]


def test_a_fixation_that_one_candidate_was_taught_counts_for_none(tmp_path):
    source = tmp_path / "a copy"
    scene = Scene(codes=[{"recording": source, "frame": 2, "x": 5, "y": 5, "label": "near"}])
    made_up(tmp_path / "a", ["P1", "P2"])
    made_up(tmp_path / "b", ["P1", "P2"], scene=scene, examples_sha256={source: "P1"})
    result = compare(tmp_path, a="", b="")
    for candidate in ("a", "b"):
        assert counts(result.metrics["development"][candidate].pooled) == [0, 6, 0, 0]
        assert counts(result.metrics["evaluation"][candidate].pooled) == [4, 6, 0, 0]
    assert "a: skipped 4 frames" in " ".join(result.limitations)


def test_the_page_keeps_ids_and_leaves_out_what_runs_do_not_measure(tmp_path):
    run = made_up(tmp_path / "a", ["P01"])
    add_recording(run, "P02_indoor", ["near"] * 10, SPANS, participant="P02")
    annotate(run, "P02_indoor")
    shutil.copytree(run.folder, tmp_path / "b")
    result = compare(tmp_path, a="", b="")
    assert [(one.participant, one.session) for one in result.sessions] == [
        ("P01", "P01"),
        ("P02", "P02_indoor"),
    ]
    assert [gap.metric for gap in result.differences] == ["correct", "wrong", "abstained"]
    page = BeautifulSoup((tmp_path / "study-report" / "comparison.html").read_text("utf-8"), "html.parser")
    assert not re.search("Latency|error|Points|Reacquired|Device|Per hour", " ".join(map(str, page("th"))))
    assert page.find("th", string="False activations")


def test_a_folders_id_is_kept_beside_the_code_of_a_named_wearer(tmp_path):
    add_recording(run := new_run(tmp_path / "a"), "P01", ["near"] * 10, SPANS, participant="Anna")
    annotate(run, "P01")
    assert compare(tmp_path, a="").sessions[0].session == "participant A P01"


def test_a_relabels_timings_are_not_taken_for_the_cost(tmp_path):
    recording = make_recording(tmp_path / "P1", [(5, 5)] * 10, fixations=SPANS)
    scene = Scene(rule="fixed", distance="near")
    annotate(gazerange.label(recording, scene, tmp_path / "a"), "P1")
    assert compare(tmp_path, a="").costs[0].ms_per_frame > 0
    gazerange.label(recording, scene, tmp_path / "a")
    result = compare(tmp_path, a="")
    assert result.costs == [] and "1 of 1 recordings were last labelled from stored" in result.limitations[-1]


def test_the_reference_must_be_beyond_doubt(tmp_path):
    made_up(tmp_path / "a", ["P1"])
    annotate(made_up(tmp_path / "b", ["P1"]), "P1", ["far", "near"])
    made_up(tmp_path / "c", ["P2"], labelled=False)
    with pytest.raises(InputError, match="different manual labels"):
        compare(tmp_path, a="", b="")
    assert counts(compare(tmp_path, 'manual = "b"', a="", b="").metrics["evaluation"]["a"].pooled) == [
        6,
        4,
        0,
        0,
    ]
    with pytest.raises(InputError, match="none of the recordings"):
        compare(tmp_path, a="", c="")
    with pytest.raises(InputError, match="none of its recordings has manual labels"):
        compare(tmp_path, c="")


def test_whoever_gave_examples_is_development_data_for_every_candidate(tmp_path):
    other = make_recording(tmp_path / "practice", [(5, 5)] * 2, wearer="P2")
    examples = [{"recording": path, "frame": 0, "point": (5, 5)} for path in (tmp_path / "a copy", other)]
    scene = Scene(objects={"cup": {"distance": "near", "examples": examples}})
    made_up(tmp_path / "a", ["P1", "P2", "P3"], scene=scene, examples_sha256={"a copy": "P1"})
    made_up(tmp_path / "b", ["P1", "P2", "P3"])
    result = compare(tmp_path, a="", b="")
    assert list(result.metrics["development"]["b"].participants) == ["P1", "P2"]
    assert list(result.metrics["evaluation"]["b"].participants) == ["P3"]
    with pytest.raises(InputError, match=r"both sides.*examples"):
        compare(tmp_path, 'sessions = [{recording = "P1", split = "evaluation"}]', a="", b="")


def test_costs_of_unlike_machines_are_kept_apart(tmp_path):
    for name, cores in (("a", 2), ("a2", 64)):
        host = Host(system="Linux", machine="x86_64", processor="", cores=cores, memory_gb=8)
        made_up(tmp_path / name, [f"P{cores}"], host=host)
    (tmp_path / "study.toml").write_text(HEAD + 'candidates = [{name = "a", runs = ["a", "a2"]}]')
    costs = gazerange.compare(tmp_path / "study.toml").costs
    assert [(cost.host, cost.ms_per_frame, cost.cpu_percent) for cost in costs] == [
        (f"Linux, x86_64, {cores} cores, 8 GB", 200, 150) for cores in (2, 64)
    ]


def test_a_fast_run_is_swept_by_its_scores(tmp_path):
    made_up(tmp_path / "a", ["P1", "P2"], columns={"score": [0.9] * 4 + [0.4] * 6})
    result = compare(tmp_path, 'development = "P1"', a="thresholds = [0.2, 0.5, 0.95]")
    assert (result.tuning[0].frozen_at, counts(result.metrics["evaluation"]["a"].pooled)) == (
        0.5,
        [10, 0, 0, 0],
    )


class WeakDetector:
    """Finds the phone, under the gaze on the first four frames, only faintly; and a phantom more faintly."""

    def detect(self, images, phrases, **settings):
        found = [
            Detection("cell phone", 0.3, (0, 0, 50, 50)),
            Detection("cell phone", 0.15, (150, 150, 250, 230)),
        ]
        return [found] * len(images)


def test_a_paper_run_is_swept_below_its_own_threshold_without_a_detector(tmp_path, monkeypatch):
    for name in ("P1", "P2"):
        make_recording(
            tmp_path / "data" / name, [(20, 20)] * 4 + [(200, 200)] * 6, fixations=SPANS, wearer=name
        )
    monkeypatch.setattr(executor, "model_folder", lambda pin: None)
    monkeypatch.setattr(loaded_models, "load_model", lambda *_: WeakDetector())
    run = gazerange.label(tmp_path / "data", WORDS, tmp_path / "a", method="paper")
    annotate(run, "P1")
    annotate(run, "P2")
    before = {path: path.read_bytes() for path in run.folder.rglob("*.*") if "store" not in path.parts}
    monkeypatch.setattr(loaded_models, "load_model", lambda *_: pytest.fail("the sweep loaded a model"))

    sweep = {"top": 'development = "P1"', "a": "thresholds = [0.1, 0.2, 0.35]"}
    result = compare(tmp_path, **sweep)
    assert [step.correct.numerator for step in result.tuning[0].development] == [4, 10, 6]
    assert counts(result.metrics["evaluation"]["a"].pooled) == [10, 0, 0, 0]
    assert result.candidates[0].models[0].revision == run.manifest.models["detector"].revision
    assert all(path.read_bytes() == content for path, content in before.items())
    shutil.rmtree(run.folder / "store")
    (run.folder / "store").mkdir()
    with pytest.raises(GazerangeError, match="stored detections"):
        compare(tmp_path, **sweep)


def test_the_benchmarks_study_on_the_masked_recordings(tmp_path, samples, capsys):
    """With cheap stand-ins for its runs: a box over the whole picture, found on every frame."""
    everywhere = {"phrase": "target", "score": 1, "box": [0, 0, 2000, 2000]}
    found = tmp_path / "found.jsonl"
    found.write_text(
        "".join(json.dumps({"frame_index": n, "detections": [everywhere]}) + "\n" for n in range(40))
    )
    for sequence in ("car-shadow", "libby"):
        folder = samples / "masked" / sequence
        run = gazerange.label(
            folder / "recording",
            folder / "examples.toml",
            tmp_path / "accuracy" / f"{sequence}-examples",
            detections=found,
        )
        run.manifest.detections = None
        run.write_manifest()
    for candidate in ("paper", "words"):
        shutil.copytree(run.folder, tmp_path / "accuracy" / f"libby-{candidate}")
    bench_compare.main(tmp_path, quick=True)

    result = json.loads((tmp_path / "compare" / "masked-report" / "comparison.json").read_text())
    assert result["development_only"]
    assert [session["gave_examples"] for session in result["sessions"]] == [True, True]
    truth = [line.split(",")[1] for line in (folder / "truth.csv").read_text().split()[1:]]
    right = truth[:40].count("near") + truth[40:].count("none")
    assert result["metrics"]["development"]["paper"]["pooled"]["correct"]["numerator"] == right
    assert "inconclusive" in capsys.readouterr().out


def test_a_wearer_whom_the_run_knows_only_by_an_id_is_not_named(tmp_path):
    name = "walk_P1_2024-10-10"
    recording = make_recording(tmp_path / name, [(5, 5)] * 10, fixations=SPANS, wearer="Anna Smith")
    (tmp_path / "scene.toml").write_text('rule = "fixed"\ndistance = "near"')
    annotate(gazerange.label(recording, tmp_path / "scene.toml", tmp_path / "a"), name)
    described = f'sessions = [{{recording = "{name}", conditions = "Anna sat, Ann coded"}}]'
    assert compare(tmp_path, described, a="").sessions[0].conditions == "P1 sat, annotator A coded"
