"""A comparison as tables, for the page and the terminal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from gazerange.comparison.plan import Split
from gazerange.comparison.results import (
    Comparison,
    Cost,
    Difference,
    FalseActivations,
    Metrics,
    Percentiles,
    Results,
    Session,
    Units,
)
from gazerange.display import UNDEFINED, TextTable, decimal
from gazerange.reports.html import write_report
from gazerange.validation.display import with_interval
from gazerange.validation.rates import Rate

RATES = ["Correct", "Wrong", "Abstained", "Invalid tracking"]
UNITS_NOTE = "Units are participants/devices/sessions; a dash is not recorded."


def write_page(path: Path, result: Comparison) -> None:
    write_report(
        path,
        "comparison.html",
        title="Comparison of back ends",
        result=result,
        pooled={split: pooled_tables(side) for split, side in result.metrics.items()},
        details={split: _applicable(*_detail_tables(side)) for split, side in result.metrics.items()},
        differences={split: list(difference_tables(result.differences, split)) for split in result.metrics},
        units_note=UNITS_NOTE,
        costs=_applicable(_cost_table(result.costs)),
        sessions=_session_table(result.sessions),
    )


def pooled_tables(side: Mapping[str, Results]) -> list[TextTable]:
    groups = [([name], results.pooled) for name, results in side.items()]
    return _applicable(*_metric_tables("Pooled", ["Candidate"], groups))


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


def _applicable(*tables: TextTable) -> list[TextTable]:
    """Without the columns that say nothing in any row, and without tables that then have no figure."""
    kept = []
    for table in tables:
        columns = [n for n in range(len(table.headers)) if any(row[n] != UNDEFINED for row in table.rows)]
        if any(n >= table.text_columns for n in columns):
            headers, *rows = ([row[n] for n in columns] for row in (table.headers, *table.rows))
            kept.append(table._replace(headers=headers, rows=rows))
    return kept


def _session_table(sessions: Iterable[Session]) -> TextTable:
    rows = [
        [
            one.session,
            one.participant,
            one.device or UNDEFINED,
            one.split + " (taught on)" * one.gave_examples,
            one.conditions or UNDEFINED,
            ", ".join(one.candidates),
        ]
        for one in sessions
    ]
    [table] = _applicable(
        TextTable(["Session", "Participant", "Device", "Side", "Conditions", "Candidates"], rows)
    )
    return table._replace(text_columns=len(table.headers))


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
            _rate(b.wrong),
            f"{b.points:,}" if b.points else UNDEFINED,
            decimal(b.mean_error_deg, 2),
            decimal(b.mean_error_px, 1),
        ]
        for name, results in side.items()
        for b in results.pooled.drift
    ]
    headers = ["Candidate", "Block starts (s)", "Wrong", "Points", "Mean error (deg)", "Mean error (px)"]
    # One block shows no drift.
    if any(len(results.pooled.drift) > 1 for results in side.values()):
        yield TextTable(headers, rows, "Drift", text_columns=2)


def _metric_tables(
    title: str, keys: list[str], groups: Sequence[tuple[list[str], Metrics]]
) -> Iterator[TextTable]:
    rows = [
        [*names, _units(m.units), *map(_rate, (m.correct, m.wrong, m.abstained, m.invalid_tracking))]
        for names, m in groups
    ]
    yield TextTable([*keys, "Units", *RATES], rows, f"{title}: outcomes", len(keys))
    rows = [[*names, _percentiles(m.error_deg, 2), _percentiles(m.error_px, 1)] for names, m in groups]
    headers = [*keys, "Angle (deg): median, p95", "Coordinates (px): median, p95"]
    yield TextTable(headers, rows, f"{title}: gaze error", len(keys))
    has_no_target = any(m.correct_without_target.numerator for _, m in groups)
    rows = [
        [
            *names,
            str(m.correct_without_target) if has_no_target else UNDEFINED,
            _false_activations(m.false_activations),
            decimal(m.false_activations.per_hour, 1),
            _percentiles(m.reacquisition_s, 2),
            str(m.never_reacquired) if m.never_reacquired or m.reacquisition_s.n else UNDEFINED,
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


def _rate(rate: Rate) -> str:
    return str(rate) if rate.denominator else UNDEFINED


def _false_activations(found: FalseActivations) -> str:
    return f"{found.count:,} in {found.exposure_s:,.1f} s" if found.count or found.exposure_s else UNDEFINED


def _units(units: Units) -> str:
    return f"{units.participants}/{units.devices or '-'}/{units.sessions}"


def _percentiles(figures: Percentiles | None, places: int) -> str:
    if not (figures and figures.n):
        return UNDEFINED
    return f"{decimal(figures.median, places)}, {decimal(figures.p95, places)} (n={figures.n:,})"
