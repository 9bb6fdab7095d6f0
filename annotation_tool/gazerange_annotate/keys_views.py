"""What the page for coding by keys sends and is sent."""

from pydantic import BaseModel

from gazerange.detections import Point
from gazerange.teaching.fixations import Fixation
from gazerange.teaching.sampling import ChosenBy
from gazerange.teaching.session import Choice


class Asked(BaseModel):
    """A fixation that the page holds. No prediction comes with it."""

    recording: str
    fixation_id: int
    chosen_by: ChosenBy

    @property
    def choice(self) -> Choice:
        return Choice(Fixation(self.recording, self.fixation_id), self.chosen_by)


class Card(Asked):
    frame: int
    gaze: Point
    context: list[tuple[int, Point]]  # frames around it, each with its gaze


class Answered(Asked):
    label: str


class LabelMeaning(BaseModel):
    name: str
    meaning: str


class Figures(BaseModel):
    right: int
    checks: int
    low: float
    high: float
    verdict: str


class State(BaseModel):
    scene_file: str
    question: str
    labels: list[LabelMeaning]
    hints: dict[str, str]  # by answer: the scene's labels in order, then none and skip
    counts: dict[str, int]  # of codes, by label or object
    fixations: int
    described: int
    to_describe: int
    accuracy: Figures | None
    notes: list[str]
    command: str
