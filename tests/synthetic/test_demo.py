import re
import subprocess
import sys
from pathlib import Path

import pytest

import gazerange

SHORTENED_DEMO = """
from gazerange.synthetic import demo_study
from gazerange_flows.cli import main

demo_study.SECONDS, demo_study.SIZE_PX = 1.2, (640, 480)
main()
"""


def test_the_demo_runs_from_end_to_end_with_real_models(tmp_path):
    command = [sys.executable, "-c", SHORTENED_DEMO, "demo"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for word in ("are generated", "detr-resnet-50", "sam2.1-hiera-tiny", "dinov2-small"):
        assert word in done.stdout
    scores = re.findall(r"(\w+): (\d+) of (\d+) frames right", done.stdout)
    assert [name for name, *_ in scores] == ["indoor", "outdoor"]
    assert all(int(correct) > 0.7 * int(frames) > 10 for _, correct, frames in scores)
    paths = list(map(Path, re.findall(r"^  (?:Scene|Tables|Report|Clip) +(.+)$", done.stdout, re.MULTILINE)))
    assert len(paths) == 8
    assert all(path.exists() and path.is_relative_to(tmp_path / "gazerange-demo") for path in paths)


def test_it_leaves_a_folder_of_other_files_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(gazerange.InputError, match="already holds other files"):
        gazerange.demo(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_users_file_is_not_taken_for_the_demos_note(tmp_path):
    (tmp_path / "generated.txt").write_text("mine")
    with pytest.raises(gazerange.InputError, match="not replaced"):
        gazerange.demo(tmp_path)
