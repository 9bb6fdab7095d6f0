"""Flows for a lab's own Prefect server. Importing this changes none of Prefect's settings.

Parameters and results are plain values, so that they can be typed into Prefect's forms.
"""

from prefect import flow

import gazerange
from gazerange.errors import GazerangeError
from gazerange.labels import Method
from gazerange_flows.tasks import PrefectRunner, task_runner


@flow(name="gazerange-label")
def label(
    paths: list[str],
    scene: str,
    out: str,
    method: Method = "fast",
    detections: str | None = None,
    workers: int = 1,
    cluster: str | None = None,
    depth: str | None = None,
) -> str:
    """Returns the run's folder. The flow fails if any recording did, once the others are done."""
    with task_runner(workers, cluster, shared_server=True) as runner:
        run = gazerange.label(
            paths, scene, out, method=method, detections=detections, depth=depth, runner=runner
        )
    if errors := [f"{name}: {entry.error}" for name, entry in run.manifest.recordings.items() if entry.error]:
        raise GazerangeError("\n".join(errors))
    return str(run.folder)


@flow(name="gazerange-validate")
def validate(run: str, reference: list[str] | None = None) -> None:
    """The result is saved in the run."""
    gazerange.validate(run, reference or (), runner=PrefectRunner())


@flow(name="gazerange-analyse")
def analyse(runs: list[str]) -> None:
    """The result is saved in the first run."""
    gazerange.analyse(runs, runner=PrefectRunner())
