import numpy as np
import pytest

import gazerange
from gazerange.errors import InputError
from gazerange.quality import pictures
from gazerange.recordings.filler import is_filler
from gazerange.recordings.video import Video
from recordings.made_up_videos import COUNT, FORMATS, damage, encode


def lost_frames(path, whole):
    """Any other frame must be just as it was, whichever frames are asked for."""
    video = Video((path,))
    images = dict(video.frames(range(COUNT)))
    lost = [index for index, image in images.items() if is_filler(image)]
    assert [index for index in range(COUNT) if not np.array_equal(images[index], whole[index])] == lost
    for wanted in (*([index] for index in range(COUNT)), range(1, COUNT, 5)):
        assert all(np.array_equal(image, images[index]) for index, image in video.frames(wanted))
    return lost


@pytest.mark.parametrize(
    ("name", "packet", "keep_bytes", "lost"),
    [
        ("mjpeg.mp4", 30, 0, [30]),
        ("mjpeg.mp4", 0, 0, [0]),
        ("mjpeg.mp4", 49, 0, [49]),
        ("plain.mp4", 14, 0, range(14, 24)),
        ("plain.mp4", 12, 200, range(12, 24)),
        ("plain.mp4", 0, 0, range(12)),
        ("plain.mp4", 49, 0, [49]),
        ("b.mp4", 17, 0, range(17, 24)),  # frame 20, from which 17 to 19 are predicted
        ("b.mp4", 15, 5, [13]),  # nothing is predicted from it
        ("open-gop.mp4", 21, 0, range(21, 36)),  # keyframe 24
        ("plain.avi", 14, 0, range(14, 24)),
        ("b.avi", 16, 0, range(12, 24)),  # the order of all these is unknown
        ("mpeg4-b.avi", 12, 0, range(10, 24)),
    ],
)
def test_damage_costs_only_the_frames_that_it_reaches(tmp_path, caplog, name, packet, keep_bytes, lost):
    path = FORMATS[name](tmp_path / name)
    whole = dict(Video((path,)).frames(range(COUNT)))
    assert not caplog.text
    assert lost_frames(damage(path, [packet], keep_bytes), whole) == list(lost)
    assert f"{name}: some frames cannot be decoded" in caplog.text


def test_a_long_zeroed_stretch_is_refused_without_decoding(tmp_path):
    with pytest.raises(InputError, match="about 40% of the video is corrupt, from around frame 20"):
        _ = Video((damage(encode(tmp_path / "a.mp4"), range(20, 40)),)).frame_count


def test_a_video_that_mostly_cannot_be_decoded_is_refused(tmp_path):
    path = damage(FORMATS["mjpeg.mp4"](tmp_path / "a.mp4"), range(10, COUNT))
    with pytest.raises(InputError, match=r"a\.mp4: most of the video cannot be decoded"):
        Video((path,)).frame(10)


@pytest.mark.parametrize(("short_video_frames", "start"), [(450, "10 frames"), (0, "At least 10 frames")])
def test_check_lists_the_lost_frames(tmp_path, monkeypatch, short_video_frames, start):
    monkeypatch.setattr(pictures, "SHORT_VIDEO_FRAMES", short_video_frames)
    damage(encode(tmp_path / "scene.mp4"), [14])
    (tmp_path / "gaze.csv").write_text("frame_index,x,y\n" + "".join(f"{i},9,9\n" for i in range(COUNT)))
    [result] = gazerange.check(tmp_path).recordings.values()
    assert (result.errors, result.undecodable_frames, result.filler_frames) == ([], 10, 0)
    assert result.warnings[0].startswith(f"{start} cannot be decoded, and will be no_video: 14 to 23.")
