import pytest

from gazerange.errors import InputError
from gazerange.tables import Column, read_table
from gazerange.tables.layout import HEAD_BYTES

ID = {"id": Column(["id"], "integer")}
NAME = {"name": Column(["name"], "text")}
WESTERN = [
    *["Zoë Müller", "café", "Søren Åberg", "Conceição", "Núñez", "Pääkkönen", "Strauß", "ÉLODIE", "sœur"],
    *["O\u2019Brien", "didn\u2019t", "à l\u2019école", "“far” \u2013 5° off…", "3 €"],
    *["Miloš", "Šárka", "Božena", "Žofia", "Štefan", "Tomáš", "SAŠA"],
]
OTHERS = {
    "cp949": ["김민지", "이수", "P1 김"],
    "shift_jis": ["田中", "さくら", "山田", "林"],
    "gbk": ["王芳", "李"],
    "cp1251": ["Иван", "Ян"],
    "cp1253": ["Νίκος"],
    "cp1250": ["Dvořák", "Łukasz", "Michał", "Mašić", "Žižić"],
    "cp1254": ["Ayşe"],
    "mac_roman": [
        *["Zoë", "Müller", "José", "María", "Muñoz", "Søren", "Françoise", "Raúl", "Özil"],
        *["Ramón", "Björn", "Malmö", "Léa", "école", "Häuser", "Määttä", "sûr"],
    ],
}
GARBLED = [(encoding, name) for encoding, names in OTHERS.items() for name in names]


@pytest.fixture(params=[0, HEAD_BYTES // 5], ids=["in the head", "past the head"])
def saved(request, tmp_path):
    def save(name, encoding):
        path = tmp_path / "table.csv"
        path.write_bytes(("id,name\r\n" + "1,Bo\r\n" * request.param + f"2,{name}\r\n").encode(encoding))
        return path

    return save


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
def test_excels_encodings_read_as_the_same_table(saved, encoding):
    for name in WESTERN:
        assert read_table(saved(name, encoding), NAME)["name"].iloc[-1] == name


@pytest.mark.parametrize(("encoding", "name"), GARBLED)
def test_another_code_page_is_refused_only_where_it_is_read(saved, encoding, name):
    path = saved(name, encoding)
    assert read_table(path, ID)["id"].iloc[-1] == 2
    with pytest.raises(InputError, match=r"line \d+: .* in column 'name' .*CSV UTF-8"):
        read_table(path, NAME)


def test_a_caron_casts_doubt_on_the_rest_of_its_column(tmp_path):
    (path := tmp_path / "table.csv").write_bytes("id,name\n1,Miloš\n2,Kovač\n".encode("cp1250"))
    with pytest.raises(InputError, match="line 3: 'Kovaè'"):
        read_table(path, NAME)


@pytest.mark.parametrize("columns", [None, {"rater": Column(["김민지"], "text")}])
def test_a_garbled_header_is_blamed_on_the_encoding(tmp_path, columns):
    (path := tmp_path / "table.csv").write_bytes("id,김민지\n1,near\n".encode("cp949"))
    with pytest.raises(InputError, match=r"line 1: .*CSV UTF-8"):
        read_table(path, columns)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_a_character_may_lie_across_the_end_of_the_head(tmp_path, encoding, shift):
    text = "a" * shift + "🙂" * (HEAD_BYTES // 3)
    (path := tmp_path / "table.csv").write_bytes(f"id,이름\n1,{text}\n".encode(encoding))
    assert read_table(path)["이름"].tolist() == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_empty_file_gets_one_message(tmp_path, caplog, encoding):
    (path := tmp_path / "table.csv").write_bytes("".encode(encoding))
    with pytest.raises(InputError, match="is empty"):
        read_table(path)
    assert not caplog.records
