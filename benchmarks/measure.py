"""What the benchmarks share."""

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "data"
COMMAND = str(Path(sys.executable).with_name("gazerange"))


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least wall time over `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they come, since some take minutes."""
    print(f"| {' | '.join(headers)} |\n|{'---|' * len(headers)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
