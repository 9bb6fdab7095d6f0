"""What `validate` returns, prints and saves. docs/validation.md defines each figure."""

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


class Ties(BaseModel):
    units: int
    frames: int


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


class Validation(BaseModel):
    reference: str  # where the manual labels came from, in words
    recordings: dict[str, GroupValidation]
    participants: dict[str, GroupValidation]
    summary: Summary
    not_validated: list[str] = []  # the run's recordings that have no manual labels
    # What a report needs to tell whether this still describes the run.
    digests: dict[str, str] = {}  # of each recording's labels
    chosen_annotators: list[str] | None = None  # empty for everyone; None without the run's manual labels
