"""The vergence columns of one wearer's frame tables."""

import pandas as pd

from gazerange.runs.manifest import VergenceFit
from gazerange.scenes.scene import Scene
from gazerange.vergence.dioptres import fit_dioptres
from gazerange.vergence.second_opinion import second_opinion
from gazerange.vergence.wearer import WearerVergence

COLUMNS = ["fixation_id", "vergence_deg", "auto", "distance_m", "confident"]


def with_vergence(
    tables: dict[str, pd.DataFrame], scene: Scene
) -> tuple[dict[str, pd.DataFrame], VergenceFit]:
    """Each recording's table, which has COLUMNS, with what one fit to them all says of its frames."""
    frames = pd.concat({name: table[COLUMNS] for name, table in tables.items()}, names=["recording"])
    frames = frames.reset_index("recording")
    wearer = WearerVergence.of(frames)
    estimates, fit = second_opinion(wearer, scene)
    estimates["vergence_dioptres"], dioptre_fit = fit_dioptres(wearer)
    if wearer.in_fixation.any() and (scene.bins or frames["distance_m"].notna().any()):
        fit.dioptres = dioptre_fit
    estimates.index = frames.index
    recordings = frames["recording"].to_numpy()
    return {name: table.join(estimates[recordings == name]) for name, table in tables.items()}, fit
