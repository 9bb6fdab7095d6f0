from pathlib import Path

import pytest

import gazerange
from benchmarks.made_up_run import START_NS, add_recording, new_run
from gazerange.models.lock import resolve
from gazerange.reports.methods import libraries_used, methods_paragraph, model_table
from gazerange.reports.rule_descriptions import DESCRIPTIONS
from gazerange.scenes.scene import Scene
from gazerange.sources.choice import SOURCES, models_for
from gazerange.summaries.conditions import Conditions
from gazerange.summaries.run_summary import RunSummary
from gazerange.summaries.settings import Settings

CUP = {"objects": {"cup": {"distance": "near", "phrases": ["cup"]}}}
CODES = {"codes": [{"recording": "a", "frame": frame, "x": 1, "y": 1, "label": "far"} for frame in range(12)]}
EXAMPLE = {
    "objects": {"cup": {"distance": "near", "examples": [{"recording": "a", "frame": 0, "point": [1, 1]}]}}
}
ZONES = {
    "rule": "zones",
    "objects": {"plate": {"phrases": ["plate"]}, "partner": {"phrases": ["person"]}},
    "zones": {"near_line": "plate", "far_line": "partner"},
}
FIXED = {"rule": "fixed", "distance": "near"}


def made_up(folder, scene, method="fast", detections=None, **entry):
    scene = Scene.model_validate(scene)
    models = {} if detections else models_for(scene, method)
    libraries = {"gazerange": "9.9", "torch": "2", "av": "18"}
    run = new_run(
        folder, scene=scene, method=method, models=models, detections=detections, libraries=libraries
    )
    spans = [(first, first + 1) for first in range(0, 20, 2)]
    add_recording(
        run, "P1", ["near"] * 10 + ["far"] * 10, spans, **{"events": {}, "fixations_detected": False} | entry
    )
    return run


def paragraph(run, validations=()):
    return methods_paragraph(run, RunSummary.of(run, Conditions(run, None), Settings()), validations)


def test_every_source_of_labels_is_described():
    assert set(DESCRIPTIONS) == set(SOURCES)


@pytest.mark.parametrize(
    ("scene", "method", "said", "unsaid"),
    [
        (
            CODES,
            "fast",
            ["dinov2-small", "12 fixations coded", "highest mean probability"],
            ["sam", "threshold"],
        ),
        (EXAMPLE, "fast", ["1 example marked by a person and outlined by sam2.1"], ["keyframes"]),
        (CUP, "fast", ["cup (near, “cup”)", "box threshold 0.35, text threshold 0.25"], ["within 0.5°"]),
        (CUP | {"detector": "detr-resnet-50"}, "fast", ["(box threshold 0.7)"], ["text threshold"]),
        (CUP, "paper", ["on every frame", "within 10 px"], ["frames of a fixation", "regression"]),
        (ZONES, "fast", ["near below a line through the plate", "most frequent label"], ["20th"]),
        (ZONES, "paper", ["every 20th frame", "tracked by sam2.1-hiera-large"], ["most frequent"]),
        (FIXED, "fast", ["was labelled near, as set by the task"], ["object", "frames of a fixation"]),
    ],
)
def test_each_way_of_labelling_is_described_as_it_ran(tmp_path, scene, method, said, unsaid):
    text = paragraph(made_up(tmp_path, scene, method))
    assert [words for words in [*said, "tracker's own", "75 ms"] if words not in text] == []
    assert [words for words in [*unsaid, "event", "blink", "coder", "Dioptres"] if words in text] == []


def test_what_happened_in_a_run_is_mentioned(tmp_path):
    entry = {"events": {"Task.start": [START_NS]}, "unassigned": {"outside_task": 1, "blink": 2}}
    text = paragraph(made_up(tmp_path, CUP, detections=Path("found"), fixations_detected=True, **entry))
    assert (
        "Frames during blinks were left unassigned. Frames before the event “task.start” were excluded."
        in text
    )
    assert all(words in text for words in ("velocity threshold (50°/s", "detected beforehand", "within 0.5°"))


def test_a_run_of_the_first_release_is_not_given_todays_classifier(tmp_path):
    text = paragraph(made_up(tmp_path, EXAMPLE, events=None, fixations_detected=None))
    assert "most frequent label" in text and "regression" not in text


def test_validation_gives_coders_alpha_and_accuracy_with_its_interval(tmp_path):
    run = made_up(tmp_path, FIXED)
    for coder, near in (("ann", 4), ("bo", 4), ("cy", 5)):
        (run.folder / "manual" / coder).mkdir(parents=True)
        rows = "".join(f"{number},{'near' if number <= near else 'far'}\n" for number in range(1, 11))
        (run.folder / "manual" / coder / "P1.csv").write_text(f"fixation_id,label\n{rows}")
    validation = gazerange.validate(run)
    text = paragraph(run, [validation])
    assert "3 coders labelled 10 fixations" in text and "prediction-powered inference" in text
    assert "majority of 3 coders on 90.0% of 20 frames from 1 participant (95% interval " in text
    assert f"alpha among the coders was {validation.summary.alpha.mean:.2f}." in text


def test_hashes_are_in_a_table_and_only_what_ran_is_listed(tmp_path):
    run, pin = made_up(tmp_path / "codes", CODES), resolve("dinov2-small")
    assert model_table(run).rows == [[pin.name, pin.repository, pin.revision, pin.sha256]]
    assert pin.sha256 not in paragraph(run) and "torch" in libraries_used(run, None)
    assert list(libraries_used(made_up(tmp_path / "fixed", FIXED), None)) == ["gazerange"]
