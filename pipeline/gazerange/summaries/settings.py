"""What a user can choose about a summary. `report` and `analyse` follow the run's latest choice."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gazerange.errors import InputError
from gazerange.files import read_text
from gazerange.summaries import defaults

FOLDER_NAME = "summary"
RESULT_NAME = "summary.json"

LabelColumn = Literal["final", "auto"]


class ConditionRow(BaseModel):
    """Where a condition's trials lie: between two events, between two times, or else throughout."""

    condition: str
    recording: str = ""  # empty for any, as is `participant`
    participant: str = ""
    events: tuple[str, str] | None = None
    times_s: tuple[float, float] | None = None  # from the first frame


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    labels: LabelColumn = "final"
    conditions: list[ConditionRow] | None = None  # None takes them from NAME.start and NAME.end events
    min_dwell_s: float = Field(default=defaults.MIN_DWELL_S, ge=0)
    max_break_s: float = Field(default=defaults.MAX_BREAK_S, ge=0)
    near_work_m: float = Field(default=defaults.NEAR_WORK_M, gt=0)
    min_episode_s: float = Field(default=defaults.MIN_EPISODE_S, ge=0)
    max_episode_break_s: float = Field(default=defaults.MAX_EPISODE_BREAK_S, ge=0)
    width: float = Field(default=defaults.WIDTH, gt=0, lt=1)


class _Saved(BaseModel):
    settings: Settings


def saved_settings(run_folder: Path) -> Settings:
    """Those of RUN/summary, or else the defaults."""
    path = run_folder / FOLDER_NAME / RESULT_NAME
    try:
        return _Saved.model_validate_json(read_text(path)).settings if path.exists() else Settings()
    except ValidationError:
        raise InputError(f"{path}: damaged. Delete it, and run `gazerange summarise` again.") from None
