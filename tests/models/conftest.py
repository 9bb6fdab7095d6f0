import shutil

import pytest
import skimage.data

from gazerange.models.detectors import load_detector
from gazerange.models.lock import resolve


@pytest.fixture(autouse=True)
def own_lock(tmp_path, monkeypatch):
    """Keeps tests away from the lock file of whoever runs them."""
    monkeypatch.setenv("GAZERANGE_LOCK", str(tmp_path / "own.lock"))
    return tmp_path / "own.lock"


@pytest.fixture(scope="package")
def photograph():
    """A woman, at 4:3."""
    return skimage.data.astronaut()[:384]


@pytest.fixture(scope="package")
def random_folder(tmp_path_factory):
    from benchmarks.random_grounding_dino import save_random_grounding_dino

    folder = save_random_grounding_dino(tmp_path_factory.mktemp("models") / "random-grounding-dino")
    yield folder
    shutil.rmtree(folder)  # 690 MB


@pytest.fixture(scope="package")
def detectors(random_folder):
    """Loads each on first use: DETR with its real weights, Grounding DINO with random ones."""
    loaded = {}

    def get(architecture, tuned, precision="float32"):
        key = (architecture, tuned, precision)
        if key not in loaded:
            pin = resolve("detr-resnet-50" if architecture == "detr" else str(random_folder))
            loaded[key] = load_detector(pin, "cpu", tuned, precision)
        return loaded[key]

    return get
