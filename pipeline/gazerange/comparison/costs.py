"""CPU, memory and latency. Each row is one candidate on one host: unlike machines are never averaged."""

from collections.abc import Iterable, Iterator

import pandas as pd

from gazerange.comparison.metrics import percentiles
from gazerange.comparison.results import Cost
from gazerange.runs.manifest import RecordingEntry
from gazerange.runs.run import Run


def table_costs(candidate: str, trials: pd.DataFrame) -> Iterator[Cost]:
    measured = trials.dropna(subset=["latency_ms", "cpu_percent", "memory_mb"], how="all")
    for host, rows in measured.groupby("host"):
        cpu, memory = rows["cpu_percent"].dropna(), rows["memory_mb"].dropna()
        yield Cost(
            candidate=candidate,
            host=str(host),
            trials=len(rows),
            latency_ms=percentiles(rows["latency_ms"].to_numpy()),
            cpu_percent=cpu.mean() if len(cpu) else None,
            peak_memory_mb=memory.max() if len(memory) else None,
        )


def run_costs(candidate: str, runs: Iterable[Run]) -> Iterator[Cost]:
    by_host: dict[str, list[RecordingEntry]] = {}
    for run in runs:
        for entry in run.recordings.values():
            if not is_relabel(run, entry):
                by_host.setdefault(_host(run), []).append(entry)
    for host, entries in by_host.items():
        frames, wall_s = sum(entry.frames for entry in entries), sum(entry.labelling_s for entry in entries)
        cpu_s = sum(entry.cpu_s for entry in entries)
        yield Cost(
            candidate=candidate,
            host=host,
            trials=frames,
            ms_per_frame=1000 * wall_s / frames if wall_s and frames else None,
            cpu_percent=100 * cpu_s / wall_s if wall_s and cpu_s else None,
            peak_memory_mb=max((entry.peak_memory_mb for entry in entries), default=0) or None,
            model_calls=sum(sum(entry.model_calls.values()) for entry in entries),
        )


def is_relabel(run: Run, entry: RecordingEntry) -> bool:
    """Its timings then say what the cache saved, and not what the method costs."""
    return entry.relabelled or (bool(run.manifest.models) and not any(entry.model_calls.values()))


def _host(run: Run) -> str:
    if not (host := run.manifest.host):
        return f"not recorded (run of {run.manifest.created})"
    parts = [host.system, host.machine, host.processor, f"{host.cores} cores", f"{host.memory_gb} GB"]
    accelerator = run.manifest.device if run.manifest.device != "cpu" else None
    return ", ".join(filter(None, [*parts, accelerator]))
