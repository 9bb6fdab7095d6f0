"""Shares of a condition's time over several recordings, corrected by the blind sample where there is one."""

import math
from collections.abc import Sequence

import numpy as np

from gazerange.labels import Labels
from gazerange.summaries.estimator import CodedFixations, Correction, Design, codes_for_width, correction
from gazerange.summaries.recording import RecordingSummary
from gazerange.summaries.results import UNASSIGNED, Estimate

MIN_CODES = 10  # with fewer, one slip of a coder's would move a share by more than it corrects


def estimate_shares(
    recordings: Sequence[RecordingSummary], condition: str, labels: Labels, wanted_width: float
) -> list[Estimate]:
    """One for each label and for unassigned, or none if the recordings lack the condition."""
    having = [recording for recording in recordings if condition in recording.conditions]
    if not having:
        return []
    parts = [recording.conditions[condition] for recording in having]
    seconds = np.sum([part.seconds for part in parts], axis=0)
    of_seconds = seconds.sum()
    shared = {
        "condition": condition,
        "of_seconds": of_seconds,
        "participants": len({recording.participant for recording in having}),
        "trials": sum(part.trials for part in parts),
        "codes": sum(len(part.coded.answers) for part in parts),
    }
    estimates = []
    for label, label_s in zip((*labels, UNASSIGNED), seconds, strict=True):
        share = label_s / of_seconds if of_seconds else None
        estimates.append(
            Estimate(label=label, seconds=label_s, share=share, uncorrected_share=share, **shared)
        )

    if found := _correction(having, condition):
        # Frames between fixations are shown to no coder, and keep their automatic labels.
        drawable = sum(part.coded.drawable_s for part in parts) / of_seconds
        shares = (
            np.sum([part.coded.automatic_s for part in parts], axis=0) / of_seconds + drawable * found.change
        )
        figures = np.clip([shares, shares - drawable * found.below, shares + drawable * found.above], 0, 1)
        design = design_of(recordings)
        for estimate, (share, low, high), width in zip(estimates, figures.T, found.width_within, strict=True):
            estimate.share, estimate.low, estimate.high, estimate.corrected = share, low, high, True
            needed = codes_for_width(design, drawable * width, wanted_width)
            estimate.more_codes = more_codes(design, needed) if high - low > wanted_width else 0
    return estimates


def _correction(recordings: Sequence[RecordingSummary], condition: str) -> Correction | None:
    recordings = [recording for recording in recordings if recording.conditions[condition].coded.fixations]
    parts = [recording.conditions[condition].coded for recording in recordings]
    counts = [len(part.answers) for part in parts]
    if not parts or sum(counts) < min(MIN_CODES, sum(part.fixations for part in parts)):
        return None
    codes = CodedFixations(
        recording=np.repeat(np.arange(len(parts)), counts),
        answer=np.concatenate([part.answers for part in parts]),
        seconds=np.concatenate([part.coded_s for part in parts]),
    )
    return correction(design_of(recordings), codes)


def design_of(recordings: Sequence[RecordingSummary]) -> Design:
    return Design(
        participant=np.unique([recording.participant for recording in recordings], return_inverse=True)[1],
        fixations=np.array([recording.fixations for recording in recordings]),
        codes=np.array([recording.codes for recording in recordings]),
    )


def more_codes(design: Design, needed: float) -> int:
    """What it takes to have `needed` in all, as `annotate` enlarges a sample: alike for every recording."""
    each = max(math.ceil(needed / len(design.codes)), design.codes.max())
    return int((np.minimum(each, design.fixations) - design.codes).sum())


def fixations_for(design: Design, more: int) -> int:
    """The size for each recording at which the sample has so many more codes."""
    sizes = np.arange(design.codes.max(), design.fixations.max() + 1)
    totals = np.minimum(sizes[:, None], design.fixations).sum(axis=1)
    return int(sizes[np.searchsorted(totals, design.codes.sum() + more)])
