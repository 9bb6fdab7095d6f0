"""A user's own cluster on loopback: real nannies, with the variables that Dask sets by default."""

import json
import os
import subprocess
import sys

import pytest
from distributed import Client, Nanny, Scheduler, SpecCluster

from gazerange_flows.clusters import THREAD_VARIABLES
from gazerange_flows.worker_cores import PublishCores, with_fair_cores

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
EIGHT_CORES = "import dask.system\ndask.system.CPU_COUNT = 8"
COMMAND = """
import json, os, sys
from gazerange_flows.flows import run_flow

def threads(_):
    import cv2, torch
    return os.environ["MKL_NUM_THREADS"], torch.get_num_threads(), cv2.getNumThreads()

print(json.dumps(run_flow("toy", lambda runner: list(runner.map(threads, [1, 2])), cluster=sys.argv[1])))
"""


@pytest.fixture
def client(monkeypatch):
    # A nanny writes its variables into this process's environment.
    for name in (*THREAD_VARIABLES, "MALLOC_TRIM_THRESHOLD_", "SLURM_JOB_ID", "SLURM_CPUS_ON_NODE"):
        monkeypatch.setenv(name, "")
        monkeypatch.delenv(name)
    scheduler = {"cls": Scheduler, "options": {**LOOPBACK, "port": 0}}
    with SpecCluster(scheduler=scheduler) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def add_worker(client, name, nthreads=1, **environment):
    options = {**LOOPBACK, "nthreads": nthreads, "memory_limit": 0, "preload": EIGHT_CORES}
    cluster = client.cluster
    cluster.worker_spec[name] = {"cls": Nanny, "options": {**options, "env": environment}}
    cluster.scale(len(cluster.worker_spec))
    client.wait_for_workers(len(cluster.worker_spec))


def threads_on(client, name):
    def threads():
        import torch

        return torch.get_num_threads()

    return client.submit(with_fair_cores, threads, workers=name, pure=False).result()


def test_a_commands_chunks_use_every_core_of_a_lone_worker(client):
    environment = os.environ.copy()
    add_worker(client, "lone", nthreads=8)
    command = [sys.executable, "-c", COMMAND, client.scheduler.address]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [["1", 8, 8]] * 2


def test_the_share_follows_workers_as_they_come_and_go(client):
    client.register_plugin(PublishCores())
    add_worker(client, "first")
    assert threads_on(client, "first") == 8

    add_worker(client, "other job", SLURM_JOB_ID="7", SLURM_CPUS_ON_NODE="6")
    assert (threads_on(client, "first"), threads_on(client, "other job")) == (8, 6)

    add_worker(client, "limited", OMP_NUM_THREADS="3")
    assert (threads_on(client, "first"), threads_on(client, "limited")) == (4, 3)

    client.cluster.sync(client.cluster.workers["limited"].close)
    assert threads_on(client, "first") == 8
