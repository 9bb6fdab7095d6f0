"""Counts by fixation, from which a recording's, a participant's and the study's figures all follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gazerange.arrays import Bools, Floats, Ints
from gazerange.labels import Labels
from gazerange.times import NO_MATCH
from gazerange.validation.alpha import nominal_alpha, nominal_disagreement, reliability
from gazerange.validation.bootstrap import interval, resampled_totals
from gazerange.validation.coding import MISSING, Coding
from gazerange.validation.results import GroupValidation, Ties
from gazerange.validation.scores import confusions, scores

# Keys of `Tally.confusions`; the others are ("annotator", name).
Pairing = tuple[str, str]
MAJORITY: Pairing = ("majority", "")
VERGENCE: Pairing = ("vergence", "")


@dataclass(frozen=True)
class Tally:
    participant: str
    labels: Labels
    unit_name: str
    counts: Ints  # units x categories
    cluster_of_unit: Ints
    confusions: dict[Pairing, Ints]  # clusters x manual x automatic
    ties: Ties
    digest: str = ""  # of what was read, for one recording of a run

    @property
    def clusters(self) -> int:
        return len(self.confusions[MAJORITY])

    @property
    def annotators(self) -> list[str]:
        return [name for kind, name in self.confusions if kind == "annotator"]


def tally(
    participant: str, coding: Coding, auto: Ints, vergence: Ints | None = None, ignored: Bools | None = None
) -> Tally:
    """Count one recording's automatic labels against its coding, but for the `ignored` frames."""
    if ignored is not None:
        coding = replace(coding, unit_of_frame=np.where(ignored, NO_MATCH, coding.unit_of_frame))
    rated = coding.counts.any(axis=1)
    kept, cluster_of_rated = np.unique(coding.cluster_of_unit[rated], return_inverse=True)
    cluster = coding.on_frames(np.searchsorted(kept, coding.cluster_of_unit))
    pairs = {MAJORITY: (coding.majority, auto)}
    for name, votes in zip(coding.annotators, coding.votes.T, strict=True):
        pairs["annotator", name] = (votes, auto)
    if vergence is not None:
        pairs[VERGENCE] = (coding.majority, vergence)
    tied = rated & (coding.majority == MISSING)
    return Tally(
        participant=participant,
        labels=coding.labels,
        unit_name=coding.unit_name,
        counts=coding.counts[rated],
        cluster_of_unit=cluster_of_rated,
        confusions={
            pairing: confusions(coding.on_frames(manual), automatic, cluster, len(kept), coding.labels)
            for pairing, (manual, automatic) in pairs.items()
        },
        ties=Ties(units=tied.sum(), frames=(coding.on_frames(tied.astype(np.int64)) == 1).sum()),
    )


def joined(tallies: Sequence[Tally]) -> Tally:
    """One participant's recordings as one."""
    firsts = np.cumsum([0, *(part.clusters for part in tallies)])
    return Tally(
        participant=tallies[0].participant,
        labels=tallies[0].labels,
        unit_name=" and ".join(sorted({part.unit_name for part in tallies})),
        counts=np.concatenate([part.counts for part in tallies]),
        cluster_of_unit=np.concatenate([part.cluster_of_unit + firsts[i] for i, part in enumerate(tallies)]),
        confusions={
            pairing: np.concatenate(
                [part.confusions.get(pairing, 0 * part.confusions[MAJORITY]) for part in tallies]
            )
            for pairing in dict.fromkeys(pairing for part in tallies for pairing in part.confusions)
        },
        ties=Ties(
            units=sum(part.ties.units for part in tallies), frames=sum(part.ties.frames for part in tallies)
        ),
    )


def figures(counted: Tally) -> GroupValidation:
    unit, category = np.nonzero(counted.counts)
    times = counted.counts[unit, category]
    agreement = reliability(unit.repeat(times), category.repeat(times), len(counted.annotators))
    alpha_sums = _alpha_sums(counted)
    side = len(counted.labels) + 1
    # One draw of fixations serves every figure: drawing is most of the cost.
    tables = [*(matrices.reshape(-1, side**2) for matrices in counted.confusions.values()), alpha_sums]
    totals = resampled_totals(np.hstack(tables, dtype=np.float32))
    *resampled, resampled_sums = np.hsplit(totals, np.arange(1, len(tables)) * side**2)
    scored = {
        pairing: scores(matrices, draws.reshape(-1, side, side), counted.labels)
        for (pairing, matrices), draws in zip(counted.confusions.items(), resampled, strict=True)
    }
    alphas = nominal_alpha(resampled_sums[:, 0], resampled_sums[:, 1:])
    return GroupValidation(
        **dict(agreement),
        participant=counted.participant,
        unit_name=counted.unit_name,
        alpha_interval=interval(alphas, int(alpha_sums.any(axis=1).sum())),
        resampled_units=counted.clusters,
        ties=counted.ties,
        majority=scored[MAJORITY],
        annotators={name: scored["annotator", name] for name in counted.annotators},
        vergence=scored.get(VERGENCE),
    )


def _alpha_sums(counted: Tally) -> Floats:
    """For each cluster: its disagreement, then how often each category was chosen in its shared units."""
    shared = counted.counts * (counted.counts.sum(axis=1, keepdims=True) > 1)
    columns = [nominal_disagreement(shared.sum(axis=1), (shared**2).sum(axis=1)), *shared.T]
    return np.column_stack([np.bincount(counted.cluster_of_unit, sums, counted.clusters) for sums in columns])
