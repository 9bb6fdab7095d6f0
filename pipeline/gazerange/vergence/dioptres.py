"""Viewing distance in dioptres from one wearer's signed vergence. docs/vergence.md gives the method."""

from typing import NamedTuple

import numpy as np

from gazerange.arrays import Floats
from gazerange.runs.manifest import DioptreFit
from gazerange.vergence.wearer import FOLDS, MAX_CHANCE, MIN_FIXATIONS, WearerVergence

NEAREST_M = 0.1  # eyes do not converge on anything much closer
MIN_RANGE_DIOPTRES = 1.0
MAX_ERROR_DIOPTRES = 0.5
MAX_ERROR_OF_RANGE = 0.25
MAX_PAIRED_FIXATIONS = 500  # their pairs grow with the square


class _Line(NamedTuple):
    """Vergence is proportional to dioptres, apart from the offset of the optical axes."""

    offset_deg: float
    gain_deg_per_dioptre: float

    @classmethod
    def fit(cls, dioptres: Floats, angles_deg: Floats) -> "_Line":
        """Theil and Sen's median slope, which some wrong labels do not move. `dioptres` ascend."""
        paired = np.linspace(0, len(dioptres) - 1, min(len(dioptres), MAX_PAIRED_FIXATIONS)).astype(int)
        run, rise = (np.subtract.outer(values[paired], values[paired]) for values in (dioptres, angles_deg))
        apart = run >= MIN_RANGE_DIOPTRES / 2  # between two looks at one thing, a slope is only noise
        gain = float(np.median(rise[apart] / run[apart]))
        return cls(float(np.median(angles_deg - gain * dioptres)), gain)


def fit_dioptres(wearer: WearerVergence) -> tuple[Floats, DioptreFit]:
    """Each frame's dioptres, or NaN. A fixation that was learnt from is read by a line that left it out."""
    known = wearer.fixations[wearer.fixations["distance_m"] >= NEAREST_M]
    known = known.sort_values("distance_m", ascending=False, kind="stable")
    dioptres, angles_deg = 1 / known["distance_m"].to_numpy(float), known["angle_deg"].to_numpy(float)
    fit = DioptreFit(fixations=len(known))

    def abstain(note: str) -> tuple[Floats, DioptreFit]:
        return np.full(len(wearer.frame_deg), np.nan), fit.model_copy(update={"note": note})

    if len(known) < MIN_FIXATIONS:
        return abstain(f"It needs {MIN_FIXATIONS} confidently labelled fixations that have a `distance_m`.")
    low, high = dioptres[[1, -2]].tolist()  # so that the range remains when either end is held out
    fit.range_dioptres = round(low, 3), round(high, 3)
    if high - low < MIN_RANGE_DIOPTRES:
        return abstain(f"It needs two fixations {MIN_RANGE_DIOPTRES:g} D nearer than two others.")

    # Folds take turns from far to near, so that each covers the range. The last line leaves nothing out.
    folds = np.arange(len(known)) % FOLDS
    lines = [_Line.fit(dioptres[folds != fold], angles_deg[folds != fold]) for fold in range(FOLDS + 1)]
    offsets_deg, gains = np.array(lines).T
    if gains.min() <= 0 or not _rises_clearly(dioptres, angles_deg):
        return abstain("Vergence does not clearly rise as things come nearer.")
    fit.offset_deg, fit.gain_deg_per_dioptre = (round(value, 3) for value in lines[FOLDS])

    known["error"] = abs((angles_deg - offsets_deg[folds]) / gains[folds] - dioptres)
    fit.held_out_error_dioptres = round(float(known["error"].mean()), 3)
    limit = min(MAX_ERROR_DIOPTRES, MAX_ERROR_OF_RANGE * (high - low))
    if fit.held_out_error_dioptres > limit:
        return abstain(f"The held-out error is over {limit:.2f} D.")

    line_of_fixation = np.full(len(wearer.fixations) + 1, FOLDS)  # NO_MATCH reads the last
    line_of_fixation[known.index] = folds
    line = line_of_fixation[wearer.frame_fixation]
    values = (wearer.frame_deg - offsets_deg[line]) / gains[line]
    # The line is followed beyond each end of its range by as much again, and no further.
    is_given = (values >= low - (high - low)) & (values <= high + (high - low))
    # Glasses that sat differently in one recording would be hidden by the mean over all.
    errors = known.groupby("recording")["error"].agg(["mean", "size"])
    poor = errors.index[(errors["mean"] > limit) & (errors["size"] >= MIN_FIXATIONS)]
    if len(poor):
        is_given &= ~wearer.frames["recording"].isin(poor).to_numpy()
        fit.note = f"None is given in {len(poor)} of the recordings, whose own error is over {limit:.2f} D."
    fit.used = True
    return np.where(is_given, values.clip(min=0).round(3), np.nan), fit


def _rises_clearly(dioptres: Floats, angles_deg: Floats) -> bool:
    from scipy.stats import pearsonr  # slow to load, and only wearers with metres need it

    return bool(pearsonr(dioptres, angles_deg, alternative="greater").pvalue < MAX_CHANCE)
