"""What a study file may say."""

import datetime
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from gazerange.files import read_text
from gazerange.scenes.loading import parse_toml
from gazerange.scenes.parts import Table
from gazerange.validation.bootstrap import MIN_UNITS

EXACT_REVISION = re.compile(r"(sha\d*:)?[0-9a-f]{7,64}|[\w.-]+==\d[\w.+!]*", re.IGNORECASE)

Split = Literal["development", "evaluation"]
SPLITS: tuple[Split, ...] = ("development", "evaluation")


def _one_or_more(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _whole_number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Id = Annotated[str, StringConstraints(strip_whitespace=True), BeforeValidator(_whole_number_as_text)]
Texts = Annotated[list[Text], BeforeValidator(_one_or_more)]
Positive = Annotated[float, Field(gt=0)]


class Display(Table):
    """A flat screen, seen from `viewing_distance_mm` straight in front of its centre."""

    width_mm: Positive | None = None
    height_mm: Positive | None = None
    width_px: Positive | None = None
    height_px: Positive | None = None
    viewing_distance_mm: Positive | None = None


class Lens(Table):
    """A scene camera's calibration, in OpenCV's terms."""

    matrix: list[list[float]]
    distortion: list[float]
    fisheye: bool = False


class Geometry(Table):
    display: Display | None = None
    camera: Lens | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.display and self.camera:
            raise ValueError("give either `display` or `camera`, not both")
        return self


class SessionPlan(Geometry):
    """What the study adds to a run's recording, or to a session in a table of trials."""

    id: Id = ""
    recording: Text | None = None  # its name in the runs, or its path
    participant: Id = ""
    device: Id = ""
    split: Split | None = None
    conditions: str = ""
    reference: Path | None = None
    annotators: Texts = Field(default_factory=list)  # the columns of `reference`

    @model_validator(mode="after")
    def _names_its_data(self) -> Self:
        if not (self.id or self.recording):
            raise ValueError("give `recording` (for runs) or `id` (for tables of trials)")
        if self.reference and not self.recording:
            raise ValueError("`reference` needs the `recording` that it is for")
        return self


class CandidatePlan(Table):
    name: Text
    runs: Annotated[list[Path], BeforeValidator(_one_or_more)] = Field(default_factory=list)
    trials: Annotated[list[Path], BeforeValidator(_one_or_more)] = Field(default_factory=list)
    revision: Text | None = None
    licence: Text | None = None
    date: datetime.date | None = None
    host: str = ""
    thresholds: list[float] = Field(default_factory=list)

    @field_validator("revision")
    @classmethod
    def _exact(cls, revision: str) -> str:
        if not EXACT_REVISION.fullmatch(revision):
            raise ValueError(
                f"'{revision}' is a moving ref: a branch or tag can be pointed elsewhere. "
                "Give a commit or file hash, or a release as package==1.2.3."
            )
        return revision

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.runs) == bool(self.trials):
            raise ValueError(f"'{self.name}' needs either `runs` or `trials`")
        if self.trials and not (self.revision and self.licence and self.date):
            raise ValueError(f"'{self.name}' needs `revision`, `licence` and `date`")
        return self


class Plan(Geometry):
    question: Text
    limitations: Texts
    non_claims: Texts
    candidates: list[CandidatePlan] = Field(min_length=1)
    sessions: list[SessionPlan] = Field(default_factory=list)
    development: Annotated[list[Id], BeforeValidator(_one_or_more)] = Field(
        default_factory=list
    )  # participants
    manual: Path | None = None  # the run whose manual labels are the reference
    minimum_exposure_s: Positive = 600
    minimum_participants: int = Field(default=MIN_UNITS, ge=MIN_UNITS)
    block_s: Positive = 60

    @model_validator(mode="before")
    @classmethod
    def _has_caveats(cls, given: Any) -> Any:
        if missing := [key for key in ("limitations", "non_claims") if not given.get(key)]:
            raise ValueError(f"a report is incomplete without {' and '.join(missing)}: list at least one.")
        return given

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        names = [candidate.name for candidate in self.candidates]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two candidates are called '{repeated[0]}'")
        return self


def load_plan(path: Path) -> Plan:
    return parse_toml(read_text(path), path, Plan)
