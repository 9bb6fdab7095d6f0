"""The library's steps as Prefect tasks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from gazerange.errors import InputError, extra_needed
from gazerange.runner import Piece, Result, Runner
from gazerange_flows.signals import setting_on_signal


class LocalWork:
    """Work that stays in this process, with its result.

    Prefect sends a task's parents and their arguments along to a worker, and walks through what they
    return. Neither suits a job that holds a progress bar and returns large tables.
    """

    def __init__(self, work: Callable[[], Any] = lambda: None) -> None:
        self.work = work
        self.result: Any = None

    def __call__(self) -> None:
        self.result = self.work()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return LocalWork, ()


# Resuming is the store's job: Prefect's cache knows a file by its name, not by its content.
@task(cache_policy=NO_CACHE, persist_result=False)
def step(work: Callable[[], Any]) -> Any:
    return work()


@flow(validate_parameters=False, persist_result=False)
def _job(work: LocalWork) -> None:
    work()


def as_flow(name: str, work: Callable[[], Result]) -> Result:
    local = LocalWork(work)
    _job.with_options(name=f"gazerange-{name}")(local)
    return local.result


def named_step(kind: str, name: str) -> Any:
    # Prefect would read braces in a name as a template.
    return step.with_options(name=kind, task_run_name=name.replace("{", "{{").replace("}", "}}"))


def chunk_step(number: int, count: int) -> Any:
    return named_step("chunk", f"chunk {number} of {count}")


class PrefectRunner(Runner):
    """Runs every piece as a task in this process, so that Ctrl-C stops it at once."""

    def call(self, name: str, work: Callable[[], Result]) -> Result:
        local = LocalWork(work)
        named_step("step", name)(local)
        return local.result

    def map(self, work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> Iterator[Result]:
        for number, piece in enumerate(pieces, 1):
            yield chunk_step(number, len(pieces))(partial(work, piece))


@contextmanager
def task_runner(workers: int, cluster: str | None, *, shared_server: bool) -> Iterator[Runner]:
    """`shared_server` says that other hosts can reach the Prefect server."""
    if workers < 1:
        raise InputError(f"--workers must be at least 1, not {workers}")
    if cluster and workers > 1:
        raise InputError("give either --workers or --cluster, not both")
    if workers == 1 and not cluster:
        yield PrefectRunner()
        return
    if not find_spec("prefect_dask"):
        raise InputError(f"--workers and --cluster need Dask. {extra_needed('cluster')}")

    from gazerange_flows.clusters import existing_cluster, local_cluster
    from gazerange_flows.dask_runner import DaskRunner

    opened = existing_cluster(cluster, shared_server=shared_server) if cluster else local_cluster(workers)
    with opened as client:
        runner = DaskRunner(client)
        try:
            with setting_on_signal(runner.interrupted):
                yield runner
        finally:
            runner.interrupted.set()
