import unicodedata

import pytest

from benchmarks.made_up_run import START_NS, add_recording, new_run
from gazerange import InputError
from gazerange.labels import DISTANCES
from gazerange.runs.manual import (
    annotators,
    check_annotator_name,
    manual_path,
    read_fixation_choices,
    write_fixation_choices,
)

CHOICES = {2: "none", 1: "near", 3: "skip"}


@pytest.fixture
def run(tmp_path):
    run = new_run(tmp_path / "run")
    spans = [(0, 2), (4, 6), (8, 9)]
    add_recording(run, "walk", ["near"] * 10, spans)
    add_recording(run, "a minute later", ["near"] * 10, spans, start_ns=START_NS + 60 * 10**9)
    return run


def saved(run, time_as=str, columns=5):
    """Our own file after a spreadsheet has rewritten its times."""
    path = manual_path(run, "Kim", "walk")
    write_fixation_choices(path, CHOICES, run.fixation_labels("walk"))
    header, *rows = (line.split(",") for line in path.read_text().splitlines())
    rows = [[*row[:2], *(time_as(int(cell)) for cell in row[2:4]), *row[4:]] for row in rows]
    path.write_text("".join(";".join(row[:columns]) + "\n" for row in [header, *rows]))
    return path


ROUNDINGS = {
    "scientific": lambda ns: f"{ns:.5E}",
    "decimal comma": lambda ns: f"{ns:.5E}".replace(".", ","),
    "scientific, then a plain number again": lambda ns: str(round(ns, -13)),
}
NEARLY_EXACT = {
    "exact": str,
    "15 digits": lambda ns: str(ns // 10**4 * 10**4),
    "float": lambda ns: repr(float(ns)),
}


@pytest.mark.parametrize("form", ROUNDINGS | NEARLY_EXACT)
def test_our_files_survive_a_spreadsheet_and_still_fit_only_their_recording(run, form):
    path = saved(run, (ROUNDINGS | NEARLY_EXACT)[form])
    assert list(read_fixation_choices(path, run.fixation_labels("walk"), DISTANCES).items()) == list(
        CHOICES.items()
    )
    with pytest.raises(InputError, match="another recording"):
        read_fixation_choices(path, run.fixation_labels("a minute later"), DISTANCES)


@pytest.mark.parametrize("form", NEARLY_EXACT)
def test_times_alone_are_checked(run, form):
    path = saved(run, NEARLY_EXACT[form], columns=4)
    assert read_fixation_choices(path, run.fixation_labels("walk"), DISTANCES) == CHOICES
    with pytest.raises(InputError, match="another recording"):
        read_fixation_choices(path, run.fixation_labels("a minute later"), DISTANCES)


@pytest.mark.parametrize("form", ROUNDINGS)
def test_rounded_times_alone_prove_nothing(run, form):
    with pytest.raises(InputError, match="not exact enough"):
        read_fixation_choices(
            saved(run, ROUNDINGS[form], columns=4), run.fixation_labels("a minute later"), DISTANCES
        )


def typed(run, text):
    path = run.folder / "typed.csv"
    path.write_text(text)
    return read_fixation_choices(path, run.fixation_labels("walk"), DISTANCES)


def test_a_typed_file_may_use_words_or_keys(run):
    assert typed(run, "Walk, Kim\nFixation ID;Label\n1; NEAR \n\n2;4.0\n3;\n1;1\n") == {1: "near", 2: "none"}
    assert typed(run, "fixation_id,label\n") == {}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("9,near", "no fixation 9"),
        ("1,near\n1,far", "both near and far"),
        ("1,nera", "'nera'"),
        (",far", "no fixation_id"),
    ],
)
def test_a_faulty_row_is_named(run, rows, cause):
    with pytest.raises(InputError, match=f"typed.csv.*{cause}"):
        typed(run, f"fixation_id,label\n{rows}\n")


@pytest.mark.parametrize(
    ("encoding", "separator", "note"),
    [
        ("utf-8", ",", "-3"),
        ("utf-8-sig", ",", '"창문, or\nthe ""door"""'),
        ("cp1252", ";", "café"),
        ("cp949", ",", "창문 밖"),
        ("shift_jis", ",", "窓の外、遠い"),
        ("utf-16", "\t", "창문"),
    ],
)
def test_saving_a_label_keeps_all_else_that_a_coder_wrote(run, encoding, separator, note):
    def as_saved(*lines):
        text = "".join(line.replace("|", separator) + "\r\n" for line in lines)
        return text.encode(encoding)

    fixations = run.fixation_labels("walk")
    times = [
        f"{start}|{end}|t{start}..{end}"
        for start, end in zip(fixations["start_timestamp"], fixations["end_timestamp"], strict=True)
    ]
    path = run.folder / "typed.csv"
    path.write_bytes(as_saved("Walk", "Note|Label|Fixation ID", f"{note}||2", "ask Bo||1", "tired", "|far|2"))
    write_fixation_choices(path, {2: "near", 3: "none"}, fixations)
    assert path.read_bytes() == as_saved(
        "Walk",
        "Note|Label|Fixation ID|start_timestamp|end_timestamp|span",
        f"{note}|near|2|{times[1]}",
        "ask Bo||1|||",
        "tired|||||",
        f"|near|2|{times[1]}",
        f"|none|3|{times[2]}",
    )
    assert read_fixation_choices(path, fixations, DISTANCES) == {2: "near", 3: "none"}


@pytest.mark.parametrize("name", ["김민지", "Zoë O'Neil", "J. R. Smith-Lee", "Connie"])
def test_any_person_can_annotate(name):
    assert check_annotator_name(f" {unicodedata.normalize('NFD', name)} ") == name


@pytest.mark.parametrize("name", ["", " ", "..", "../kim", "a/b", "a\\b", "C:kim", "NUL", "a\nb", "k" * 300])
def test_a_name_is_never_a_path(name):
    with pytest.raises(InputError):
        check_annotator_name(name)


def test_a_name_in_another_case_is_the_same_annotator(run):
    path = saved(run)
    assert manual_path(run, "kim", "walk").samefile(path)
    assert annotators(run) == ["Kim"]
