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


def test_wide_files_are_joined_on_their_unit(table):
    files = [table("id,a\n1,x\n2,y\n3,x\n", "a.csv"), table("id,b\n3.0,X\n1,x\n2,y\n", "b.csv")]
    assert gazerange.agreement(files, unit="id").alpha == 1
    with pytest.raises(InputError, match="--unit"):
        gazerange.agreement(files)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (numbered("clip"), {}, "'clip' does not look like a rater"),
        ("a,b,doubts\nx,x,unsure\ny,x,\ny,y,\n", {}, "'doubts' does not look like a rater"),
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
