"""What the commands that serve a page have in common."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

import typer

from gazerange.progress import Progress
from gazerange_flows.terminal import progress_bar, stderr

PortOption = Annotated[
    int | None, typer.Option(min=0, max=65535, metavar="N", help="The port. Default: a free one.")
]
NoBrowserFlag = Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")]


@contextmanager
def page_output(as_json: bool) -> Iterator[tuple[Progress, Callable[[str], None]]]:
    """A progress bar for the start-up, and the call that ends it and prints the page's address."""
    with ExitStack() as start_up:

        def announce(url: str) -> None:
            start_up.close()
            typer.echo(json.dumps({"url": url}) if as_json else url)
            stderr.print("Open this address in a browser. Work is saved as you go; Ctrl-C stops the server.")

        yield start_up.enter_context(progress_bar()), announce
