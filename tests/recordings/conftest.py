import pytest

from support import make_recording, writable_copy


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    points = [(100 + i, 50 + 2 * i) for i in range(40)]
    return make_recording(
        tmp_path_factory.mktemp("cloud"), points, fixations=[(0, 9), (12, 39)], not_worn=[3]
    )


@pytest.fixture
def cloud(original, tmp_path):
    """A Cloud export of 40 frames, to be spoilt."""
    return writable_copy(original, tmp_path / "study" / "walk")
