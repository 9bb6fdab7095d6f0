"""The computer that a run is made on, and what the run costs it."""

import os
import platform
import sys

import psutil
from pydantic import BaseModel


class Host(BaseModel):
    """Enough to tell unlike machines apart, and nothing that names one."""

    system: str
    machine: str
    processor: str
    cores: int
    memory_gb: int


def this_host() -> Host:
    return Host(
        system=platform.system(),
        machine=platform.machine(),
        processor=platform.processor(),
        cores=os.cpu_count() or 1,
        memory_gb=round(psutil.virtual_memory().total / 2**30),
    )


def peak_memory_mb() -> float:
    """The most that this process has held so far."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 2**20
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
