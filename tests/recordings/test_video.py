import os
import subprocess
import sys

import av
import cv2
import numpy as np
import pytest

from gazerange.errors import InputError
from gazerange.recordings import video_index
from gazerange.recordings.filler import is_filler
from gazerange.recordings.video import Video
from gazerange.recordings.video_writer import write_video
from recordings.made_up_videos import COUNT, FORMATS, encode, number_on
from support import writable_copy


def test_a_tag_that_is_not_utf8_does_not_stop_a_video(tmp_path):
    path = encode(tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes().replace(b"VideoHandler", "Vidéo caméra".encode("cp1252")))
    assert Video((path,)).frame_count == COUNT


@pytest.mark.parametrize(
    ("name", "x264", "first", "options"),
    [
        ("plain.mp4", "bframes=0", 0, {}),
        ("b.mp4", "bframes=3", 0, {}),
        ("open-gop.mp4", "bframes=3:open-gop=1", 0, {}),
        ("edited.mp4", "bframes=0", 5, {}),
        ("edited-b.mp4", "bframes=3", 5, {}),
        ("fragments.mp4", "bframes=3", 0, {"movflags": "frag_keyframe"}),
        ("b.mkv", "bframes=3", 0, {}),
    ],
)
def test_any_frame_is_the_right_one(tmp_path, name, x264, first, options):
    video = Video((encode(tmp_path / name, x264, first, **options),))
    assert video.frame_count == COUNT - first
    for wanted in ([*range(COUNT - first)], [1, 23, 24, 44], *([index] for index in range(8, 28))):
        assert [number_on(image) - first for _, image in video.frames(wanted)] == wanted


@pytest.mark.parametrize("name", FORMATS)
def test_every_container_gives_its_frames_in_order_and_under_seeking(tmp_path, name):
    video = Video((FORMATS[name](tmp_path / name),))
    assert [number_on(image) for _, image in video.frames(range(video.frame_count))] == [*range(COUNT)]
    assert [number_on(video.frame(index)) for index in range(COUNT)] == [*range(COUNT)]
    assert [number_on(image) for _, image in video.frames([1, 23, 24, 44])] == [1, 23, 24, 44]
    assert np.diff(video.own_times_ns()).min() > 10**7


def test_a_truncated_avi_is_named(tmp_path):
    path = FORMATS["b.avi"](tmp_path / "cut.avi")
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(InputError, match=r"cut\.avi: .*truncated"):
        Video((path,)).frame(0)


@pytest.mark.parametrize("x264", ["bframes=0", "bframes=3"])
def test_counting_frames_does_not_read_the_whole_file(tmp_path, monkeypatch, x264):
    monkeypatch.delattr(video_index, "_demuxed")
    assert Video((encode(tmp_path / "a.mp4", x264),)).frame_count == COUNT


@pytest.mark.parametrize("options", [{}, {"movflags": "faststart"}])
def test_a_truncated_video_is_named(tmp_path, options):
    path = encode(tmp_path / "cut.mp4", **options)
    os.truncate(path, path.stat().st_size * 9 // 10)
    with pytest.raises(InputError, match=r"cut\.mp4: .*truncated"):
        Video((path,)).frame(0)


@pytest.mark.parametrize("name", ["a.mp4", "a.wmv"])
def test_a_playlist_named_as_a_video_is_not_followed(tmp_path, name):
    encode(tmp_path / "other.mp4")
    (tmp_path / name).write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(InputError, match="not a readable video"):
        Video((tmp_path / name,)).frame(0)


def test_an_odd_sized_picture_is_written_with_its_pixels_in_place(tmp_path):
    image = np.zeros((47, 63, 3), np.uint8)
    image[40:, 51:] = 255
    write_video(tmp_path / "a.mp4", [image] * 2, np.array([0, 10**8]))
    written = Video((tmp_path / "a.mp4",)).frame(1)
    assert written.shape == (48, 64, 3)
    assert np.array_equal(written[:47, :63] > 127, image > 127)


def test_filler_is_flat_and_dark_or_plain_scenes_are_not():
    rng = np.random.default_rng(0)
    assert is_filler(np.full((60, 80), 100, np.uint8))
    assert is_filler(np.uint8(128 + (rng.random((60, 80)) < 0.1)))
    assert not is_filler(np.uint8(rng.integers(0, 5, (60, 80))))
    assert not is_filler(np.uint8(np.tile(np.linspace(198, 204, 80), (60, 1))))
    assert not is_filler(cv2.circle(np.zeros((60, 80), np.uint8), (9, 9), 0, 30))


UNDER_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
import gazerange
for errors in (each.errors for each in gazerange.check(sys.argv[1]).recordings.values()): print(*errors)
print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1024)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="memory is capped in Linux's way")
def test_limits_are_refused_under_a_memory_cap(original, tmp_path):
    columns, length, line, resolution, size = (writable_copy(original, tmp_path / name) for name in "abcde")
    (columns / "gaze.csv").write_text("a," * 100_000 + "\n")
    with (length / "gaze.csv").open("a") as file:
        file.write("1728646105870000123,1,1,1,\n")
    with (line / "gaze.csv").open("a") as file:
        file.write("1" * 60_000_000)
    with av.open(str(resolution / "scene.mp4"), "w") as container:
        stream = container.add_stream("libx264", width=8192, height=16)
        container.mux([*stream.encode(av.VideoFrame(8192, 16, "yuv420p")), *stream.encode()])
    os.truncate(size / "gaze.csv", 3 * 10**9)  # sparse
    result = subprocess.run(
        [sys.executable, "-c", UNDER_CAP, tmp_path], capture_output=True, text=True, timeout=60
    )
    *errors, peak_mb = result.stdout.splitlines() or [result.stderr]
    limits = ["limit is 2,000", "limit is 12", "limit of 50,000,000", "limit is 4096", "limit is 2 GB"]
    assert [limit in error for limit, error in zip(limits, errors, strict=True)] == [True] * 5, errors
    assert int(peak_mb) < 500
