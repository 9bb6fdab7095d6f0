import pytest

from gazerange.errors import InputError
from gazerange.scenes.codes import add_codes, remove_code
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.own_labels import set_labels
from gazerange.scenes.parts import Code


@pytest.fixture
def file(tmp_path):
    return SceneFile(tmp_path / "scene.toml")


def code(file, frame=3, label="near", recording="walk"):
    return Code(recording=file.path.parent / recording, frame=frame, x=10.5, y=20, label=label)


def test_first_codes_make_the_scene_and_a_table_that_replaces_no_file(file):
    (taken := file.path.with_name("scene-codes.csv")).write_text("mine")
    codes = [code(file), code(file, 4, "none", recording="=walk")]

    table = add_codes(file, codes[:1])
    assert add_codes(file, codes[1:]) == table

    assert file.scene().coded == codes
    assert taken.read_text() == "mine"
    assert "\n'=walk," in table.read_text()


def test_a_users_own_rows_columns_and_layout_stay(file):
    file.path.write_text('codes = "mine.csv"\n')
    before = "My codes\r\nNote;Label;Recording;Frame;X;Y\r\ncafé;far;walk;1;2,5;3\r\nlater;;walk;2;2;3\r\n"
    (table := file.path.with_name("mine.csv")).write_bytes(before.encode("cp1252"))

    add_codes(file, [code(file)])

    after = table.read_bytes().decode("cp1252").splitlines()
    assert all(new.startswith(old) for new, old in zip(after, before.splitlines(), strict=False))
    assert after[-1].startswith(";near;walk;3;10,5;20,0;")
    assert [one.label for one in file.scene().coded] == ["far", "near"]


def test_codes_in_the_scene_file_move_to_the_table(file):
    file.path.write_text('[[codes]]\nrecording = "walk"\nframe = 1\nx = 10.5\ny = 20\nlabel = "far"\n')
    add_codes(file, [code(file)])
    assert file.scene().coded == [code(file, 1, "far"), code(file)]


def test_an_unknown_label_writes_nothing(file):
    with pytest.raises(InputError, match="no label or object 'nigh'"):
        add_codes(file, [code(file, label="nigh")])
    assert not list(file.path.parent.iterdir())


def test_removing_a_code_takes_only_its_last_row(file):
    file.path.write_text('codes = "mine.csv"\n')
    kept = "recording,frame,x,y,label,note\r\nwalk,3,10.5,20,far,\r\n\r\n"
    (table := file.path.with_name("mine.csv")).write_text(
        kept + 'walk,3,10.5,20,near,"two\r\nlines"\r\nwalk,4,1,1,far,\r\n', "utf-8-sig", newline=""
    )
    remove_code(file, code(file))
    assert table.read_bytes() == (kept + "walk,4,1,1,far,\r\n").encode("utf-8-sig")


def test_labels_are_set_beside_the_rest_of_the_scene_and_one_in_use_stays(file):
    file.path.write_text('# Ours.\n[objects.ball]\nphrases = ["ball"]\n')
    set_labels(file, [("Face ", 'The "partner"'), ("toy", "")])
    add_codes(file, [code(file, label="face")])
    for labels, cause in (([("toy", "")], "coded 'face'"), ([("face", ""), ("FACE", "")], "Two labels")):
        with pytest.raises(InputError, match=cause):
            set_labels(file, labels)
    set_labels(file, [("room", ""), ("face", "Any face")])

    scene = file.scene()
    assert [(name, one.meaning) for name, one in scene.labels.items()] == [("room", ""), ("face", "Any face")]
    assert (list(scene.objects), len(scene.coded)) == (["ball"], 1)
    assert "# Ours." in file.path.read_text()
