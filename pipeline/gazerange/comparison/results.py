"""What `compare` returns and writes, in the protocol's order. docs/compare.md defines each figure."""

from pydantic import BaseModel

from gazerange.comparison.plan import Split
from gazerange.validation.bootstrap import Interval
from gazerange.validation.rates import Rate


class Revision(BaseModel):
    name: str
    revision: str
    licence: str
    date: str


class Candidate(Revision):
    kind: str
    models: list[Revision] = []


class Session(BaseModel):
    session: str
    participant: str
    device: str | None
    split: Split
    gave_examples: bool
    conditions: str
    candidates: list[str]


class Units(BaseModel):
    participants: int
    devices: int
    sessions: int


class Percentiles(BaseModel):
    """By nearest rank."""

    n: int
    median: float | None
    p95: float | None


class FalseActivations(BaseModel):
    count: int
    exposure_s: float
    per_hour: float | None  # None below the minimum exposure


class Block(BaseModel):
    start_s: float
    wrong: Rate
    points: int
    mean_error_px: float | None
    mean_error_deg: float | None


class Metrics(BaseModel):
    units: Units
    correct: Rate  # these three are over scored trials: those with valid tracking
    wrong: Rate
    abstained: Rate
    invalid_tracking: Rate  # over all trials
    correct_without_target: Rate  # the part of `correct` earned by choosing nothing
    error_px: Percentiles
    error_deg: Percentiles
    reacquisition_s: Percentiles
    never_reacquired: int
    false_activations: FalseActivations
    drift: list[Block]


class Results(BaseModel):
    pooled: Metrics
    participants: dict[str, Metrics]
    devices: dict[str, Metrics]
    sessions: dict[str, Metrics]


class Cost(BaseModel):
    candidate: str
    host: str
    trials: int  # for a run, all of its frames
    latency_ms: Percentiles | None = None
    ms_per_frame: float | None = None  # a run works offline, so it has no latency
    cpu_percent: float | None = None  # of one core
    peak_memory_mb: float | None = None
    model_calls: int | None = None


class Difference(BaseModel):
    """`first` minus `second`, paired by participant."""

    first: str
    second: str
    split: Split
    metric: str
    units: Units
    mean: float | None
    interval: Interval | None
    verdict: str


class SweepStep(BaseModel):
    threshold: float
    correct: Rate
    wrong: Rate
    abstained: Rate


class Tuning(BaseModel):
    candidate: str
    setting: str
    frozen_at: float
    development: list[SweepStep]


class Protocol(BaseModel):
    version: str
    gazerange: str
    study_sha256: str
    minimum_exposure_s: float
    minimum_participants: int
    block_s: float
    tuning: str


class Comparison(BaseModel):
    question: str
    candidates: list[Candidate]
    sessions: list[Session]
    development_only: bool
    metrics: dict[Split, dict[str, Results]]  # then by candidate
    costs: list[Cost]
    differences: list[Difference]
    tuning: list[Tuning]
    negative_and_null_results: list[str]
    limitations: list[str]
    protocol: Protocol
    non_claims: list[str]
