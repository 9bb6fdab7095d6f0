from pathlib import Path
from typing import Annotated

import typer

import gazerange
from gazerange_flows.terminal import JsonFlag, RunArgument, exit_on, print_json, progress_bar, stdout

SceneOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The scene file that takes the codes, if it was moved or edited."),
]


def command(run: RunArgument, scene: SceneOption = None, as_json: JsonFlag = False) -> None:
    """Turn a review's decisions into codes, and relabel the run with them."""
    with progress_bar() as progress:
        learnt = gazerange.learn(run, scene, progress=progress)
    if as_json:
        print_json(learnt)
    else:
        stdout.print("\n".join(learnt.lines()))
    exit_on(learnt.errors)
