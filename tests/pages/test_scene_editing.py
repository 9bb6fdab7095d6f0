import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazerange.errors import InputError
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.history import History
from gazerange.scenes.loading import load_scene
from gazerange.scenes.parts import Example
from gazerange.scenes.renaming import remove_object, rename_object

COMMENTED = """\
# Our lab.
rule = "objects"  # not zones

# Held in the hand.
[objects.phone]
distance = "near"  # about 35 cm

# Outside.
[objects.trees]
distance = "far"
phrases = ["tree"]
# The end.
"""

LAYOUTS = {
    "absent": None,
    "empty": "",
    "only a comment": "# Our lab.",
    "commented": COMMENTED,
    "arrays of tables": """\
[objects.phone]
distance = "near"

# The first.
[[objects.phone.examples]]
recording = "a"
frame = 0
point = [1, 1]

# Not a phone.
[[counter_examples]]
recording = "a"
frame = 0
point = [2, 2]
""",
    "inline": '# Short.\nobjects = { phone = { distance = "near" } }\n',
    "inline objects": '[objects]\n# Short.\nphone = { distance = "near" }\n',
    "dotted": '# Dots.\nobjects.phone.distance = "near"\nobjects.phone.size_cm = 16\nzones.slope = "phone"\n',
    "dotted objects": '[objects]\nphone.distance = "near"\nphone.size_cm = 16\n',
    "split": '[objects.phone]\nsize_cm = 9\n# Roles.\n[zones]\nslope = "trees"\n# More.\n[objects.trees]\n',
}


def scene_file(folder, text):
    path = folder / "scenes" / "scene.toml"
    path.parent.mkdir(exist_ok=True)
    if text is not None:
        path.write_text(text)
    return SceneFile(path)


def test_an_absent_file_grows_into_a_scene_with_relative_paths(tmp_path):
    file = SceneFile(tmp_path / "scenes" / "new.toml")
    assert "distance" in file.lacks()
    example = Example(recording=tmp_path / "study" / "p1", frame=3, point=(10, 20))
    file.add_example("mug", example)
    assert file.lacks()
    file.update_object("mug", {"distance": "near"})
    assert not file.lacks()
    assert '{recording = "../study/p1", frame = 3, point = [10, 20]}' in file.path.read_text()
    assert load_scene(file.path).objects["mug"].examples == [example]


def test_comments_stay_with_what_they_describe(tmp_path):
    file = scene_file(tmp_path, COMMENTED)
    file.update_object("phone", {"size_cm": 16, "distance": "middle"})
    file.update({"detector": "detr-resnet-50"})
    assert file.path.read_text() == COMMENTED.replace(
        '"near"  # about 35 cm\n', '"middle"  # about 35 cm\nsize_cm = 16\n'
    ).replace("# not zones\n", '# not zones\ndetector = "detr-resnet-50"\n')
    file.remove_object("phone")
    assert "# Outside.\n[objects.trees]" in file.path.read_text()


NAMES = st.sampled_from(["phone", "trees", 'a "b".c\n# [d]'])
STEPS = st.lists(
    st.one_of(
        st.tuples(st.just("add"), st.none() | NAMES),
        st.tuples(st.just("drop example"), st.none() | NAMES),
        st.tuples(st.sampled_from(["set", "unset", "role", "remove", "rename"]), NAMES),
    ),
    max_size=6,
)


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
@given(steps=STEPS)
def test_edits_do_what_they_say_in_any_layout_and_keep_every_comment_line(tmp_path_factory, text, steps):
    file = scene_file(tmp_path_factory.mktemp("scene"), text)
    expected = file.draft().model_dump()
    objects, zones = expected["objects"], expected["zones"]
    blank = {"distance": None, "phrases": [], "size_cm": None}
    for frame, (step, name) in enumerate(steps):
        if step == "remove":
            file.remove_object(name)
            objects.pop(name, None)
            zones.update({role: None for role in zones if zones[role] == name})
            continue
        if name is not None:
            file.update_object(name, {})
            objects.setdefault(name, blank | {"examples": []})
        examples = expected["counter_examples"] if name is None else objects[name]["examples"]
        if step == "rename":
            new_name = f"{name} {frame}"
            file.rename_object(name, new_name)
            objects[new_name] = objects.pop(name)
            zones.update({role: new_name for role in zones if zones[role] == name})
        elif step == "add":
            file.add_example(name, Example(recording=file.path.parent / "a", frame=frame, box=(1, 2, 3, 4.5)))
            examples.append(Example(recording="a", frame=frame, box=(1, 2, 3, 4.5)).model_dump())
        elif step == "drop example" and examples:
            file.remove_example(name, Example(**examples.pop(0)))
        elif step in ("set", "unset"):
            objects[name]["distance"] = "far" if step == "set" else None
            file.update_object(name, {"distance": objects[name]["distance"]})
        elif step == "role":
            file.update_zones({"near_line": name})
            zones["near_line"] = name
    assert file.draft().model_dump() == expected
    comments = [line for line in (text or "").splitlines() if line.startswith("#")]
    written = file.path.read_text().splitlines() if file.path.exists() else []
    assert sorted(line for line in written if line.startswith("#")) == sorted(comments)


def test_a_rename_changes_only_the_objects_own_key(tmp_path):
    text = """\
codes = [{recording = "a", frame = 0, x = 1, y = 1, label = "NAME"}]
# frame = the picture's
[objects.NAME]
phrases = ["frame"]
examples = [{recording = "frame.1", frame = 0, point = [1, 1]}]
[objects.door]
"""
    file = scene_file(tmp_path, text.replace("NAME", "frame"))
    rename_object(file, "frame", "picture", "none")
    assert file.path.read_text() == text.replace("NAME", "picture")
    for taken in ("Door", "skip", "near"):
        with pytest.raises(InputError, match=f"'{taken}'"):
            rename_object(file, "picture", taken, "none")
    remove_object(file, "picture", "none")
    assert [code.label for code in file.draft().coded] == ["none"]


def coded_scene(folder):
    file = scene_file(folder, 'codes = "codes.csv"\n[objects.mug]\ndistance = "near"\n')
    table = file.path.with_name("codes.csv")
    table.write_text("recording,frame,x,y,label\na,0,1,1,mug\n")
    return file, table, History(file)


def test_a_step_that_fails_leaves_both_files_as_they_were(tmp_path):
    file, table, history = coded_scene(tmp_path)
    before = file.path.read_text(), table.read_text()
    with pytest.raises(InputError, match="no label"), history.step("two changes"):
        rename_object(file, "mug", "=cup", "near")
        assert "'=cup" in table.read_text()
        assert [code.label for code in file.scene().coded] == ["=cup"]
        file.update_object("=cup", {"distance": "yonder"})
    assert (file.path.read_text(), table.read_text()) == before


@pytest.mark.parametrize("changed", ["scene.toml", "codes.csv"])
def test_undo_never_discards_what_was_done_elsewhere(tmp_path, changed):
    file, _, history = coded_scene(tmp_path)
    with history.step("renaming"):
        rename_object(file, "mug", "cup", "near")
    assert history.undoable() == "renaming"
    path = file.path.with_name(changed)
    path.write_text(edited := path.read_text() + "\n")
    with pytest.raises(InputError, match="elsewhere"):
        history.undo()
    with history.step("sizing"):
        file.update_object("cup", {"size_cm": 9})
    history.undo()
    assert (history.undoable(), path.read_text()) == ("", edited)


def test_a_change_that_would_spoil_the_scene_is_refused_and_not_written(tmp_path):
    file = scene_file(tmp_path, COMMENTED)
    with pytest.raises(InputError, match="'tree' is in both"):
        file.update_object("phone", {"phrases": ["Tree"]})
    assert file.path.read_text() == COMMENTED


def test_a_broken_file_is_left_alone(tmp_path):
    file = scene_file(tmp_path, "rule = ")
    with pytest.raises(InputError, match="not valid TOML"):
        file.update_object("phone", {"distance": "near"})
    assert file.path.read_text() == "rule = "


def test_a_preset_cannot_be_edited():
    with pytest.raises(InputError, match="preset"):
        SceneFile("gazedepth-indoor")
