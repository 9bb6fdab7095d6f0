"""Connecting to a Dask cluster, or starting one of local processes."""

import asyncio
import logging
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import dask
from dask.system import CPU_COUNT
from distributed import Client, Nanny, Scheduler, SpecCluster
from prefect_dask.client import PrefectDaskClient

from gazerange.errors import InputError
from gazerange_flows.server import LOOPBACK
from gazerange_flows.signals import ctrl_c_postponed

log = logging.getLogger("gazerange.cluster")

CONNECT_S = 5
STOP_S = 0.5
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


@contextmanager
def existing_cluster(address: str, *, shared_server: bool) -> Iterator[Client]:
    _silence_dask()
    try:
        client = PrefectDaskClient(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"--cluster {address}: no Dask scheduler answers there. The address looks like tcp://HOST:8786."
        ) from None
    with client:
        if not client.nthreads():
            log.info("Waiting for a worker to join %s", address)
            client.wait_for_workers(1)
        elsewhere = set(client.run(socket.gethostname).values()) - {socket.gethostname()}
        if elsewhere and not shared_server:
            raise InputError(
                f"--cluster {address}: workers on {min(elsewhere)} cannot reach this machine's private "
                "Prefect server. Name one that every host can reach with --prefect-api."
            )
        yield client


@contextmanager
def local_cluster(workers: int) -> Iterator[Client]:
    """Everything listens on loopback. Workers end with this process, even if it is killed."""
    _silence_dask()
    # Without `dashboard_address`, Dask serves its status pages on every interface.
    loopback = {"host": LOOPBACK, "dashboard_address": f"{LOOPBACK}:0", "dashboard": False}
    # Dask's share of the memory would kill a worker that the machine has room for.
    worker = {**loopback, "nthreads": 1, "memory_limit": 0, "silence_logs": logging.CRITICAL}
    # Replaces Dask's own variables, which allow one thread and make large allocations slow.
    threads = dict.fromkeys(THREAD_VARIABLES, max(1, CPU_COUNT // workers))
    config = {
        "distributed.nanny.pre-spawn-environ": threads,
        "distributed.worker.profile.enabled": False,
        "distributed.worker.preload": ["import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"],
    }
    nannies = {
        number: {"cls": Nanny, "options": {**worker, "env": environment}}
        for number, environment in enumerate(gpu_environments(workers, visible_gpus()))
    }
    scheduler = {"cls": Scheduler, "options": {**loopback, "port": 0}}
    with ExitStack() as stack:
        scratch = tempfile.TemporaryDirectory(prefix="gazerange-dask-", ignore_cleanup_errors=True)
        stack.enter_context(dask.config.set(config, temporary_directory=stack.enter_context(scratch)))
        with ctrl_c_postponed():
            cluster = stack.enter_context(SpecCluster(scheduler=scheduler, workers=nannies))
        try:
            with PrefectDaskClient(cluster, set_as_default=False) as client:
                yield client
        except BaseException:
            cluster.sync(_stop_at_once, cluster)
            raise


def _silence_dask() -> None:
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


async def _stop_at_once(cluster: SpecCluster) -> None:
    """An orderly close would wait for the chunks in hand."""
    closing = [nanny.close(timeout=STOP_S) for nanny in cluster.workers.values()]
    # On a busy computer a killed worker is slow to go, and that timeout must not hide why we are stopping.
    await asyncio.gather(*closing, return_exceptions=True)


def gpu_environments(workers: int, gpus: list[str]) -> list[dict[str, str]]:
    """Each worker sees one GPU, dealt out in turn."""
    return [{"CUDA_VISIBLE_DEVICES": gpus[number % len(gpus)]} if gpus else {} for number in range(workers)]


def visible_gpus() -> list[str]:
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in chosen.split(",") if gpu]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True)
    return listing.stdout.split() if listing.returncode == 0 else []
