"""What the report says of its own accord, beside the study's own words."""

from collections.abc import Iterator, Sequence

from gazerange.comparison.differences import INCONCLUSIVE, NO_DIFFERENCE
from gazerange.comparison.entrants import Entrant
from gazerange.comparison.results import Comparison, Tuning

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


def limitations(result: Comparison, entrants: Sequence[Entrant]) -> Iterator[str]:
    if taught := sum(session.gave_examples for session in result.sessions):
        yield (
            f"A scene's examples come from {taught} of {len(result.sessions)} sessions, or their wearers. "
            "Those are development data for every candidate, and flatter the one that was taught on them."
        )
    if result.development_only:
        yield "There is no evaluation data, so nothing here says how a candidate does on new participants."
    elif "development" in result.metrics and not all(session.device for session in result.sessions):
        yield "Not every session names its device, so the same one may be on both sides of the split."
    for split, candidates in result.metrics.items():
        if len({frozenset(results.participants) for results in candidates.values()}) > 1:
            yield f"Candidates cover different participants ({split}): only paired differences compare them."
    for entrant in entrants:
        name = entrant.candidate.name
        if entrant.unscored_recordings:
            yield f"{name}: recordings without manual labels are left out ({entrant.unscored_recordings})."
        pooled = [side[name].pooled for side in result.metrics.values() if name in side]
        if missing := sum(figures.error_px.n - figures.error_deg.n for figures in pooled):
            yield (
                f"{name}: {missing:,} points have coordinate error only, for lack of display geometry and "
                "viewing distance, or a camera calibration."
            )
        if entrant.candidate.models and any(cost.model_calls == 0 for cost in entrant.costs):
            yield f"{name} was last labelled from stored results, so its cost leaves out the models."
    if any(one.recording for entrant in entrants for one in entrant.trials):
        yield "A run's trials are its frames with a reference label. They have no target, so no gaze error."
    if any(gap.interval for gap in result.differences):
        yield "Intervals are not adjusted for the number of differences shown."
