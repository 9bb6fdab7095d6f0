"""What every command prints alike: results on stdout; progress, notices and errors on stderr."""

import io
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.box import SIMPLE_HEAD
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as ProgressBar
from rich.table import Table

from gazerange.display import TextTable
from gazerange.progress import Progress

if TYPE_CHECKING:
    from pydantic import BaseModel

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of the summary.")]
PathsArgument = Annotated[
    list[Path], typer.Argument(metavar="PATH", help="A recording, or any folder above recordings.")
]
RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A folder written by `gazerange label`.")]
RecordingsOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="A table of each recording's participant, session, task and gaze offset."
    ),
]
WorkersOption = Annotated[int, typer.Option(metavar="N", help="Run on this many local processes.")]
ClusterOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
PrefectApiOption = Annotated[
    str | None, typer.Option(metavar="URL", help="Record the flow on this Prefect server.")
]

# Markup and emoji codes are off so that users' names and paths are printed as they are.
stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def escape_unencodable_output() -> None:
    """Windows writes redirected output in a code page, which lacks most of the world's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


class MessageHandler(logging.Handler):
    """Shows the library's notices, such as a download, above any progress bar, each once."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        if (message := prefix + self.format(record)) not in self.shown:
            self.shown.add(message)
            stderr.print(message)


def fail(message: str) -> None:
    stderr.print(f"Error: {message}", style="red")


def exit_on(errors: Sequence[str]) -> None:
    """Once the results are printed: say what failed, if anything, and end with status 1."""
    for error in errors:
        fail(error)
    if errors:
        raise typer.Exit(1)


def print_json(result: "BaseModel") -> None:
    """In ASCII, so that every name survives whatever encodings lie between here and the reader."""
    typer.echo(result.model_dump_json(indent=2, ensure_ascii=True))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In a narrow terminal, cells wrap at their spaces. Only a name, in the first column, is ever split."""
    cells = [[str(cell) for cell in row] for row in rows]
    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    table.add_column(headers[0], overflow="fold")
    for header, *figures in list(zip_longest(headers, *cells, fillvalue=""))[1:]:
        words = " ".join([header, *figures]).split()
        table.add_column(header, justify="right", min_width=max(map(cell_len, words), default=0))
    for row in cells:
        table.add_row(*row)
    stdout.print(table, soft_wrap=False, crop=False)


def print_titled(tables: Iterable[TextTable]) -> None:
    for table in tables:
        stdout.print(f"\n{table.title}", style="bold")
        print_table(table.headers, table.rows)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    with ProgressBar(*columns, console=stderr, speed_estimate_period=600, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None, visible=False)
        yield lambda activity, done, total: bar.update(
            task, description=activity, completed=done, total=total, visible=True
        )
