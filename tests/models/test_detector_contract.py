"""What every detector promises, stock and tuned."""

import numpy as np
import pytest

from gazerange.errors import InputError
from gazerange.models.coco import COCO_NAMES
from gazerange.models.detectors import check_phrases, load_detector
from gazerange.models.lock import resolve

SMALL = {"short_side_px": 200, "text_threshold": 0}
PHRASES = ["person", "cell phone"]


@pytest.fixture(
    params=[(name, tuned) for name in ("detr", "grounding-dino") for tuned in (False, True)], ids=str
)
def detector(request, detectors):
    return detectors(*request.param)


def boxes_of(detector, image, *arguments, **options):
    [found] = detector.detect([image], *arguments, **options)
    return found


def test_a_batch_gives_each_picture_what_it_gets_alone(detector, photograph):
    images = [photograph, photograph[:, ::-1]]
    for image, found in zip(images, detector.detect(images, PHRASES, min_score=0.1, **SMALL), strict=True):
        alone = boxes_of(detector, image, PHRASES, min_score=0.1, **SMALL)[0]
        assert found[0].score == pytest.approx(alone.score, abs=1e-3)
        assert found[0].box == pytest.approx(alone.box, abs=0.5)


def test_boxes_are_named_by_phrase_inside_the_picture_and_best_first(detector, photograph):
    found = boxes_of(detector, photograph, PHRASES, min_score=0.1, **SMALL)
    scores = [detection.score for detection in found]
    assert found
    assert scores == sorted(scores, reverse=True)
    assert 0.1 < scores[-1] <= scores[0] <= 1
    for detection in found:
        left, top, right, bottom = detection.box
        assert detection.name in PHRASES
        assert 0 <= left <= right <= 512 and 0 <= top <= bottom <= 384


def test_spelling_of_phrases_and_layout_in_memory_change_nothing(detector, photograph):
    plain = boxes_of(detector, photograph, PHRASES, min_score=0.1, **SMALL)
    awkward = np.ascontiguousarray(photograph[..., ::-1])[..., ::-1]
    awkward.flags.writeable = False
    assert (
        boxes_of(detector, awkward, [" Person.", "CELL,  phone", "person"], min_score=0.1, **SMALL) == plain
    )


def test_a_higher_threshold_only_drops_boxes(detector, photograph):
    every = boxes_of(detector, photograph, PHRASES, min_score=0, keep_doubtful=True, **SMALL)
    threshold = every[3].score
    assert (
        boxes_of(detector, photograph, PHRASES, min_score=threshold, keep_doubtful=True, **SMALL) == every[:3]
    )


def test_no_phrases_find_nothing_and_an_empty_one_is_refused(detector, photograph):
    assert boxes_of(detector, photograph, [], min_score=0) == []
    with pytest.raises(InputError, match="empty"):
        boxes_of(detector, photograph, ["person", " . "], min_score=0)


def test_stock_detr_equals_the_post_processing_of_transformers(detectors, photograph):
    detr = detectors("detr", False)
    size = {"shortest_edge": 400, "longest_edge": 666}
    output = detr.model(**detr.processor(photograph, size=size, return_tensors="pt"))
    [theirs] = detr.processor.post_process_object_detection(output, 0.3, [photograph.shape[:2]])
    names = [detr.model.config.id2label[label] for label in theirs["labels"].tolist()]
    expected = sorted(zip(theirs["scores"].tolist(), names, theirs["boxes"].tolist(), strict=True))[::-1]

    found = boxes_of(detr, photograph, COCO_NAMES, min_score=0.3, short_side_px=400)

    assert found[0].name == "person"
    assert [detection.name for detection in found] == [name for _, name, _ in expected]
    boxes = np.clip([box for *_, box in expected], 0, [512, 384] * 2)
    np.testing.assert_allclose([detection.box for detection in found], boxes, atol=0.01)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.02)])
def test_tuned_detr_agrees_with_stock(detectors, photograph, precision, tolerance):
    stock, tuned = (
        boxes_of(detector, photograph, ["person"], min_score=0.9, short_side_px=400)
        for detector in (detectors("detr", False), detectors("detr", True, precision))
    )
    assert len(tuned) == len(stock) == 1
    assert tuned[0].score == pytest.approx(stock[0].score, abs=tolerance)
    assert tuned[0].box == pytest.approx(stock[0].box, abs=tolerance * 512)


def test_tuned_detr_agrees_with_stock_without_onednn(detectors, photograph, monkeypatch):
    """The path of GPUs and ARM processors."""
    monkeypatch.setattr("gazerange.models.onednn.AVAILABLE", False)
    tuned = load_detector(resolve("detr-resnet-50"), "cpu", tuned=True)
    for ours, stock in zip(
        tuned.infer([photograph], 200), detectors("detr", False).infer([photograph], 200), strict=True
    ):
        np.testing.assert_allclose(ours.detach(), stock.detach(), atol=2e-3)


def test_doubtful_boxes_are_those_that_detr_would_rather_call_something_else(detectors, photograph):
    detr = detectors("detr", True)
    assert boxes_of(detr, photograph, ["giraffe"], min_score=0, **SMALL) == []
    assert len(boxes_of(detr, photograph, ["giraffe"], min_score=0, keep_doubtful=True, **SMALL)) == 100


@pytest.mark.parametrize(
    ("phrase", "nearest"), [("phone", "cell phone"), ("street sign", "stop sign"), ("Persn", "person")]
)
def test_detr_refuses_other_phrases_with_the_nearest(phrase, nearest):
    with pytest.raises(InputError, match=f"cannot find '{phrase.lower()}'.*nearest are '{nearest}'"):
        check_phrases(resolve("detr-resnet-50"), ["car", phrase])


def test_detr_takes_the_80_trained_names_and_not_the_others_in_its_configuration(detectors):
    listed = set(detectors("detr", False).model.config.id2label.values())
    assert len(set(COCO_NAMES)) == 80
    assert listed - set(COCO_NAMES) == {
        *("N/A", "street sign", "hat", "shoe", "eye glasses", "plate"),
        *("mirror", "window", "desk", "door", "blender"),
    }


def test_the_architecture_is_not_guessed_from_the_name():
    check_phrases(resolve("grounding-dino-tiny").model_copy(update={"name": "my-detr"}), ["plate"])
    with pytest.raises(InputError, match="not a Grounding DINO or DETR detector"):
        check_phrases(resolve("dinov2-small"), ["plate"])


def test_a_model_that_is_here_loads_without_network_or_output(detectors, monkeypatch, capfd):
    pin, lookups = detectors("detr", False).pin, []
    capfd.readouterr()
    monkeypatch.setattr("socket.getaddrinfo", lambda *address, **options: lookups.append(address) or [])
    load_detector(pin, "cpu", tuned=True)
    assert (lookups, capfd.readouterr()) == ([], ("", ""))
