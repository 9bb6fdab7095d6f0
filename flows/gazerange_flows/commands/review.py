from gazerange_flows.commands.learn import SceneOption
from gazerange_flows.pages import NoBrowserFlag, PortOption, page_output
from gazerange_flows.terminal import JsonFlag, RunArgument, stdout


def command(
    run: RunArgument,
    scene: SceneOption = None,
    port: PortOption = None,
    no_browser: NoBrowserFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Correct automatic labels in the browser, the most doubtful first."""
    from gazerange_annotate.sessions import review

    with page_output(as_json) as (progress, announce):
        counts = review(
            run, scene=scene, port=port, browser=not no_browser, announce=announce, progress=progress
        )
    if not as_json:
        stdout.print(counts.summary("reviewed"))
