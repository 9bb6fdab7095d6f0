"""What `summarise` returns and writes. docs/summarise.md defines each figure."""

from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from gazerange.summaries.settings import Settings

ALL = "all"  # the condition that is the whole task
UNASSIGNED = "unassigned"

_TRIAL = "participant,recording,condition,trial"
_TIME = "seconds,of_seconds,share,dwells,mean_dwell_s,median_dwell_s,longest_dwell_s,switches"
_ESTIMATE = "condition,label,share,low,high,corrected,uncorrected_share,seconds,of_seconds,trials,codes"
# Each table's header. All are written every time, so that none is left over from an earlier summary.
TABLES = {
    "labels": f"{_TRIAL},label,{_TIME}",
    "objects": f"{_TRIAL},object,{_TIME}",
    "distances": f"{_TRIAL},seconds,of_seconds,mean_dioptres,dioptre_hours,near_work_s,episodes,"
    "mean_episode_s,longest_episode_s",
    "trials": f"{_TRIAL},start_s,end_s,of_seconds",
    "estimates": f"{_ESTIMATE},participants,more_codes",
    "participant_estimates": f"participant,{_ESTIMATE}",
}


class Notice(NamedTuple):
    """`what` may be shared. `cause` may quote any path, event or cell."""

    recording: str  # empty for the whole run
    what: str
    cause: str = ""
    is_error: bool = False

    def __str__(self) -> str:
        return f"{self.recording} {self.what}. {self.cause}".strip()


class Estimate(BaseModel):
    """A label's share of all the time in a condition."""

    condition: str
    label: str
    share: float | None  # `uncorrected_share`, unless `corrected`; None for a condition without time
    low: float | None = None
    high: float | None = None
    corrected: bool = False
    uncorrected_share: float | None
    seconds: float
    of_seconds: float
    participants: int
    trials: int
    codes: int
    more_codes: int | None = None  # in the whole sample, to narrow this interval to the wanted width


class BlindSample(BaseModel):
    """The codes that the shares were corrected by."""

    codes: int
    recordings: int
    participants: int
    coders: int
    more_codes: int  # to narrow every interval to the wanted width...
    fixations_each: int  # ...by sampling this many of every recording...
    seed: int  # ...with the seed that the sample has


class Summary(BaseModel):
    folder: Path
    settings: Settings
    sample: BlindSample | None  # None where no share is corrected
    estimates: list[Estimate]
    notes: list[str]
    errors: list[str]  # what is missing from the tables because of a fault in the input
