import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from gazerange_flows.clusters import gpu_environments, visible_gpus

TOY_JOB = Path(__file__).with_name("toy_job.py")


def start(workers, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, TOY_JOB, str(workers)], **pipes, **options)


def finish(process):
    """What the toy job saw, once it is known to have run silently and in order."""
    output, errors = process.communicate(timeout=120)
    assert (process.returncode, errors) == (0, "")
    seen = json.loads(output)
    failed, chunks = seen["results"]
    assert failed == "-1 is negative"
    assert [chunk["square"] for chunk in chunks] == [9, 1, 4]
    assert [chunk["task"] for chunk in chunks] == [f"chunk {number} of 3" for number in (1, 2, 3)]
    assert (seen["flow"], seen["listening"]) == ("gazerange-toy", ["127.0.0.1"])
    return seen


def test_two_at_once_stay_private_whatever_the_user_has_set(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        url = f"http://127.0.0.1:{elsewhere.getsockname()[1]}"
        (tmp_path / "prefect.toml").write_text(f'api.url = "{url}/api"\nserver.api.base_path = "/other"\n')
        (tmp_path / ".env").write_text(f"PREFECT_API_URL={url}/api\n")
        inherited = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        inherited |= {"HTTP_PROXY": url, "HTTPS_PROXY": url, "ALL_PROXY": url.replace("http", "socks")}
        inherited |= {"PREFECT_API_URL": f"{url}/api", "PREFECT_LOGGING_LEVEL": "DEBUG"}
        inherited |= dict.fromkeys(["HOME", "TMPDIR", "PREFECT_HOME"], str(tmp_path))
        here, on_workers = map(finish, [start(workers, env=inherited, cwd=tmp_path) for workers in (1, 2)])
        elsewhere.setblocking(False)
        with pytest.raises(BlockingIOError):
            elsewhere.accept()
    assert {chunk["pid"] for chunk in here["results"][1]} == {here["pid"]}
    assert on_workers["pid"] not in {chunk["pid"] for chunk in on_workers["results"][1]}
    assert sorted(path.name for path in tmp_path.iterdir()) == [".env", "prefect.toml"]


def test_workers_take_the_visible_gpus_in_turn(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    assert [seen["CUDA_VISIBLE_DEVICES"] for seen in gpu_environments(3, visible_gpus())] == ["2", "5", "2"]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert gpu_environments(2, visible_gpus()) == [{}, {}]
