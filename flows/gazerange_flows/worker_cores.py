"""Giving each Dask worker's torch and OpenCV its share of the cores.

Dask's nanny allows its worker's libraries one thread, which suits Dask's usual work and not a model.
"""

import os
import socket
import threading
from collections.abc import Callable

import cv2
import psutil
from dask.system import CPU_COUNT
from distributed import Worker, WorkerPlugin, get_client, get_worker

from gazerange.runner import Result

METADATA_KEY = "gazerange-cores"

# A chunk uses all of its worker's cores, so a worker with several threads runs one at a time.
_one_chunk = threading.Lock()


class PublishCores(WorkerPlugin):
    """Each worker, whenever it joins, tells the scheduler which cores it may run on."""

    name = METADATA_KEY
    idempotent = True

    async def setup(self, worker: Worker) -> None:
        await worker.scheduler.set_metadata(keys=[METADATA_KEY, worker.address], value=_cores_id())


def with_fair_cores(work: Callable[[], Result]) -> Result:
    """Call `work` on a worker. The share is found each time, because workers come and go."""
    import torch

    with _one_chunk:
        threads = _fair_share()
        # torch keeps a count for each calling thread, and setting it empties oneDNN's caches.
        if torch.get_num_threads() != threads:
            torch.set_num_threads(threads)
        cv2.setNumThreads(threads)
        return work()


def _cores_id() -> str:
    """The same for workers that compete for cores. A host's SLURM jobs each have their own."""
    process = psutil.Process()
    affinity = process.cpu_affinity() if hasattr(process, "cpu_affinity") else "all"  # macOS has none
    return f"{socket.gethostname()} {os.environ.get('SLURM_JOB_ID')} {affinity}"


def _fair_share() -> int:
    client, own_id = get_client(), _cores_id()
    published = client.get_metadata([METADATA_KEY], {})
    sharing = sum(published.get(address) == own_id for address in client.nthreads())
    cores = min(CPU_COUNT, _count_in("SLURM_CPUS_ON_NODE"))
    share = max(1, cores // max(1, sharing))
    limit = _count_in("OMP_NUM_THREADS")
    set_by_nanny = limit == 1 and get_worker().nanny
    return share if set_by_nanny else min(share, limit)


def _count_in(variable: str) -> int:
    """The number of cores in an environment variable, or else all of them."""
    text = os.environ.get(variable, "")
    return int(text) if text.isdecimal() and int(text) > 0 else CPU_COUNT
