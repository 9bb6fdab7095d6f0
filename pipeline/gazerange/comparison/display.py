"""A comparison as tables, for the page and the terminal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from gazerange.comparison.plan import Split
from gazerange.comparison.results import Comparison, Cost, Difference, Metrics, Percentiles, Results, Units
from gazerange.display import UNDEFINED, TextTable, decimal
from gazerange.reports.html import write_report
from gazerange.validation.display import with_interval

RATES = ["Correct", "Wrong", "Abstained", "Invalid tracking"]
UNITS_NOTE = "Units are participants/devices/sessions; a dash is not recorded."


def write_page(path: Path, result: Comparison) -> None:
    write_report(
        path,
        "comparison.html",
        title="Comparison of back ends",
        result=result,
        pooled={split: list(pooled_tables(side)) for split, side in result.metrics.items()},
        details={split: list(_detail_tables(side)) for split, side in result.metrics.items()},
        differences={split: list(difference_tables(result.differences, split)) for split in result.metrics},
        units_note=UNITS_NOTE,
        costs=_cost_table(result.costs),
    )


def pooled_tables(side: Mapping[str, Results]) -> Iterator[TextTable]:
    return _metric_tables(
        "Pooled", ["Candidate"], [([name], results.pooled) for name, results in side.items()]
    )


def difference_tables(differences: Iterable[Difference], split: Split) -> Iterator[TextTable]:
    gaps = (gap for gap in differences if gap.split == split)
    for (first, second), own in groupby(gaps, lambda gap: (gap.first, gap.second)):
        rows = [
            [
                gap.metric.replace("_", " "),
                gap.verdict,
                _units(gap.units),
                with_interval(gap.mean, gap.interval),
            ]
            for gap in own
        ]
        headers = ["Figure", "Verdict", "Units", "Mean [95% interval]"]
        yield TextTable(headers, rows, f"Paired differences: {first} minus {second}", text_columns=2)


def _detail_tables(side: Mapping[str, Results]) -> Iterator[TextTable]:
    for unit in ("participant", "device", "session"):
        groups = [
            ([name, candidate], figures)
            for candidate, results in side.items()
            for name, figures in getattr(results, f"{unit}s").items()
        ]
        groups.sort(key=lambda group: (len(group[0][0]), group[0][0]))
        yield from _metric_tables(f"By {unit}", [unit.title(), "Candidate"], groups)
    rows = [
        [
            name,
            f"{b.start_s:g}",
            str(b.wrong),
            f"{b.points:,}",
            decimal(b.mean_error_deg, 2),
            decimal(b.mean_error_px, 1),
        ]
        for name, results in side.items()
        for b in results.pooled.drift
    ]
    headers = ["Candidate", "Block starts (s)", "Wrong", "Points", "Mean error (deg)", "Mean error (px)"]
    if rows:
        yield TextTable(headers, rows, "Drift")


def _metric_tables(
    title: str, keys: list[str], groups: Sequence[tuple[list[str], Metrics]]
) -> Iterator[TextTable]:
    if not groups:
        return
    rows = [
        [*names, _units(m.units), *map(str, (m.correct, m.wrong, m.abstained, m.invalid_tracking))]
        for names, m in groups
    ]
    yield TextTable([*keys, "Units", *RATES], rows, f"{title}: outcomes", len(keys))
    if any(m.error_px.n for _, m in groups):
        rows = [[*names, _percentiles(m.error_deg, 2), _percentiles(m.error_px, 1)] for names, m in groups]
        headers = [*keys, "Angle (deg): median, p95", "Coordinates (px): median, p95"]
        yield TextTable(headers, rows, f"{title}: gaze error", len(keys))
    rows = [
        [
            *names,
            str(m.correct_without_target),
            f"{m.false_activations.count:,} in {m.false_activations.exposure_s:,.1f} s",
            decimal(m.false_activations.per_hour, 1),
            _percentiles(m.reacquisition_s, 2),
            str(m.never_reacquired),
        ]
        for names, m in groups
    ]
    headers = [
        "Correct with no target",
        "False activations",
        "Per hour",
        "Reacquired (s): median, p95",
        "Never",
    ]
    yield TextTable([*keys, *headers], rows, f"{title}: false activations and recovery", len(keys))


def _cost_table(costs: Iterable[Cost]) -> TextTable:
    rows = [
        [
            cost.host,
            cost.candidate,
            f"{cost.trials:,}",
            _percentiles(cost.latency_ms, 1),
            decimal(cost.ms_per_frame, 1),
            decimal(cost.cpu_percent, 0),
            decimal(cost.peak_memory_mb, 0),
        ]
        for cost in sorted(costs, key=lambda cost: cost.host)
    ]
    figures = [
        "Trials or frames",
        "Latency (ms): median, p95",
        "ms per frame",
        "CPU (% of a core)",
        "Peak MB",
    ]
    return TextTable(["Host", "Candidate", *figures], rows, "Cost, per host", text_columns=2)


def _units(units: Units) -> str:
    return f"{units.participants}/{units.devices or '-'}/{units.sessions}"


def _percentiles(figures: Percentiles | None, places: int) -> str:
    if not (figures and figures.n):
        return UNDEFINED
    return f"{decimal(figures.median, places)}, {decimal(figures.p95, places)} (n={figures.n:,})"
