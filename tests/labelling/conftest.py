import json

import pytest


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def detections_file(write):
    """From a list of detections for each frame."""

    def detections_file(frames):
        lines = (json.dumps({"frame_index": i, "detections": found}) for i, found in enumerate(frames))
        return write("detections.jsonl", "\n".join(lines))

    return detections_file
