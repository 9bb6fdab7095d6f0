"""`gazerange analyse`."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

from gazerange.analysis.earlier import check_folder
from gazerange.analysis.results import FOLDER_NAME, Analysis
from gazerange.arguments import as_list
from gazerange.errors import InputError, extra_needed, suggestion
from gazerange.progress import Progress, silent
from gazerange.runner import Runner
from gazerange.runs.label_sets import refuse_mixed_labels
from gazerange.runs.run import Run
from gazerange.summaries.settings import LabelColumn

RunName = str | Path | Run


def analyse(
    runs: RunName | Sequence[RunName],
    out: str | Path | None = None,
    *,
    labels: LabelColumn = "final",
    full: bool = False,
    progress: Progress = silent,
    runner: Runner | None = None,
) -> Analysis:
    """Write the paper's analyses as tables in `out`, by default the first run's analysis folder.

    `full` adds the MLP, the other window lengths, five repeats, the ablations and the cross-task tests.
    """
    opened = open_runs(runs, labels)

    from gazerange.analysis.stages import run_stages

    folder = Path(out).resolve() if out else opened[0].folder / FOLDER_NAME
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)  # refused now, and not after minutes of work
    return run_stages(opened, folder, labels, full, progress, runner or Runner())


def open_runs(runs: RunName | Sequence[RunName], labels: str) -> list[Run]:
    """The quick checks, which the command makes before it starts a flow."""
    if missing := [name for name in ("shap", "statsmodels", "xgboost") if not find_spec(name)]:
        raise InputError(f"analyse needs {', '.join(missing)}. {extra_needed('analysis')}")
    if labels not in get_args(LabelColumn):
        raise InputError(f"no labels '{labels}'. {suggestion(labels, get_args(LabelColumn))}")
    opened = [Run.open(run) for run in as_list(runs)]
    if not opened:
        raise InputError("analyse needs at least one run.")
    refuse_mixed_labels(opened)
    return list({run.folder: run for run in opened}.values())
