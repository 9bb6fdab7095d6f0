from pathlib import Path
from typing import Annotated

import typer

from gazerange_flows.pages import NoBrowserFlag, PortOption, page_output
from gazerange_flows.terminal import JsonFlag, RunArgument, print_json, stdout


def command(
    run: RunArgument,
    annotator: Annotated[str, typer.Option(metavar="NAME", help="Who is labelling.")],
    participants: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Sample N participants, for every annotator.")
    ] = None,
    fixations: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Sample N fixations of each recording, likewise.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The sample's seed.")] = 0,
    instructions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own text for the page, for every annotator.")
    ] = None,
    pack: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a folder that works with only a browser.")
    ] = None,
    import_file: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Take in the file sent back from a pack.")
    ] = None,
    port: PortOption = None,
    no_browser: NoBrowserFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Label fixations in the browser, blind, to validate a run."""
    from gazerange_annotate.sessions import annotate

    with page_output(as_json) as (progress, announce):
        counts = annotate(
            run,
            annotator,
            participants=participants,
            fixations=fixations,
            seed=seed,
            instructions=instructions,
            pack=pack,
            import_file=import_file,
            port=port,
            browser=not no_browser,
            announce=announce,
            progress=progress,
        )
    if as_json:
        if pack or import_file:  # a server's one JSON object is its address
            print_json(counts)
    elif pack:
        stdout.print(
            f"Packed {counts.fixations:,} fixations. The coder opens {counts.folder / 'index.html'}."
        )
        stdout.print("Take in the file that they send back with --import FILE.")
    elif import_file:
        stdout.print(
            f"Read {counts.labelled:,} labels ({counts.skipped:,} of them skips) into {counts.folder}, "
            f"changing {counts.replaced:,} earlier ones."
        )
        if counts.outdated:
            stdout.print(f"{counts.outdated:,} were left out, since the run has later decisions on them.")
        stdout.print("Next, `gazerange validate` scores the run against them.")
    else:
        stdout.print(counts.summary("labelled"))
