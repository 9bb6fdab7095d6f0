import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazerange.errors import InputError
from gazerange.tables import Column, line_number, read_headers, read_table, reading, write_table

COLUMNS = {
    "time": Column(["timestamp [ns]"], "time_ns"),
    "x": Column(["gaze x [px]"], "number"),
    "name": Column(["name"], "text"),
    "absent": Column(["absent"], "number", required=False),
}
A, B = 1728546109222467073, 1728546109227460097  # neither survives a float
CLEAN = f"timestamp [ns],gaze x [px],name\n{A},1822.75,창문 seat\n{B},-3.5,\n"
AS_SAVED = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Gaze, first session\n\n" + CLEAN,
    "padded title": "Gaze,,\n,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "rows of separators": CLEAN + ",,\n,,\n",
    "spaces": CLEAN.replace(",", " , "),
    "header case": CLEAN.replace("timestamp [ns]", "Timestamp  (NS)").replace("gaze x", "Gaze_X"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "short row": CLEAN.replace("-3.5,", "-3.5"),
    "reordered and extra": f"name,note,gaze x [px],timestamp [ns]\n창문 seat,a,1822.75,{A}\n,b,-3.5,{B}\n",
    "thousands": CLEAN.replace(str(A), f'"{A:,}"').replace("1822.75", '"1,822.75"'),
    "point zero": CLEAN.replace(str(A), f"{A}.0"),
    "kept as text": CLEAN.replace(str(A), f"'{A}"),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_reads_the_same_however_it_was_saved(saved, form):
    table = read_table(saved(AS_SAVED[form]), COLUMNS)
    assert table.to_dict("list") == {"time": [A, B], "x": [1822.75, -3.5], "name": ["창문 seat", ""]}
    assert table["time"].dtype == "int64"


@pytest.mark.parametrize(
    "content",
    [
        "ann,bo,cy\n1,NA,\n,2,2\n",
        "Coding, round 1\n\nann,bo,cy\n1,NA,\n,2,2\n",
        "Coding;;\n;;\nann;bo;cy\n1;NA;\n;;\n;2;2\n",
        "ann,bo,cy,,\n1,NA,,,\n,2,2,,\n",
    ],
)
def test_a_table_with_unknown_headers_reads_as_text(saved, content):
    assert read_table(saved(content)).to_dict("list") == {
        "ann": ["1", ""],
        "bo": ["NA", "2"],
        "cy": ["", "2"],
    }
    assert read_headers(saved(content)) == ["ann", "bo", "cy"]


def test_an_unnamed_column_does_not_cost_the_header(saved):
    table = read_table(saved("ann,bo,cy,\n1,1,2,late\n2,2,2,tired\n"))
    assert list(table) == ["ann", "bo", "cy", "Unnamed: 3"]


def test_a_row_is_kept_if_only_the_wanted_cells_are_empty(saved):
    table = read_table(saved("n,auto\n0,\n,\n1,far\n"), {"auto": Column(["auto"], "text")})
    assert table["auto"].tolist() == ["", "far"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            CLEAN.replace(str(B), "1.72855E+18"),
            r"line 3: '1.72855E\+18' in .*timestamp.* rounded by a spreadsheet",
        ),
        (CLEAN.replace(str(A), "1,72855E+18").replace("8,1", "8;1"), "line 2"),
        (CLEAN.replace(str(A), "172855" + "0" * 13).replace(str(B), "172855" + "0" * 13), "rounded"),
        (
            "Title\n\n" + CLEAN.replace("-3.5", "#DIV/0!"),
            "line 5: '#DIV/0!' in column 'gaze x .px.' is not a number",
        ),
        (CLEAN.replace(str(B), ""), "line 3: an empty cell .* is not a time"),
        (
            CLEAN.replace("1822.75", '"1,822"').replace("-3.5", "3"),
            "'1,822' .* could be a decimal or thousands",
        ),
        (CLEAN.replace("seat", "seat,left"), "line 2: has 4 cells, but the header has 3"),
        (CLEAN.replace("gaze x", "gaze y"), r"no column 'gaze x \[px\]'. It has: timestamp"),
        (CLEAN.replace(",name", ",name,name"), "two columns are called 'name'"),
        (CLEAN + f"{A},1,a\n" * 50 + f"{B},1", "ends in the middle of line 54"),
        (b"PK\x03\x04\x14\x00", "a workbook"),
        (CLEAN.encode("utf-16")[:-1], "damaged"),
        (CLEAN + f'{A},"1,a\n' + f"{A},1,a\n" * 9000, "line 4: a cell never ends"),
        (" \n,,\n", "is empty"),
        ("", "is empty"),
    ],
    ids=lambda value: "",
)
def test_a_fault_is_named(saved, content, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read_table(saved(content), COLUMNS)


def whole_numbers(saved, cells, separator):
    path = saved("".join(f"{cell}{separator}x\n" for cell in ["id", *cells.split()]))
    return read_table(path, {"id": Column(["id"], "integer")})["id"].tolist()


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        ("999 1.000", ";", [999, 1000]),
        ("1.000 1.001", ";", [1000, 1001]),
        ("2.000 1.000.000", ",", [2000, 1_000_000]),
        ("0.000 1.000", ";", [0, 1]),
        ("1.000 1000.000", ",", [1, 1000]),
        ("1,000 2,000", ";", [1, 2]),
    ],
)
def test_a_point_among_whole_numbers_is_read_as_its_neighbours_show(saved, cells, separator, expected):
    assert whole_numbers(saved, cells, separator) == expected


@pytest.mark.parametrize(("cells", "separator"), [("999 1.000", ","), ("1.000 2.000", ";")])
def test_a_point_that_could_be_either_is_refused(saved, cells, separator):
    with pytest.raises(InputError, match=r"'1\.000' in column 'id' could be a decimal or thousands"):
        whole_numbers(saved, cells, separator)


def test_neon_players_float_times_are_not_taken_for_rounded_ones(saved):
    path = saved("timestamp [ns]\n1.760676788e+18\n1.7606767882523333e+18\n")
    assert read_table(path, {"t": COLUMNS["time"]})["t"].tolist() == [1760676788 * 10**9, 1760676788252333300]


def test_optional_times_may_be_empty_and_stay_exact(saved):
    times = read_table(saved(f"id,t\n1,{A}\n2,\n"), {"t": Column(["t"], "time_ns", required=False)})["t"]
    assert times[0] == A and times[1] is pd.NA


def test_a_row_can_be_traced_to_its_line(saved):
    assert line_number(saved("Title\n\na,b\n1,2\n\n,\n3,4\n"), 1) == 7


@pytest.mark.parametrize("characters", [152_000, 3_000_000])
@pytest.mark.parametrize("rows_before", [0, 300])
@pytest.mark.parametrize("short_row", ["", "7\n"])
def test_a_very_long_cell_is_read(saved, characters, rows_before, short_row):
    samples = "5000.125 " * (characters // 9)
    path = saved(f"id,samples\n{short_row}" + "1,a\n" * rows_before + f"2,{samples}\n3,b\n")
    assert read_table(path, {"id": Column(["id"], "integer")})["id"].tolist()[-2:] == [2, 3]
    assert read_table(path)["samples"].iloc[-2] == samples.strip()


def test_too_many_rows_are_refused(saved, monkeypatch):
    monkeypatch.setattr(reading, "MAX_ROWS", 1)
    with pytest.raises(InputError, match="more than 1 rows"):
        read_table(saved(CLEAN), COLUMNS)


def test_formulas_stay_text_in_a_spreadsheet(tmp_path):
    table = pd.DataFrame({"=rater": ["=1+1", "@a", "'=b", "plain"], "number": [-1.5, 2, 3, math.nan]})
    write_table(path := tmp_path / "out.csv", table)
    assert path.read_text() == "'=rater,number\n'=1+1,-1.5\n'@a,2\n''=b,3\nplain,\n"
    assert read_table(path)["=rater"].tolist() == table["=rater"].tolist()


texts = st.text(st.sampled_from("a창 ,;\t|\"'=-\n.1"), max_size=8).map(str.strip)
rows = st.tuples(st.integers(-(2**62), 2**62), st.floats(allow_infinity=False), texts, st.booleans())


@given(st.lists(rows, max_size=8))
def test_what_is_written_reads_back(tmp_path_factory, rows):
    kinds = {"time_ns": "int64", "number": "float64", "text": "str", "flag": "bool"}
    table = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    write_table(path := tmp_path_factory.getbasetemp() / "round.csv", table)
    read = read_table(path, {kind: Column([kind], kind) for kind in kinds})
    pd.testing.assert_frame_equal(read, table, check_exact=True)


@given(st.text(st.sampled_from('01e.,;\t"\n\r -x\0'), max_size=40))
def test_any_text_is_read_or_refused_by_name(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(CLEAN + body, encoding="utf-8", newline="")
    try:
        assert read_table(path, COLUMNS)["time"][:2].tolist() == [A, B]
    except InputError as error:
        assert "any.csv" in str(error)


@pytest.mark.parametrize("last_note", ["", '"again'])
def test_an_open_quote_in_an_unread_last_column_swallows_no_rows(tmp_path, last_note):
    (path := tmp_path / "t.csv").write_text(f'id,notes\n1,\n2,"5 inch\n3,\n4,{last_note}\n5,\n')
    with pytest.raises(InputError, match=r"line 3: .* quotation mark left open"):
        read_table(path, {"id": Column(["id"], "integer")})


def test_quotes_that_swallow_nothing_are_read(tmp_path):
    (path := tmp_path / "t.csv").write_text('id,notes\n1,5" screen\n2,"two, ""long""\nlines"\n3,"a" b\n')
    assert read_table(path)["notes"].tolist() == ['5" screen', 'two, "long"\nlines', "a b"]
