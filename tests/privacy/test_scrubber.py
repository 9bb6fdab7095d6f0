import unicodedata

import pytest

from gazerange import InputError
from gazerange.privacy.key import Key
from gazerange.privacy.scrubber import Scrubber
from gazerange.privacy.words import is_code, is_neutral


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Zoë Müller", "zoe_muller_walk", "X_walk"),
        ("Zoë Müller", "MUELLER-ZOE 2", "X 2"),
        ("Zoë Müller", unicodedata.normalize("NFD", "Zoë sat"), "X sat"),
        (unicodedata.normalize("NFD", "Zoë Müller"), "Müller sat", "X sat"),
        ("Zoe Mueller", "walkZoëMüller2", "walkX2"),
        ("Zoë Müller", "zoemullerwalk zmuller", "X"),
        ("Anna Smith", "Anna blinked; Smith, Anna did not", "X blinked; X did not"),
        ("Anna Smith", "A. Smith's and Annas", "X's and X"),
        ("anna.smith", "ANNA01", "X01"),
        ("Ann Hall", "A banner shall annotate", "A banner shall annotate"),
        ("Jane Doe", "Do a test on Doe", "Do a test on X"),
        ("Søren Åberg-Weiß", "soeren aaberg weiss / Soren", "X / X"),
        ("Łukasz O'Brien", "lukasz and obrien", "X and X"),
        ("Eva van der Berg", "a van hid van der Berg", "a van hid X"),
        ("Иван Петров", "ИВАН met petrov", "X met X"),
        ("김민지", "김민지는 민지가 minji", "X는 X가 X"),
        ("田中太郎", "田中さんのwalk", "Xさんのwalk"),
        ("राहुल शर्मा", "राहुल_walk", "X_walk"),
        ("anna", "parkAnnaWalk2", "parkXWalk2"),
        ("김민수", "실내_김민수_01", "실내_X_01"),
        ("P07", "P07 and p", "P07 and p"),
    ],
)
def test_a_name_is_replaced_however_it_is_spelt(name, text, expected):
    assert Scrubber({name: "X"}).scrubbed(text) == expected


def test_a_shared_name_is_not_put_down_to_one_person():
    scrubber = Scrubber({"Anna Smith": "X", "Anna Jones": "Y"})
    assert scrubber.scrubbed("Anna Jones, Smith and Anna") == "Y, X and someone"


def test_ids_are_told_from_text():
    assert all(map(is_code, ["P01", "sub-07", "12", "Participant 3", "P503484"]))
    assert not any(map(is_code, ["AS01", "anna1", "s1234567", "07700900123", "P01 Anna"]))
    assert all(map(is_neutral, ["task.start", "Indoor_P01_2024-10-10", "trial3.end"]))
    assert not any(map(is_neutral, ["task.Bob", "recording.김민지", "P01_a_s", "07700900123"]))


def test_codes_keep_their_meaning_when_people_are_added(tmp_path):
    (tmp_path / "key.csv").write_text("in_report,name\nparticipant A,Zoë\n", encoding="utf-8")
    key = Key(tmp_path / "key.csv")
    codes = [key.code("participant", name) for name in ("=Anna", "Zoë", "P3")]
    assert codes == ["participant B", "participant A", "P3"]
    again = Key(key.save())
    assert [again.code("participant", name) for name in ("Bo", "=Anna")] == ["participant C", "participant B"]


def test_a_users_file_is_not_taken_for_a_key(tmp_path):
    (tmp_path / "key.csv").write_text("name,telephone\n")
    with pytest.raises(InputError, match="not replaced"):
        Key(tmp_path / "key.csv")
