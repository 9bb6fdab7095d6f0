import pytest

import gazerange
from support import make_recording

FAR = 'rule = "fixed"\ndistance = "far"\n'


@pytest.fixture
def study(tmp_path):
    """Two recordings, a and b, of one wearer, in tmp_path/lab/study."""
    for name, frames in (("a", 4), ("b", 5)):
        make_recording(tmp_path / "lab" / "study" / name, [(50, 50)] * frames, fixations=[(0, 1), (2, 3)])
    return tmp_path / "lab" / "study"


@pytest.fixture
def label(tmp_path):
    """Into tmp_path/lab/run, unless told. `table` is the text of --recordings."""

    def label(paths, scene=FAR, table=None, out=tmp_path / "lab" / "run", **options):
        (tmp_path / "scene.toml").write_text(scene)
        if table:
            (tmp_path / "table.csv").write_text(table)
            options["recordings"] = tmp_path / "table.csv"
        return gazerange.label(paths, tmp_path / "scene.toml", out, **options)

    return label
