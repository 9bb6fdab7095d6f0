"""Run the named benchmarks, or all of them, and print their tables as Markdown."""

import argparse
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent
NAMES = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--quick", action="store_true", help="small inputs, to see that it runs")
    parser.add_argument("--work", type=Path, default=HERE / "work", help="where generated inputs are kept")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark {', '.join(unknown)}")
    for name in arguments.names or NAMES:
        print(f"\n## {name}\n", flush=True)
        work = arguments.work.resolve() / ("quick" if arguments.quick else "full")
        work.mkdir(parents=True, exist_ok=True)
        import_module(f"benchmarks.bench_{name}").main(work, arguments.quick)


main()
