"""The real command with real DETR, stopped and spread in every way that it should survive."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from distributed import Client

from gazerange.synthetic.generator import generate_recording
from support import COMMAND, gazerange_command

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

PATIENCE_S = 240
MIN_RESULT_BYTES = 300  # smaller files in the cache are hashes, marks and the filler survey


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for seed in (1, 2):
        made = generate_recording(folder / f"P{seed}", "objects", seconds=1, seed=seed, size_px=(480, 360))
    return ["label", folder, "--scene", made.words]


@pytest.fixture(scope="module")
def expected(study, tmp_path_factory):
    run = tmp_path_factory.mktemp("plain") / "run"
    done = gazerange_command(*study, "--out", run)
    assert done.returncode == 0, done.stderr
    assert "prefect" not in (done.stdout + done.stderr).lower()
    assert len(tables(run)) == 4
    assert len(stored(run)) > 4
    assert any(b",middle," in table or b",near," in table for table in tables(run).values())
    return tables(run)


def tables(run):
    return {path.relative_to(run): path.read_bytes() for path in run.glob("*/*_labels.csv")}


def stored(run):
    """The models' results."""
    files = {path: path.stat() for path in run.glob("store/*/[!.]*.msgpack")}
    return {path: file.st_mtime_ns for path, file in files.items() if file.st_size >= MIN_RESULT_BYTES}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def running(*command, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen(list(map(str, command)), start_new_session=True, **pipes | options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def mid_run(study, run, *options, results):
    """The command, once its store holds so many results."""
    with running(
        COMMAND, *study, "--out", run, *options, env=os.environ | {"TMPDIR": str(run.parent)}
    ) as process:
        wait_until(lambda: len(stored(run)) >= results or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        yield process


def test_kill_9_leaves_no_process_and_the_run_resumes(study, expected, tmp_path):
    run = tmp_path / "run"
    with mid_run(study, run, "--workers", 2, results=1) as process:
        children = process.children(recursive=True)
        process.kill()
        wait_until(lambda: all(map(is_gone, children)))
    kept = stored(run)
    assert len(children) >= 2
    assert tables(run) != expected
    assert gazerange_command(*study, "--out", run).returncode == 0
    assert tables(run) == expected
    assert kept.items() < stored(run).items()


@pytest.mark.parametrize(
    ("number", "workers", "status"),
    [(signal.SIGINT, 1, 130), (signal.SIGINT, 2, 130), (signal.SIGTERM, 1, -signal.SIGTERM)],
    ids=["ctrl-c", "ctrl-c with workers", "sigterm"],
)
def test_a_signal_stops_it_quietly(study, tmp_path, number, workers, status):
    with mid_run(study, tmp_path / "run", "--workers", workers, results=1) as process:
        children = process.children(recursive=True)
        os.killpg(process.pid, number)  # as a terminal does
        output, errors = process.communicate(timeout=PATIENCE_S)
    assert (process.returncode, output) == (status, "")
    assert "Traceback" not in errors
    assert "prefect" not in errors.lower()
    assert not tables(tmp_path / "run")
    wait_until(lambda: all(map(is_gone, children)))


def test_a_cluster_gives_the_same_tables_even_if_a_worker_is_killed(study, expected, tmp_path):
    dask, contact = Path(sys.executable).with_name("dask"), tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    local += ["--scheduler-file", contact]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    worker = [dask, "worker", *local, "--nthreads", 1, "--memory-limit", 0, "--no-nanny"]
    worker += ["--local-directory", tmp_path]
    with (
        running(dask, "scheduler", *local, "--port", 0, **quiet),
        running(*worker, **quiet, env=os.environ | {"OMP_NUM_THREADS": "1"}),
        running(*worker, **quiet, env=os.environ | {"OMP_NUM_THREADS": "1"}),
        Client(scheduler_file=contact, timeout=PATIENCE_S, set_as_default=False) as client,
    ):
        client.wait_for_workers(2, timeout=PATIENCE_S)
        on_cluster, pids = ("--cluster", client.scheduler.address), client.run(os.getpid)
        done = gazerange_command(*study, "--out", tmp_path / "whole", *on_cluster)
        assert done.returncode == 0, done.stderr
        assert tables(tmp_path / "whole") == expected

        with mid_run(study, tmp_path / "killed", *on_cluster, results=1) as process:
            busy = next(address for address, chunks in client.processing().items() if chunks)
            os.kill(pids[busy], signal.SIGKILL)
            _, errors = process.communicate(timeout=PATIENCE_S)
        assert process.returncode == 0, errors
        assert "Traceback" not in errors
        assert tables(tmp_path / "killed") == expected
        assert len(client.nthreads()) == 1


@pytest.mark.parametrize(("option", "form"), [("--cluster", "tcp://{}"), ("--prefect-api", "http://{}/api")])
def test_a_server_that_is_not_there_is_named(study, tmp_path, option, form):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = form.format(f"127.0.0.1:{closed.getsockname()[1]}")
        environment = os.environ | {"PREFECT_HOME": str(tmp_path)}
        done = gazerange_command(*study, "--out", tmp_path / "run", option, address, env=environment)
    assert done.returncode == 2
    [message] = done.stderr.strip().splitlines()
    assert message.startswith(f"Error: {option} {address}: no ")
