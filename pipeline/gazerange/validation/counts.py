"""Counts by fixation, from which a recording's, a participant's and the study's figures all follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gazerange.arrays import Floats, Ints
from gazerange.labels import Labels
from gazerange.times import NO_MATCH
from gazerange.validation.alpha import nominal_alpha, nominal_disagreement, reliability
from gazerange.validation.bootstrap import interval, resampled_totals
from gazerange.validation.coding import MISSING, Coding
from gazerange.validation.distances import distance_score
from gazerange.validation.results import DistanceScore, GroupValidation, SkippedFrames, Ties
from gazerange.validation.run_labels import RunLabels
from gazerange.validation.scores import confusions, scores

# Keys of `Counts.confusions`; the others are ("annotator", name).
Pairing = tuple[str, str]
MAJORITY: Pairing = ("majority", "")
VERGENCE: Pairing = ("vergence", "")
TRACKED: Pairing = ("tracked", "")


@dataclass(frozen=True)
class Counts:
    participant: str
    labels: Labels
    unit_name: str
    votes: Ints  # units x categories
    cluster_of_unit: Ints
    confusions: dict[Pairing, Ints]  # clusters x manual x automatic
    ties: Ties
    skipped: SkippedFrames
    taught: bool = False
    # A row for each frame with a measured distance: that, the run's distance, and the run's label.
    distances: Floats = field(default_factory=lambda: np.empty((0, 3)))

    @property
    def clusters(self) -> int:
        return len(self.confusions[MAJORITY])

    @property
    def annotators(self) -> list[str]:
        return [name for kind, name in self.confusions if kind == "annotator"]


def count(participant: str, coding: Coding, auto: Ints, others: dict[Pairing, Ints] | None = None) -> Counts:
    """One recording's automatic codes against its coding, and any `others` against the majority."""
    kept, cluster_of_rated = np.unique(coding.cluster_of_unit[coding.rated], return_inverse=True)
    cluster = coding.on_frames(np.searchsorted(kept, coding.cluster_of_unit))
    pairs = {
        pairing: (coding.majority, codes) for pairing, codes in ({MAJORITY: auto} | (others or {})).items()
    }
    for name, votes in zip(coding.annotators, coding.votes.T, strict=True):
        pairs["annotator", name] = (votes, auto)
    tied = coding.rated & (coding.majority == MISSING)
    return Counts(
        participant=participant,
        labels=coding.labels,
        unit_name=coding.unit_name,
        votes=coding.counts[coding.rated],
        cluster_of_unit=cluster_of_rated,
        confusions={
            pairing: confusions(coding.on_frames(manual), automatic, cluster, len(kept), coding.labels)
            for pairing, (manual, automatic) in pairs.items()
        },
        ties=Ties(units=tied.sum(), frames=coding.frames_of(tied).sum()),
        skipped=SkippedFrames(unlabelled=(~coding.frames_of(coding.rated)).sum()),
    )


def count_in_run(own: RunLabels, coding: Coding, measured_m: Floats | None, has_vergence: bool) -> Counts:
    """As `count`, without the frames that were taught or lie outside the task."""
    in_task = ~own.outside_task
    is_labelled = coding.frames_of(coding.rated)
    is_measured = np.zeros_like(in_task) if measured_m is None else ~np.isnan(measured_m)
    taught = in_task & own.taught & (is_labelled | is_measured)

    votes = coding.votes.copy()
    votes[coding.unit_of_frame[own.taught & is_labelled]] = MISSING
    coding = replace(coding, votes=votes, unit_of_frame=np.where(in_task, coding.unit_of_frame, NO_MATCH))
    others = {TRACKED: np.where(own.is_lost, MISSING, own.auto)}
    if has_vergence:
        others[VERGENCE] = own.vergence
    counts = replace(
        count(own.participant, coding, own.auto, others),
        taught=bool(own.taught.any()),
        skipped=SkippedFrames(
            taught=taught.sum(),
            outside_task=own.outside_task.sum(),
            unlabelled=(in_task & ~is_labelled & ~taught).sum(),
        ),
    )
    if measured_m is None:
        return counts
    distances = np.column_stack([measured_m, own.frames["distance_m"], own.auto])
    return replace(counts, distances=distances[in_task & is_measured & ~taught])


def joined(parts: Sequence[Counts]) -> Counts:
    """One participant's recordings as one."""
    firsts = np.cumsum([0, *(part.clusters for part in parts)])
    return Counts(
        participant=parts[0].participant,
        labels=parts[0].labels,
        unit_name=" and ".join(sorted({part.unit_name for part in parts})),
        votes=np.concatenate([part.votes for part in parts]),
        cluster_of_unit=np.concatenate([part.cluster_of_unit + firsts[i] for i, part in enumerate(parts)]),
        confusions={
            pairing: np.concatenate(
                [part.confusions.get(pairing, 0 * part.confusions[MAJORITY]) for part in parts]
            )
            for pairing in dict.fromkeys(pairing for part in parts for pairing in part.confusions)
        },
        ties=Ties.total(part.ties for part in parts),
        skipped=SkippedFrames.total(part.skipped for part in parts),
        taught=any(part.taught for part in parts),
        distances=np.concatenate([part.distances for part in parts]),
    )


def figures(counts: Counts) -> GroupValidation:
    unit, category = np.nonzero(counts.votes)
    times = counts.votes[unit, category]
    agreement = reliability(unit.repeat(times), category.repeat(times), len(counts.annotators))
    alpha_sums = _alpha_sums(counts)
    side = len(counts.labels) + 1
    # One draw of fixations serves every figure: drawing is most of the cost.
    tables = [*(matrices.reshape(-1, side**2) for matrices in counts.confusions.values()), alpha_sums]
    totals = resampled_totals(np.hstack(tables, dtype=np.float32))
    *resampled, resampled_sums = np.hsplit(totals, np.arange(1, len(tables)) * side**2)
    scored = {
        pairing: scores(matrices, draws.reshape(-1, side, side), counts.labels, of_fixations=True)
        for (pairing, matrices), draws in zip(counts.confusions.items(), resampled, strict=True)
    }
    alphas = nominal_alpha(resampled_sums[:, 0], resampled_sums[:, 1:])
    return GroupValidation(
        **dict(agreement),
        participant=counts.participant,
        taught=counts.taught,
        skipped_frames=counts.skipped,
        unit_name=counts.unit_name,
        alpha_interval=interval(alphas, int(alpha_sums.any(axis=1).sum())),
        resampled_units=counts.clusters,
        ties=counts.ties,
        majority=scored[MAJORITY],
        annotators={name: scored["annotator", name] for name in counts.annotators},
        vergence=scored.get(VERGENCE),
        with_valid_tracking=scored[TRACKED].including_none if TRACKED in scored else None,
        distance=pooled_distance([counts]),
    )


def pooled_distance(parts: Sequence[Counts]) -> DistanceScore | None:
    measured_m, estimated_m, auto = np.concatenate([part.distances for part in parts]).T
    return distance_score(measured_m, estimated_m, auto, parts[0].labels) if len(auto) else None


def _alpha_sums(counts: Counts) -> Floats:
    """For each cluster: its disagreement, then how often each category was chosen in its shared units."""
    shared = counts.votes * (counts.votes.sum(axis=1, keepdims=True) > 1)
    columns = [nominal_disagreement(shared.sum(axis=1), (shared**2).sum(axis=1)), *shared.T]
    return np.column_stack([np.bincount(counts.cluster_of_unit, sums, counts.clusters) for sums in columns])
