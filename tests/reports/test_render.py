import io
import json
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import gazerange
from gazerange.detections import Detection
from gazerange.recordings.video import Video
from gazerange.recordings.video_writer import write_video
from gazerange.reports.drawing import FrameLabel, draw_frame, is_drawn
from gazerange.rules.zones import Zones
from gazerange.scenes.parts import SceneObject
from gazerange.scenes.scene import Scene
from support import gazerange_command, make_recording

FRAMES = 30
SCENE = 'rule = "objects"\n[objects.phone]\ndistance = "near"\nphrases = ["cell phone"]\n'
BOX = [100, 200, 300, 400]


def gaze_px(frame_index):
    return 150 + 12 * frame_index, 300


def label_study(folder, names):
    """Gaze crosses a still phone and leaves it on frame 14. Frame i has the grey level 4 i."""
    images = [np.full((600, 800, 3), 4 * index, np.uint8) for index in range(FRAMES)]
    for image in images:
        image[80:180, 400:] = 255  # a flat frame would be taken for filler
    found = [{"phrase": "cell phone", "score": 0.9, "box": BOX}]
    lines = "".join(json.dumps({"frame_index": index, "detections": found}) + "\n" for index in range(FRAMES))
    (folder / "found").mkdir()
    (folder / "scene.toml").write_text(SCENE)
    for name in names:
        make_recording(folder / "study" / name, list(map(gaze_px, range(FRAMES))), images=images)
        (folder / "found" / f"{name}.jsonl").write_text(lines)
    return gazerange.label(folder / "study", folder / "scene.toml", folder / "run", "paper", folder / "found")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return label_study(tmp_path_factory.mktemp("render"), ["walk"])


RGB = {"near": (230, 159, 0), "middle": (0, 158, 115), "far": (86, 180, 233), "unassigned": (213, 218, 225)}
EIGHT_LABELS = ["near", "middle", "far", *"defgh"]
PLAIN = Scene(rule="fixed", distance="near", labels={name: {} for name in EIGHT_LABELS})


def has_colour(image, x, y, label):
    """Within a pixel or two, and allowing for compression."""
    around = np.asarray(image, int)[y - 2 : y + 3, x - 2 : x + 3]
    return abs(around - RGB[label]).max(axis=2).min() < 45


def test_each_frame_of_the_video_carries_its_own_gaze_and_label(run):
    rendered = gazerange.render(run).recordings["walk"]
    video = Video(tuple(rendered.files))
    assert rendered.files == [run.folder / "walk" / "rendered.mp4"]
    assert rendered.frames == video.frame_count == FRAMES
    assert video.own_times_ns() == pytest.approx(run.open_recording("walk").video.own_times_ns(), abs=20_000)
    labels = run.frame_labels("walk")["final"].replace("", "unassigned")
    assert set(labels) == {"near", "unassigned"}
    for index, image in video.frames(range(FRAMES)):
        x, y = gaze_px(index)
        assert image[500:, 600:].mean() == pytest.approx(4 * index, abs=2)
        assert has_colour(image, 3, 3, labels[index])
        assert has_colour(image, x, y + 18, labels[index])
        assert has_colour(image, 200, BOX[3], "near")


def test_a_stretch_and_stills(run, tmp_path):
    clip = gazerange.render(run, out=tmp_path, start_s=0.29, end_s=0.49).recordings["walk"]
    assert (clip.files, Video(tuple(clip.files)).frame_count) == ([tmp_path / "walk/rendered_9-14.mp4"], 6)
    stills = gazerange.render(run, "walk", out=tmp_path, stills=3).recordings["walk"].files
    assert [path.name for path in stills] == [f"frame_0000{index:02}.jpg" for index in (5, 15, 25)]
    assert np.asarray(Image.open(stills[2]))[500:, 600:].mean() == pytest.approx(100, abs=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frames": [30]}, "no frame 30"),
        ({"frames": [-1]}, "no frame -1"),
        ({"frames": [1], "stills": 2}, "leave out"),
        ({"start_s": 5}, "lasts 1.0 s"),
        ({"start_s": 0.5, "end_s": 0.2}, "--end later"),
        ({"stills": 0}, "at least 1"),
        ({"recordings": ["wlak"]}, "Did you mean 'walk'"),
    ],
)
def test_a_choice_that_cannot_be_met_is_explained(run, options, message):
    with pytest.raises(gazerange.InputError, match=message):
        gazerange.render(run, **options)


def test_nothing_is_written_into_a_recording(run):
    with pytest.raises(gazerange.InputError, match="inside a recording"):
        gazerange.render(run, out=run.entry("walk").path.parent)


@pytest.mark.parametrize("options", [{"end_s": 0.1}, {"frames": [20]}])
def test_only_an_earlier_rendering_is_written_over(run, tmp_path, options):
    for _ in range(2):
        [path] = gazerange.render(run, out=tmp_path, **options).recordings["walk"].files
    picture = io.BytesIO()
    Image.new("RGB", (800, 600), (230, 230, 230)).save(picture, "JPEG")
    for foreign in (b"notes", picture.getvalue(), run.open_recording("walk").video.paths[0].read_bytes()):
        path.write_bytes(foreign)
        with pytest.raises(gazerange.InputError, match="not replaced"):
            gazerange.render(run, out=tmp_path, **options)
        assert path.read_bytes() == foreign


@pytest.mark.parametrize("size_px", [(96, 64), (321, 241), (1600, 1200)])
@pytest.mark.parametrize("final", [*EIGHT_LABELS, ""])
def test_a_drawn_frame_is_known_after_compression_whatever_it_shows(tmp_path, size_px, final):
    noise = np.random.default_rng(0).integers(0, 256, (size_px[1], size_px[0], 3), np.uint8)
    assert not is_drawn(noise)
    for gaze_px in ((0, 0), (3, size_px[1] - 1), (8, 8), (50, 50)):
        drawn = draw_frame(noise.copy(), FrameLabel(0, *gaze_px, final, final, "", ""), [], None, PLAIN)
        write_video(tmp_path / "clip.mp4", [drawn], np.array([0]))
        Image.fromarray(drawn).save(tmp_path / "still.jpg", quality=90)
        assert is_drawn(Video((tmp_path / "clip.mp4",)).frame(0))
        assert is_drawn(np.asarray(Image.open(tmp_path / "still.jpg")))


def test_a_changed_recording_is_refused_and_the_others_are_drawn(tmp_path):
    run = label_study(tmp_path, ["changed", "kept"])
    make_recording(run.entry("changed").path, [(10, 10)] * 5)
    done = gazerange_command("render", run.folder, "--frame", 2, "--json")
    results = json.loads(done.stdout)["recordings"]
    assert done.returncode == 1
    assert "not the one that was labelled" in results["changed"]["error"]
    assert results["kept"]["files"] == [str(run.folder / "kept" / "stills" / "frame_000002.jpg")]


def drawn_room(label, names, labels=("near", "middle", "far")):
    """Three things side by side, which have the scene's labels in order."""
    objects = {name: SceneObject(distance=one) for name, one in zip(names, labels, strict=True)}
    scene = Scene(labels={one: {} for one in labels}, objects=objects)
    areas = [Detection(name, 1, (50 + 500 * i, 300, 500 + 500 * i, 900)) for i, name in enumerate(names)]
    return draw_frame(np.full((1200, 1600, 3), 90, np.uint8), label, areas, None, scene)


@pytest.fixture
def written(monkeypatch):
    """The text and the bottom left corner of all that is written."""
    texts = {}
    monkeypatch.setattr("cv2.putText", lambda image, text, origin, *_: texts.update({text: origin}))
    return texts


def test_the_thing_looked_at_stands_out_and_each_says_its_label(written):
    image = drawn_room(
        FrameLabel(7, 800, 600, "middle", "middle", "chair", "", 1.2), ["mug", "chair", "wall"]
    )
    line_widths_px = [(image[880:920, x] != 90).any(axis=1).sum() for x in (300, 800, 1300)]
    assert line_widths_px[1] > 2 * max(line_widths_px[0], line_widths_px[2]) > 0
    assert list(written)[:2] == ["middle: chair, 1.20 m", "frame 7"]
    for left, text in ((50, "near: mug"), (550, "middle: chair"), (1050, "far: wall")):
        assert left < written[text][0] < left + 450 and 300 < written[text][1] < 900


def test_labels_that_the_font_lacks_are_told_apart_by_number(written):
    labels = ["하늘", "얼굴", "손"]
    drawn_room(FrameLabel(0, 800, 600, "얼굴", "얼굴", "", ""), labels, labels)
    assert set(written) == {"#1 하늘", "#2 얼굴", "#3 손", "frame 0"}


def test_tags_of_small_things_in_one_place_cover_neither_each_other_nor_the_gaze(written):
    scene = Scene(objects={f"thing {number}": SceneObject(distance="near") for number in range(4)})
    areas = [Detection(name, 1, (780, 580, 820, 620)) for name in scene.objects]
    label = FrameLabel(0, 800, 600, "", "", "", "no_object")
    image = draw_frame(np.zeros((1200, 1600, 3), np.uint8), label, areas, None, scene)
    corners = np.array([written[f"near: {name}"] for name in scene.objects])
    assert all((abs(one - other) > (180, 35)).any() for one, other in combinations(corners, 2))
    assert has_colour(image, 800, 564, "unassigned") and has_colour(image, 836, 600, "unassigned")


def test_zones_are_drawn_at_their_slope():
    opponent = np.array([[300.0, 200], [500, 200], [500, 350], [300, 350]])
    zones = Zones(0.1, np.array([[400.0, 450]]), opponent)
    label = FrameLabel(0, np.nan, np.nan, "", "", "", "no_gaze")
    image = draw_frame(np.zeros((600, 800, 3), np.uint8), label, [], zones, PLAIN)
    assert has_colour(image, 700, 480, "near")
    assert has_colour(image, 700, 230, "far")
    assert has_colour(image, 300, 400, "middle")
    assert not has_colour(image, 300, 500, "middle")


def test_a_tiny_picture_and_a_long_name_draw_without_error():
    name = "표지판 " * 40
    label = FrameLabel(0, -1e12, 5, "far", "near", name, "")
    sign = Detection(name, 0.5, (-50, -50, 500, 20))
    scene = PLAIN.model_copy(update={"objects": {name: SceneObject()}})
    image = draw_frame(np.zeros((30, 40, 3), np.uint8), label, [sign], None, scene)
    assert label.caption == "near: corrected"
    assert image.any()
