import subprocess
import sys

from gazerange.runs.run import Run
from support import make_recording

# The private server stands in for a lab's own.
SCRIPT = """
from gazerange_flows.server import prefect_session

with prefect_session(None):
    from gazerange_flows import deployments

    run = deployments.label(["study"], "scene.toml", "run")
    deployments.validate(run, ["truth.csv"])
    deployments.analyse([run])
    print(deployments.label(["study", "broken"], "scene.toml", "other", return_state=True).message)
"""


def test_a_labs_flows_do_the_commands_work_and_fail_with_a_recording(tmp_path):
    make_recording(tmp_path / "study" / "walk", [(10, 10)] * 6, fixations=[(0, 5)])
    (make_recording(tmp_path / "broken", [(10, 10)] * 6) / "scene.mp4").write_text("not a video")
    (tmp_path / "scene.toml").write_text('rule = "fixed"\ndistance = "far"\n')
    (tmp_path / "truth.csv").write_text("frame_index,label\n0,far\n1,near\n")
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert set(Run.open(tmp_path / "run").frame_labels("walk")["auto"]) == {"far"}
    assert (tmp_path / "run/validation/validation.json").exists()
    assert any((tmp_path / "run/analysis").iterdir())
    assert "broken: " in done.stdout
    assert list(Run.open(tmp_path / "other").recordings) == ["walk"]
