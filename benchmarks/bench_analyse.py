"""Default `analyse` on a generated study the size of GazeDepth's: time, memory and planted values."""

import json
import subprocess
import time
from pathlib import Path

import psutil

import gazerange
from benchmarks.measure import COMMAND, print_table
from gazerange.synthetic.eye_study import VERGENCE_DEG, planted_wearers, write_task


def main(work: Path, quick: bool) -> None:
    wearers, minutes = planted_wearers(4 if quick else 19), 1 if quick else 15
    folder = work / "eye-study"
    run, finished = folder / "run", folder / "finished"
    if not finished.exists():
        task = write_task(folder, "varied", wearers, minutes * 60)
        gazerange.label(task.recordings, task.scene, run)
        finished.touch()

    rows = []
    for command in ("analyse", "report"):
        wall_s, peak_bytes = _measured([COMMAND, command, str(run)])
        rows.append(
            [command, f"{len(wearers)} x {minutes} min", f"{wall_s:.0f} s", f"{peak_bytes / 1e9:.2f} GB"]
        )
    print_table(["Command", "Study, at 200 Hz", "Time", "Peak memory"], rows)

    summary = json.loads((run / "analysis" / "analysis.json").read_text())["summary"]
    found = {
        (row["distances"], row["measure"]): row["mean"]
        for row in summary
        if row["feature"].startswith("signed")
    }
    bias_deg = sum(wearer.bias_deg for wearer in wearers) / len(wearers)
    latency_ms = 1000 * sum(wearer.latency_s for wearer in wearers) / len(wearers)
    print_table(
        ["Mean across participants", "Planted", "Found"],
        [
            *(
                [
                    f"Signed vergence, {distance} (deg)",
                    f"{angle + bias_deg:.2f}",
                    f"{found[distance, 'mean']:.2f}",
                ]
                for distance, angle in zip(("near", "middle", "far"), VERGENCE_DEG, strict=True)
            ),
            ["Latency (ms)", f"{latency_ms:.0f}", f"{found['any change', 'from_saccade_start_ms']:.0f}"],
        ],
    )


def _measured(command: list[str]) -> tuple[float, int]:
    """Wall seconds, and the most memory seen in use."""
    start, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak_bytes
