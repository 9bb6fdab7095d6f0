"""`gazerange locate`."""

import gazerange
from gazerange_flows.terminal import JsonFlag, PathsArgument, RunArgument, exit_on, print_json, stdout


def command(run: RunArgument, paths: PathsArgument, as_json: JsonFlag = False) -> None:
    """Point a run at recordings that have moved, checking them by hash."""
    located = gazerange.locate(run, paths)
    if as_json:
        print_json(located)
    else:
        for name, path in located.found.items():
            stdout.print(f"{name}: {path}")
    exit_on([f"{name} is still missing." for name in located.missing])
