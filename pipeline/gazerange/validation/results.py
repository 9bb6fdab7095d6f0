"""What `validate` returns, prints and saves. docs/validation.md defines each figure."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel

from gazerange.labels import Labels
from gazerange.validation.alpha import Reliability
from gazerange.validation.bootstrap import Interval, Spread
from gazerange.validation.rates import Rate


class Score(BaseModel):
    frames: int  # correct + wrong + abstained: the denominator of `accuracy`
    correct: int
    wrong: int  # given another label
    abstained: int  # left unassigned where people gave a label
    accuracy: float | None
    accuracy_interval: Interval | None
    macro_f1: float | None
    macro_f1_interval: Interval | None


class Scores(Score):
    """The paper's score, over frames that people gave a label other than none; and what it cannot see."""

    accuracy_when_assigned: Rate
    including_none: Score  # a `none` frame is correct if unassigned, and otherwise wrong
    confusion: dict[str, dict[str, int]]  # frames by manual label, then by automatic label

    @property
    def labels(self) -> Labels:
        return tuple(label for label in self.confusion if label != "none")


class _Additive(BaseModel):
    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        rows = [part.model_dump() for part in parts]
        return cls(**{name: sum(row[name] for row in rows) for name in cls.model_fields})


class Ties(_Additive):
    units: int
    frames: int


class SkippedFrames(_Additive):
    """With the tied frames and the scored ones, these add up to all frames."""

    taught: int = 0  # would have been scored, but their fixation holds a code or an example
    outside_task: int = 0
    unlabelled: int = 0  # marked `skip`, or given no manual label


class MeasuredDistances(BaseModel):
    frames: int
    mean_m: float
    median_m: float
    p5_m: float
    p95_m: float


class DistanceScore(BaseModel):
    """The run's `distance_m` against a reference's."""

    estimated: Rate  # of the measured frames, those with metres in the run: the errors are over these
    median_relative_error: float | None
    within_25_percent: Rate
    median_error_dioptres: float | None
    mean_error_dioptres: float | None
    by_label: dict[str, MeasuredDistances]  # by automatic label


class GroupValidation(Reliability):
    """One recording, or all of one participant's."""

    participant: str
    unit_name: str  # what `units` counts: fixations or frames
    alpha_interval: Interval | None
    resampled_units: int
    ties: Ties
    majority: Scores
    annotators: dict[str, Scores]
    vergence: Scores | None  # `vergence_label` against the majority; None when there is no run
    taught: bool = False  # whether some of the run's codes or examples come from here
    skipped_frames: SkippedFrames = SkippedFrames()
    with_valid_tracking: Score | None = None  # `including_none` without blinks and lost gaze, as in `compare`
    distance: DistanceScore | None = None  # None unless a reference has metres


class ScoreSpread(BaseModel):
    accuracy: Spread
    macro_f1: Spread
    accuracy_including_none: Spread
    macro_f1_including_none: Spread
    pooled: Scores  # every participant's frames together; its intervals resample participants


class Summary(BaseModel):
    """Across participants, each counting once."""

    alpha: Spread
    raw_agreement: Spread
    majority: ScoreSpread
    annotators: dict[str, ScoreSpread]
    vergence: ScoreSpread | None
    skipped_frames: SkippedFrames = SkippedFrames()
    distance: DistanceScore | None = None  # every participant's frames together


class Validation(BaseModel):
    reference: str  # where the manual labels came from, in words
    recordings: dict[str, GroupValidation]
    participants: dict[str, GroupValidation]
    summary: Summary
    # The summary again, over the recordings that codes or examples came from, and over the others.
    taught: Summary | None = None
    untaught: Summary | None = None  # None unless some recordings were taught and some were not
    not_validated: list[str] = []  # the run's recordings that have no manual labels
    # What a report needs to tell whether this still describes the run.
    digests: dict[str, str] = {}  # of each recording's labels
    chosen_annotators: list[str] | None = None  # empty for everyone; None without the run's manual labels
    reference_files: list[str] = []  # relative to the run
