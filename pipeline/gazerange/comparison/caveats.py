"""What the report says of its own accord, beside the study's own words."""

from collections.abc import Iterator, Sequence

from gazerange.comparison.candidates import CandidateData
from gazerange.comparison.costs import is_relabel
from gazerange.comparison.differences import INCONCLUSIVE, NO_DIFFERENCE
from gazerange.comparison.results import Comparison, Tuning
from gazerange.display import counted

STANDING_NON_CLAIMS = [
    "There is no one 'gaze accuracy' here: right targets, coordinate error and availability differ.",
    "Nothing is inferred about identity, emotion, attention, fatigue or health.",
    "This is engineering evidence about these candidates in these sessions, not a product recommendation.",
]


def tuning_statement(tunings: Sequence[Tuning]) -> str:
    if not tunings:
        return "Nothing was tuned in this comparison."
    frozen = "; ".join(f"{one.candidate}, {one.setting} {one.frozen_at:g}" for one in tunings)
    return f"Chosen on the development side alone, then frozen: {frozen}."


def null_results(result: Comparison) -> Iterator[str]:
    needed = result.protocol.minimum_participants
    found: dict[str, list[str]] = {}
    for gap in result.differences:
        pair = f"{gap.first} against {gap.second} ({gap.split})"
        if gap.verdict == INCONCLUSIVE:
            line = f"{pair} is inconclusive (paired participants: {gap.units.participants}; needed: {needed})"
        elif gap.verdict == NO_DIFFERENCE:
            line = f"{pair} shows no clear difference"
        else:
            continue
        found.setdefault(line, []).append(gap.metric.replace("_", " "))
    for line, names in found.items():
        yield f"{line}: {', '.join(names)}."
    for split, candidates in result.metrics.items():
        for name, results in candidates.items():
            if results.pooled.invalid_tracking.rate == 1:
                yield f"{name} ({split}) had no valid tracking at all."
            elif results.pooled.correct.rate == 0:
                yield f"{name} ({split}) got no trial right."


def limitations(result: Comparison, candidates: Sequence[CandidateData]) -> Iterator[str]:
    if taught := sum(session.gave_examples for session in result.sessions):
        yield (
            f"Codes or examples come from {taught} of {len(result.sessions)} sessions, or their wearers. "
            "Those are development data for every candidate, and flatter the one that was taught on them."
        )
    if result.development_only:
        yield "There is no evaluation data, so nothing here says how a candidate does on new participants."
    elif "development" in result.metrics and not all(session.device for session in result.sessions):
        yield "Not every session names its device, so the same one may be on both sides of the split."
    for split, side in result.metrics.items():
        if len({frozenset(results.participants) for results in side.values()}) > 1:
            yield f"Candidates cover different participants ({split}): only paired differences compare them."
    for candidate in candidates:
        name = candidate.provenance.name
        if candidate.unscored_recordings:
            yield f"{name}: recordings without manual labels are left out ({candidate.unscored_recordings})."
        pooled = [side[name].pooled for side in result.metrics.values() if name in side]
        if missing := sum(figures.error_px.n - figures.error_deg.n for figures in pooled):
            yield (
                f"{name}: {missing:,} points have coordinate error only, for lack of display geometry and "
                "viewing distance, or a camera calibration."
            )
        if candidate.taught_frames:
            frames = counted(candidate.taught_frames, "frame")
            yield f"{name}: skipped {frames} in fixations that hold any candidate's codes or examples."
        relabelled = [is_relabel(run, entry) for run in candidate.runs for entry in run.recordings.values()]
        if any(relabelled):
            yield (
                f"{name}: {sum(relabelled)} of {len(relabelled)} recordings were last labelled from stored "
                "results, and give no cost. `gazerange rerun` makes a run with fresh timings."
            )
    if any(candidate.runs for candidate in candidates) and not all(one.runs for one in candidates):
        yield "A run's trials are its frames with a reference label. They have no target, so no gaze error."
    if any(gap.interval for gap in result.differences):
        yield "Intervals are not adjusted for the number of differences shown."
