"""What users' tables with a row for each frame have in common."""

from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.arrays import Floats
from gazerange.errors import InputError
from gazerange.tables.columns import Column

FRAME_INDEX = Column(["frame_index", "frame_idx", "frame"], "integer", required=False)
TIMESTAMP = Column(["timestamp", "timestamp [ns]", "timestamp_ns"], "time_ns", required=False)


def frame_key(path: Path, table: pd.DataFrame) -> str:
    """Times come first: one recording's frames are numbered differently in each export of it."""
    for key in ("timestamp", "frame_index"):
        if key in table:
            return key
    raise InputError(f"{path}: no column 'timestamp' or 'frame_index' says which frame a row is for.")


def measured_metres(path: Path, table: pd.DataFrame) -> Floats:
    """Depth cameras write 0 where they measured nothing."""
    values = table.reindex(columns=["distance_m"])["distance_m"].to_numpy(np.float64)
    if (faults := values[(values < 0) | np.isinf(values)]).size:
        raise InputError(f"{path}: {faults[0]:g} in column 'distance_m' is not a distance. Empty that cell.")
    return np.where(values > 0, values, np.nan)
