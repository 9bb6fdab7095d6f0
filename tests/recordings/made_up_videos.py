"""Small videos whose frames show their own numbers."""

from fractions import Fraction
from functools import partial

import av
import numpy as np

COUNT = 50
NOISE = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)


def picture(number):
    """Drifting noise, with its number in the brightness of the top rows."""
    image = np.roll(NOISE, number, axis=1)
    image[:32] = 5 * number
    return image


def number_on(image):
    return round(image[:24].mean() / 5)


def encode(path, x264="bframes=0", first=0, codec="libx264", options=None, **container_options):
    """With a keyframe every 12 frames. Frames before time 0 end up hidden by an edit list.

    The rate is uneven, except in AVI, which cannot store that.
    """
    is_avi = path.suffix == ".avi"
    times = np.arange(COUNT) if is_avi else np.cumsum(np.random.default_rng(0).integers(13, 50, COUNT))
    if codec == "libx264":
        options = {"x264-params": f"keyint=12:scenecut=0:b-adapt=0:{x264}"}
    with av.open(str(path), "w", options=container_options) as container:
        stream = container.add_stream(codec, rate=30, options=options, width=128, height=96)
        stream.codec_context.time_base = Fraction(1, 30 if is_avi else 1000)
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for number, time in enumerate(times - times[first]):
            frame = av.VideoFrame.from_ndarray(picture(number), format="rgb24")
            frame.pts = int(time)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


FINE = {"g": "12", "qmax": "2", "sc_threshold": "1000000000"}
FORMATS = {
    "plain.mp4": encode,
    "b.mp4": partial(encode, x264="bframes=3"),
    "open-gop.mp4": partial(encode, x264="bframes=3:open-gop=1"),
    "mjpeg.mp4": partial(encode, codec="mjpeg", options=FINE),
    "plain.avi": encode,
    "b.avi": partial(encode, x264="bframes=3:qp=5"),
    "open-gop.avi": partial(encode, x264="bframes=3:open-gop=1"),
    "mpeg4-b.avi": partial(encode, codec="mpeg4", options=FINE | {"bf": "2"}),
    "wmv2.wmv": partial(encode, codec="wmv2", options=FINE),
    "b.wmv": partial(encode, x264="bframes=3"),
}


def damage(path, packets, keep_bytes=0):
    """Overwrite the packets at these places in the file with zeros, but for their first bytes."""
    with av.open(str(path)) as container:
        contents = [bytes(packet) for packet in container.demux(video=0)]
    data, start = bytearray(path.read_bytes()), 0
    for position, content in enumerate(contents[: max(packets) + 1]):
        start = data.index(content, start) + len(content)
        if position in packets:
            data[start - len(content) + keep_bytes : start] = bytes(len(content) - keep_bytes)
    path.write_bytes(data)
    return path
