"""The objects page on a picture of coloured blocks, with stand-in models that know where they are."""

import socket
import threading
from contextlib import contextmanager

import numpy as np
import uvicorn
from playwright.sync_api import expect

from gazerange.detections import Detection
from gazerange.labelling.preview import Previewer
from gazerange.recordings.discovery import find_recordings, open_recording
from gazerange.scenes.editing import SceneFile
from gazerange_annotate.footage import Footage
from gazerange_annotate.guard import LOOPBACK, Guard
from gazerange_annotate.teach_app import teach_app
from gazerange_annotate.teach_views import Offer
from support import make_recording

SIZE_PX = (320, 240)
# The bowl lies in front of the table.
BLOCKS = {"bowl": (140, 160, 180, 200), "dining table": (40, 140, 280, 220), "person": (120, 60, 200, 130)}
GAZE_PX = {"near": (160, 210), "middle": (160, 100), "far": (160, 20), "": (30, 100)}


class StandInModels:
    """The detector waits while `may_detect` is clear."""

    def __init__(self):
        self.may_detect, self.is_detecting, self.detected = threading.Event(), threading.Event(), 0
        self.may_detect.set()

    def detect(self, images, phrases, **_):
        self.is_detecting.set()
        assert self.may_detect.wait(60)
        self.detected += len(images)
        return [[Detection(phrase, 0.9, BLOCKS[phrase]) for phrase in phrases]] * len(images)

    def encode(self, images):
        return list(images)

    def outline(self, frame, prompt):
        x, y = np.reshape(prompt, (-1, 2)).mean(axis=0)
        under = [box for box in BLOCKS.values() if box[0] <= x <= box[2] and box[1] <= y <= box[3]]
        box = prompt if len(prompt) == 4 else next(iter(under), (x - 5, y - 5, x + 5, y + 5))
        return Detection.from_outline("", 1.0, Detection("", 1.0, box).polygons)


def make_study(folder):
    """Recordings with one fixation in every zone and one in none. The view of p3 keeps changing."""
    image = np.random.default_rng(0).integers(60, 120, (30, 40, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    for shade, (left, top, right, bottom) in enumerate(reversed(BLOCKS.values())):
        image[top:bottom, left:right] = np.roll((230, 170, 40), shade)
    gaze = [point for point in GAZE_PX.values() for _ in range(4)]
    spans = [(first, first + 2) for first in range(0, 16, 4)]
    for name in ("p1", "p2"):
        make_recording(folder / name, gaze, images=[image] * 16, fixations=spans)
    cuts = np.random.default_rng(1).integers(0, 256, (16, 30, 40, 3), np.uint8).repeat(8, 1).repeat(8, 2)
    make_recording(folder / "p3", gaze, images=list(cuts), fixations=spans)
    return folder


@contextmanager
def objects_server(study, scene):
    """In this process, so that the stand-ins serve it. Gives the page's address."""
    recordings = {name: open_recording(path) for name, path in find_recordings(study).items()}
    counts = {name: len(one.frame_times_ns) for name, one in recordings.items()}
    offer = Offer(scene_file=scene, frame_counts=counts, detectors=["detr-resnet-50"], paths=[study])
    with Previewer() as previewer, socket.create_server((LOOPBACK, 0)) as listener:
        app = Guard(teach_app(offer, SceneFile(scene), Footage(recordings), previewer), "secret")
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{LOOPBACK}:{listener.getsockname()[1]}/secret/"
        finally:
            server.should_exit = True
            thread.join()


def screen_point(page, x_px, y_px, size_px=SIZE_PX):
    box = page.locator("#frame").bounding_box()
    scale = min(box["width"] / size_px[0], box["height"] / size_px[1])
    return (
        box["x"] + box["width"] / 2 + (x_px - size_px[0] / 2) * scale,
        box["y"] + box["height"] / 2 + (y_px - size_px[1] / 2) * scale,
    )


def mark(page, x_px, y_px):
    page.mouse.click(*screen_point(page, x_px, y_px))
    expect(page.locator("#note")).to_contain_text("Name it")


@contextmanager
def saving(page):
    """Waits for the change that the block makes, and for the page to show it."""
    with page.expect_response(lambda reply: "/scene" in reply.url and reply.request.method != "GET"):
        yield
    expect(page.locator("#status")).to_have_text("Saved")


def choose(page, answer):
    with saving(page):
        page.locator("#asking").get_by_role("button", name=answer).click()


def enter(field, text):
    field.fill(text)
    field.press("Enter")
