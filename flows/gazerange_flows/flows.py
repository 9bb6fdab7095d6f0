"""Running a library job as one Prefect flow. Prefect is imported only once its settings are in place."""

from collections.abc import Callable
from typing import TypeVar

from gazerange.runner import Runner
from gazerange_flows.server import prefect_session

Result = TypeVar("Result")


def run_job(
    name: str,
    job: Callable[[Runner], Result],
    *,
    workers: int = 1,
    cluster: str | None = None,
    prefect_api: str | None = None,
) -> Result:
    """As `run_flow`, but without Prefect's seconds of start-up where there are no workers and no server."""
    if workers == 1 and cluster is None and prefect_api is None:
        return job(Runner())
    return run_flow(name, job, workers=workers, cluster=cluster, prefect_api=prefect_api)


def run_flow(
    name: str,
    job: Callable[[Runner], Result],
    *,
    workers: int = 1,
    cluster: str | None = None,
    prefect_api: str | None = None,
) -> Result:
    """Run `job` as a flow on a private server, or on the server at `prefect_api`.

    Its chunks run here, on `workers` local processes, or on the Dask scheduler at `cluster`.
    """
    with prefect_session(prefect_api):
        from gazerange_flows.tasks import as_flow, task_runner

        def work() -> Result:
            with task_runner(workers, cluster, shared_server=prefect_api is not None) as runner:
                return job(runner)

        return as_flow(name, work)
