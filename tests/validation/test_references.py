import pytest

import gazerange
from benchmarks.made_up_run import FRAME_NS, START_NS, add_recording, new_run
from gazerange import InputError
from gazerange.reports.saved_results import saved_validations
from gazerange.runs.manual import manual_path, write_fixation_choices
from gazerange.scenes.scene import Scene
from support import score_against_truth

AUTO = ["near", "near", "", "far", "", "far"]
TRUTH = ["near", "far", "far", "none", "none", "skip"]


def truth_file(path, key="frame_index", positions=range(6)):
    path.parent.mkdir(exist_ok=True)
    rows = zip(positions, TRUTH, strict=True)
    path.write_text(f"{key},label\n" + "".join(f"{position},{label}\n" for position, label in rows))
    return path


def by_time(path, start_ns=START_NS):
    return truth_file(path, "timestamp", [start_ns + n * FRAME_NS for n in range(6)])


@pytest.fixture
def run(tmp_path):
    add_recording(run := new_run(tmp_path / "run"), "native", AUTO, participant="P1")
    return run


def correct_of(result):
    return {name: (one.majority.correct, one.majority.frames) for name, one in result.recordings.items()}


def test_truth_by_frame_index(run, tmp_path):
    truth = truth_file(tmp_path / "truth.csv")
    assert correct_of(gazerange.validate(run, truth)) == {"native": (1, 3)}
    score = score_against_truth(run.folder, "native", truth)
    assert (score.correct, score.wrong, score.abstained, score.frames) == (2, 2, 1, 5)


def test_truth_by_time_serves_every_export_of_its_recording_and_no_other(run, tmp_path):
    add_recording(run, "cloud", ["", "", *AUTO], start_ns=START_NS - 2 * FRAME_NS, participant="P1")
    add_recording(run, "later", AUTO, start_ns=START_NS + 10**12, participant="P1")
    result = gazerange.validate(run, by_time(tmp_path / "truth.csv"))
    assert correct_of(result) == {"native": (1, 3), "cloud": (1, 3)}
    assert result.not_validated == ["later"]


def test_an_ambiguous_file_must_name_its_recording(run, tmp_path):
    add_recording(run, "other", ["far"] * 6, participant="P2", path=tmp_path / "elsewhere" / "other")
    for truth in (truth_file(tmp_path / "truth.csv"), by_time(tmp_path / "times.csv")):
        with pytest.raises(InputError, match="RECORDING="):
            gazerange.validate(run, truth)
    named, beside = truth_file(tmp_path / "other.csv"), truth_file(tmp_path / "elsewhere" / "truth.csv")
    for reference in (f"other={truth}", {"other": truth}, named, beside):
        assert correct_of(gazerange.validate(run, reference)) == {"other": (2, 3)}
    with pytest.raises(InputError, match="both for 'other'"):
        gazerange.validate(run, [named, beside])
    with pytest.raises(InputError, match="Did you mean 'other'"):
        gazerange.validate(run, f"othre={truth}")


@pytest.mark.parametrize(
    ("key", "positions", "cause"),
    [
        ("frame_index", range(3, 9), "another recording"),
        ("frame_index", range(-1, 5), "another recording"),
        ("timestamp", [START_NS + n * FRAME_NS + 10**6 for n in range(6)], "another recording"),
        ("timestamp", ["1.72855E+18"] * 6, "rounded by a spreadsheet"),
        ("frame_index", [0, 0, 1, 2, 3, 4], "two rows with different labels"),
        ("row", range(6), "which frame"),
    ],
)
def test_labels_that_do_not_fit_are_refused(run, tmp_path, key, positions, cause):
    with pytest.raises(InputError, match=cause):
        gazerange.validate(run, truth_file(tmp_path / "truth.csv", key, positions))


def published(path, labels=("near,1", "near,near", ",", "far,middle", "far,middle", "far,3")):
    rows = [f"{START_NS + n * FRAME_NS},{n},{AUTO[n]},{pair}\n" for n, pair in enumerate(labels)]
    path.write_text("timestamp,frame_index,auto,A1,A2\n" + "".join(rows))
    return path


def test_published_files_are_scored_without_a_run(tmp_path):
    files = [published(tmp_path / f"P7_{task}_labels.csv") for task in ("indoor", "outdoor")]
    files.append(published(tmp_path / "P8_indoor_labels.csv", [","] * 6))
    result = gazerange.validate(files, annotators=["A1", "a2"])
    indoor = result.recordings["P7_indoor_labels"]
    assert (indoor.majority.correct, indoor.majority.frames, indoor.ties.frames) == (3, 3, 2)
    assert (indoor.unit_name, indoor.units, indoor.resampled_units) == ("frames", 5, 3)
    assert result.participants["P7"].majority.frames == 6
    assert result.not_validated == ["P8_indoor_labels"]
    with pytest.raises(InputError, match=r"--annotator.*A1, A2"):
        gazerange.validate(files)


def test_published_labels_count_by_fixation_against_a_run_that_has_them(tmp_path):
    add_recording(run := new_run(tmp_path / "run"), "P7", ["far"] * 6, [(0, 1), (3, 4), (5, 5)])
    result = gazerange.validate(run, published(tmp_path / "P7.csv"), annotators=["A1", "A2"]).recordings["P7"]
    assert (result.unit_name, result.units, result.ties.units) == ("fixations", 3, 1)
    assert (result.majority.correct, result.majority.frames) == (1, 3)


def test_one_real_truth_file_serves_the_native_recording_and_its_cloud_export(samples, tmp_path):
    run = gazerange.label(samples / "window", Scene(rule="fixed", distance="near"), tmp_path)
    result = gazerange.validate(run, samples / "window" / "truth.csv")
    assert correct_of(result) == {"native": (86, 105), "cloud": (86, 105)}


def test_a_first_releases_validation_is_replaced_by_one_against_the_same_file(run, tmp_path):
    truth = truth_file(tmp_path / "truth.csv")
    older = gazerange.validate(run, truth).model_dump_json(exclude={"reference_files"})
    (run.folder / "validation" / "validation.json").write_text(older)
    assert [gazerange.validate(run, truth)] == saved_validations(run)


def test_a_run_keeps_the_latest_validation_against_its_annotators_and_each_reference(tmp_path):
    add_recording(run := new_run(tmp_path / "run"), "P1", AUTO, [(0, 1)])
    write_fixation_choices(manual_path(run, "ann", "P1"), {1: "near"}, run.fixation_labels("P1"))
    kim, bo = (truth_file(tmp_path / coder / "truth.csv") for coder in ("kim", "bo"))
    for reference in ((), kim, bo, kim, (), bo):
        latest = gazerange.validate(run, reference)
    kept = saved_validations(run)
    assert kept[0] == latest
    assert [one.reference_files for one in kept] == [["../bo/truth.csv"], [], ["../kim/truth.csv"]]
    manual_path(run, "ann", "P1").unlink()
    assert saved_validations(run) == [kept[0], kept[2]]
