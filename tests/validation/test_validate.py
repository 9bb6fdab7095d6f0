import json
import statistics
from collections import Counter

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

import gazerange
from benchmarks.made_up_run import add_recording, new_run
from gazerange import InputError
from gazerange.runs.manual import manual_path, write_fixation_choices
from support import gazerange_command

WORDS = np.array(["near", "middle", "far", ""])

MANUAL_LABELS = ("near", "middle", "far", "none", "skip")


def annotate(run, recording, **labels_by_annotator):
    for annotator, labels in labels_by_annotator.items():
        choices = dict(enumerate(labels, 1))
        write_fixation_choices(
            manual_path(run, annotator, recording), choices, run.fixation_labels(recording)
        )


def random_recording(run, name, seed, fixations=60, **entry):
    """Returns each frame's label, each fixation's frames and each annotator's labels."""
    generator = np.random.default_rng(seed)
    truth = generator.integers(4, size=fixations)

    def slipped(codes, choices):
        return np.where(
            generator.random(len(codes)) < 0.3, generator.integers(choices, size=len(codes)), codes
        )

    auto = WORDS[slipped(truth.repeat(8), 4)]
    spans = [(8 * n, 8 * n + generator.integers(7)) for n in range(fixations)]
    add_recording(run, name, auto, spans, **entry)
    votes = {who: [MANUAL_LABELS[code] for code in slipped(truth, 5)] for who in ("ann", "bo", "cy")}
    annotate(run, name, **votes)
    return auto, spans, votes


def majority_of(labels):
    ranked = Counter(label for label in labels if label != "skip").most_common(2)
    return "skip" if not ranked else "tie" if ranked[1:] and ranked[0][1] == ranked[1][1] else ranked[0][0]


def by_scikit_learn(auto, spans, manual, classes):
    pairs = [
        (label, auto[frame] or "none")
        for label, (first, last) in zip(manual, spans, strict=True)
        for frame in range(first, last + 1)
        if label in classes
    ]
    truth, given = zip(*pairs, strict=True)
    f1 = f1_score(truth, given, labels=sorted(set(truth)), average="macro")
    return pytest.approx((len(truth), accuracy_score(truth, given), f1))


def headline(score):
    return score.frames, score.accuracy, score.macro_f1


@pytest.mark.parametrize("seed", range(3))
def test_figures_equal_ones_worked_out_independently(tmp_path, seed):
    run = new_run(tmp_path)
    auto, spans, votes = random_recording(run, "P1", seed)
    result = gazerange.validate(tmp_path).recordings["P1"]

    codes = [
        [np.nan if label == "skip" else MANUAL_LABELS.index(label) for label in own] for own in votes.values()
    ]
    assert result.alpha == pytest.approx(krippendorff.alpha(codes, level_of_measurement="nominal"))
    assert result.alpha_interval[0] < result.alpha < result.alpha_interval[1]
    majority = [majority_of(labels) for labels in zip(*votes.values(), strict=True)]
    assert result.ties.units == majority.count("tie") > 0
    for scores, manual in [
        (result.majority, majority),
        *((result.annotators[who], votes[who]) for who in votes),
    ]:
        assert headline(scores) == by_scikit_learn(auto, spans, manual, MANUAL_LABELS[:3])
        assert headline(scores.including_none) == by_scikit_learn(auto, spans, manual, MANUAL_LABELS[:4])


def test_abstentions_false_labels_corrections_and_vergence_are_kept_apart(tmp_path):
    run = new_run(tmp_path)
    auto = ["near", "far", "", "", "far", "", "far", "far"]
    columns = {
        "final": ["near"] * 8,
        "reason": ["", "", "blink", "outside_task", "", "no_object", "", ""],
        "vergence_label": ["near", "", "", "", "", "", "", ""],
    }
    add_recording(run, "P1", auto, [(0, 3), (4, 5), (6, 7)], columns=columns)
    annotate(run, "P1", ann=["near", "none", "far"], bo=["near", "skip", "middle"])
    result = gazerange.validate(run).recordings["P1"]

    def counts(score):
        return score.correct, score.wrong, score.abstained

    assert counts(result.majority) == (1, 1, 1)
    assert counts(result.majority.including_none) == (2, 2, 1)
    assert counts(result.vergence) == (1, 0, 2)
    assert result.majority.confusion["none"] == {"near": 0, "middle": 0, "far": 1, "unassigned": 1}
    assert (result.ties.units, result.ties.frames) == (1, 2)


def test_intervals_resample_fixations_not_frames(tmp_path):
    run = new_run(tmp_path)
    add_recording(run, "P1", ["near"] * 8000, [(200 * n, 200 * n + 199) for n in range(40)])
    annotate(run, "P1", ann=["near", "far"] * 20)
    low, high = gazerange.validate(run).recordings["P1"].majority.accuracy_interval
    # 40 coin tosses give about +-0.16, where 8,000 would give +-0.01.
    assert (low, high) == pytest.approx((0.34, 0.66), abs=0.03)


def test_a_sample_without_errors_does_not_claim_certainty(tmp_path):
    run = new_run(tmp_path)
    add_recording(run, "P1", ["near"] * 400, [(10 * n, 10 * n + 9) for n in range(40)])
    annotate(run, "P1", ann=["near"] * 40)
    score = gazerange.validate(run).recordings["P1"].majority
    assert score.accuracy_interval == pytest.approx((0.025 ** (1 / 40), 1))
    assert score.macro_f1_interval is None


def test_a_participants_recordings_are_pooled_and_each_participant_counts_once(tmp_path):
    run = new_run(tmp_path)
    for seed, participant in enumerate(["P1", "P1", "P2", "P3", "P4", "P5"]):
        random_recording(run, f"r{seed}", seed, fixations=20 + 5 * seed, participant=participant)
    manual_path(run, "cy", "r1").unlink()
    add_recording(run, "unlabelled", ["near"])
    result = gazerange.validate(run)

    both = [result.recordings[name].majority for name in ("r0", "r1")]
    pooled = sum(part.correct for part in both) / sum(part.frames for part in both)
    assert result.participants["P1"].majority.accuracy == pytest.approx(pooled)
    assert (
        result.participants["P1"].annotators["cy"].frames == result.recordings["r0"].annotators["cy"].frames
    )
    accuracies = [group.majority.accuracy for group in result.participants.values()]
    across = result.summary.majority.accuracy
    assert (across.participants, across.mean, across.sd) == pytest.approx(
        (5, statistics.mean(accuracies), statistics.stdev(accuracies))
    )
    assert min(accuracies) <= across.interval[0] < across.mean < across.interval[1] <= max(accuracies)
    assert result.not_validated == ["unlabelled"]


@pytest.mark.parametrize("labels", [["skip"], ["none"], []])
def test_nothing_to_score_is_null_and_says_why(tmp_path, labels):
    run = new_run(tmp_path)
    add_recording(run, "P1", ["near"] * 3, [(0, 2)])
    annotate(run, "P1", ann=labels, bo=labels)
    result = gazerange.validate(run).recordings["P1"]
    assert (result.alpha, *headline(result.majority)) == (None, 0, None, None)
    assert "unit" in result.alpha_undefined


def test_annotators_can_be_chosen(tmp_path):
    random_recording(run := new_run(tmp_path), "P1", 0)
    assert list(gazerange.validate(run, annotators=["cy", "ann"]).recordings["P1"].annotators) == [
        "cy",
        "ann",
    ]
    with pytest.raises(InputError, match="Did you mean 'ann'"):
        gazerange.validate(run, annotators=["anne"])


def test_misplaced_labels_are_never_passed_over_in_silence(tmp_path, caplog):
    run = new_run(tmp_path)
    add_recording(run, "P1", ["near"] * 3, [(0, 2)])
    with pytest.raises(InputError, match="no manual labels yet"):
        gazerange.validate(run)
    annotate(run, "P1", ann=["near"])
    path = manual_path(run, "ann", "P1")
    path.with_suffix(".xlsx").touch()
    path.with_name("~$P1.csv").touch()
    gazerange.validate(run)
    assert [record.args[0].name for record in caplog.records] == ["P1.xlsx"]
    path.rename(path.with_stem("P2"))
    with pytest.raises(InputError, match="no recording 'P2'"):
        gazerange.validate(run)


def test_the_command_prints_and_saves_the_same_figures_with_or_without_a_flow(tmp_path):
    random_recording(new_run(tmp_path), "P1", 0)
    printed = json.loads(gazerange_command("validate", tmp_path, "--json", "--flow").stdout)
    summary = gazerange_command("validate", tmp_path).stdout
    assert printed == json.loads((tmp_path / "validation" / "validation.json").read_text())
    figures = printed["recordings"]["P1"]
    for number in (figures["alpha"], figures["majority"]["accuracy"], figures["majority"]["macro_f1"]):
        assert f"{number:.3f}" in summary
