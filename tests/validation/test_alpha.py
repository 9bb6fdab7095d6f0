import json

import krippendorff
import numpy as np
import pytest

import gazerange
from gazerange import InputError
from gazerange.validation import alpha
from support import gazerange_command

WIDE = "ann,bo,cy\n1,1,2\n2,2,2\n3,3,\n1,NA,1\n3,2,3\n1,1,1\n2,3,3\n"
MATRIX = np.array([[1, 2, 3, 1, 3, 1, 2], [1, 2, 3, np.nan, 2, 1, 3], [2, 2, np.nan, 1, 3, 1, 3]])


@pytest.fixture
def table(tmp_path):
    def write(text, name="ratings.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_published_figures(samples):
    done = gazerange_command(
        "agreement", samples / "raters/hayes-krippendorff-2007.csv", "--level", "ordinal", "--json"
    )
    result = json.loads(done.stdout)
    assert (round(result["alpha"], 4), result["units"], result["raters"]) == (0.7598, 40, 5)
    assert round(result["alpha_by_level"]["nominal"], 4) == 0.4765


def test_three_coders_files(samples):
    files = sorted(samples.glob("raters/body-parts-*.csv"))
    long = {"unit": ["Trial", "Frame"], "label": "Label"}
    for rater in ("Rater", ()):
        result = gazerange.agreement(files, **long, rater=rater, keep="last")
        assert (round(result.alpha, 5), result.units, result.raters) == (0.66653, 1188, 3)
    with pytest.raises(InputError, match=r"twice.*--keep last"):
        gazerange.agreement(files, **long)
    with pytest.raises(InputError, match="long table"):
        gazerange.agreement(files)


@pytest.mark.parametrize("level", alpha.LEVELS)
def test_the_sums_for_many_values_equal_the_package(level, monkeypatch):
    generator = np.random.default_rng(1)
    matrix = generator.integers(12, size=60) + generator.integers(4, size=(4, 60)) * 1.5
    matrix[generator.random(matrix.shape) < 0.4] = np.nan
    rater, unit = np.nonzero(~np.isnan(matrix))
    monkeypatch.setattr(alpha, "MAX_PACKAGE_CELLS", 0)
    ours = alpha.reliability(unit, matrix[rater, unit], 4, level).alpha
    assert ours == pytest.approx(krippendorff.alpha(matrix, level_of_measurement=level))


def test_continuous_ratings_need_little_memory(table):
    generator = np.random.default_rng(2)
    ratings = generator.normal(0, 3, (20_000, 1)) + generator.normal(0, 1, (20_000, 2))
    path = table("a,b\n" + "".join(f"{a:.6f},{b:.6f}\n" for a, b in ratings))
    assert gazerange.agreement(path, level="interval").alpha == pytest.approx(0.9, abs=0.01)


def numbered(header):
    return "".join(f"{number or header},{line}\n" for number, line in enumerate(WIDE.splitlines()))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (WIDE, {}),
        (WIDE.replace(",", ";").replace("2;2;2", "2,0; 2 ;2.0"), {}),
        (WIDE.replace("1", "Near").replace("2", "middle").replace("3,3", "FAR,3").replace("NA", "skip"), {}),
        (
            WIDE.replace("1", "low").replace("2", "mid").replace("3", "high"),
            {"order": ["Low", "mid", "high"]},
        ),
        (WIDE.replace("cy", "cy,Remarks").replace("2,2,2", "\N{FULLWIDTH DIGIT TWO},2,2,hard"), {}),
        (numbered("id"), {}),
        (numbered(""), {}),
        (numbered("clip"), {"unit": "Clip"}),
        (numbered("clip"), {"rater": ["ann", "bo", "cy"]}),
    ],
)
def test_one_table_in_many_forms(table, text, options):
    result = gazerange.agreement(table(text), level="ordinal", **options)
    assert result.alpha == pytest.approx(krippendorff.alpha(MATRIX, level_of_measurement="ordinal"))
    assert (
        result.units,
        result.raters,
        result.raw_agreement.numerator,
        result.raw_agreement.denominator,
    ) == (7, 3, 11, 17)


CODES = [("1", "1"), ("2", "2"), ("3", "1"), ("3", "3"), ("1", "1"), ("2", "2")] * 2
BESIDE_RATERS = {
    "Begin Time - msec,End Time - msec,Duration - msec": lambda row: f"{row * 300},{row * 300 + 250},250",
    "Anfang,Ende": lambda row: f"{row * 0.25},{row * 0.25 + 0.2}",
    "von,bis": lambda row: f"00:00:{row:02}.000,00:00:{row + 1:02}.000",
    "Dauer": lambda row: 250 + row % 3 * 50,
    "Sitzung": lambda row: 1 + row // 4,
    "Ort": lambda row: ["lab", "park"][row % 2],
    "confidence": lambda row: 1 + row % 3,
    "startTime": lambda row: 1 + row % 3,
    "Consensus": lambda row: CODES[row][0],
}


@pytest.mark.parametrize("headers", BESIDE_RATERS)
@pytest.mark.parametrize("raters", [["coderA", "coderB"], ["ann", "bo"]])
def test_raters_are_asked_for_when_other_columns_lie_beside_them(table, headers, raters):
    rows = [f"{BESIDE_RATERS[headers](row)},{a},{b}" for row, (a, b) in enumerate(CODES)]
    path = table("\n".join([",".join([headers, *raters]), *rows]))
    with pytest.raises(InputError, match="--rater"):
        gazerange.agreement(path)
    expected = krippendorff.alpha(np.array(CODES, float).T, level_of_measurement="nominal")
    assert gazerange.agreement(path, rater=raters).alpha == pytest.approx(expected)


def test_what_the_user_has_named_is_not_doubted(table):
    assert gazerange.agreement(table("1,2\n1,1\n2,2\n"), rater=["1", "2"]).alpha == 1
    assert gazerange.agreement(table("a,b\n1,1\n2,2\n3+,3+\n"), order=["1", "2", "3+"]).categories == 3


def test_wide_files_are_joined_on_their_unit(table):
    files = [table("id,a\n1,x\n2,y\n3,x\n", "a.csv"), table("id,b\n3.0,X\n1,x\n2,y\n", "b.csv")]
    assert gazerange.agreement(files, unit="id").alpha == 1
    with pytest.raises(InputError, match="--unit"):
        gazerange.agreement(files)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (numbered("clip"), {}, "'clip' does not look like a rater"),
        ("a,b,doubts\nx,x,unsure\ny,x,\ny,y,\n", {}, "'a' and 'doubts' do not look like two raters"),
        ("r1,r2,r3\n1,1,None\n1,1,1\n2,None,2\n", {}, "line 4: 'None' in column 'r2'"),
        ("Round 1\n\n" + WIDE.replace("NA", "?"), {}, r"line 7: '\?' in column 'bo'"),
        (WIDE.replace("NA", "missing"), {"rater": ["ann", "bo"]}, "'missing'"),
        ("a,b\nx,x\ny,?\ny,y\n", {}, r"line 3: '\?'"),
        ("a,b\nx,x\ny,#REF!\ny,y\n", {}, "#REF!"),
        ("u,r,l\n1,a,\n1,b,2\n2,a,None\n", {"unit": "u", "rater": "r", "label": "l"}, "line 4: 'None'"),
        ("1,2\n1,1\n2,2\n", {}, "header '1' looks like a rating"),
        ("4.5,5.5\n1,1\n2,2\n", {}, "header '4.5' looks like a rating"),
        ("Near,far\nnear,near\nfar,far\n", {}, "header 'Near' looks like a rating"),
        ("near,near\nnear,far\nfar,far\n", {}, "needs one header row"),
        ("Pilot,May\nann,bo\nx,x\ny,y\n", {}, r"\(ann, bo\) looks like a header"),
        ("ann,bo\nx,x\nann,bo\ny,y\n", {"rater": ["ann", "bo"]}, "line 3: 'ann'"),
        ("a,b\n1,2\n2,oops\n", {"level": "interval"}, "needs numbers, not 'oops'"),
        ("a,b\nlow,high\nlow,low\n", {"level": "ordinal"}, "--order"),
        ('a,b\n"1,200",900\n800,850\n', {}, "decimal or thousands"),
        (numbered("id") + "Total,13,12,12\n", {}, "sums up the others"),
        ("a,b\n", {}, "no ratings"),
        ("u,r,l\n1,a,x\n,b,x\n", {"unit": "u", "rater": "r", "label": "l"}, "no 'u'"),
    ],
)
def test_what_would_give_a_wrong_alpha_is_refused(table, text, options, cause):
    with pytest.raises(InputError, match=cause):
        gazerange.agreement(table(text), **options)


@pytest.mark.parametrize(
    ("text", "cause", "pairs"),
    [
        ("a\nx\ny\n", "two raters", 0),
        ("a,b\nx,x\nx,x\n", "one category", 2),
        ("a,b\nx,y\ny,\n", "only one unit", 1),
        ("a,b\nx,\n,y\n", "no unit", 0),
    ],
)
def test_undefined_alpha_says_why(table, text, cause, pairs):
    result = gazerange.agreement(table(text))
    assert result.alpha is None
    assert cause in result.alpha_undefined
    assert result.raw_agreement.denominator == pairs


@pytest.mark.parametrize(("header", "rater"), [("notes", []), ("메모", ["kim", "lee"])])
def test_a_column_that_is_not_needed_may_hold_anything(tmp_path, header, rater):
    text = f"kim,{header},lee,{header}\nnear,김민지,near,\nfar,,far,\n"
    (path := tmp_path / "ratings.csv").write_bytes(text.encode("cp949"))
    assert gazerange.agreement(path, rater=rater).alpha == 1
    with pytest.raises(InputError, match="two columns"):
        gazerange.agreement(path, rater=["kim", header])


def test_a_garbled_raters_name_is_blamed_on_the_encoding(tmp_path):
    (path := tmp_path / "ratings.csv").write_bytes("kim,이수\nnear,near\n".encode("cp949"))
    with pytest.raises(InputError, match="CSV UTF-8"):
        gazerange.agreement(path, rater=["kim", "이수"])


@pytest.mark.parametrize("cell", ["--", "n.a."])
def test_a_mark_for_no_answer_is_not_a_category_among_words(tmp_path, cell):
    (path := tmp_path / "ratings.csv").write_text(f"r1,r2\nup,up\ndown,{cell}\ndown,down\n")
    with pytest.raises(InputError, match=r"line 3: .* unlike the other"):
        gazerange.agreement(path)
