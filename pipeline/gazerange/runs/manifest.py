"""run.json: everything that shaped a run's tables."""

from pathlib import Path

from pydantic import BaseModel

from gazerange.detections import Point
from gazerange.host import Host
from gazerange.labels import Method
from gazerange.models.detectors import Precision
from gazerange.models.pin import ModelPin
from gazerange.paths import PortablePath
from gazerange.recordings.identity import RecordingRow
from gazerange.recordings.recording import Recording
from gazerange.runs.given_files import GivenFiles
from gazerange.scenes.scene import Scene

FORMAT_VERSION = 2


class AnchorCases(BaseModel):
    """The paper's Table 3: frames in each case."""

    both: int = 0
    far_only: int = 0
    near_only: int = 0
    neither: int = 0


class Table3(BaseModel):
    before_estimation: AnchorCases
    after_estimation: AnchorCases


class DioptreFit(BaseModel):
    """The line from a wearer's vergence to dioptres, as far as it could be fitted."""

    fixations: int
    used: bool = False  # false where it abstains throughout
    range_dioptres: tuple[float, float] | None = None
    offset_deg: float | None = None
    gain_deg_per_dioptre: float | None = None
    held_out_error_dioptres: float | None = None  # mean absolute, over fixations
    note: str = ""


class VergenceFit(BaseModel):
    """How well a wearer's vergence told the distances apart on fixations it was not fitted to."""

    fixations: int
    classes: list[str] = []  # those it may name; empty where it abstains throughout
    held_out_correct: int = 0
    note: str = ""
    dioptres: DioptreFit | None = None  # None without eye states or metres


class RecordingEntry(BaseModel):
    path: PortablePath
    error: str | None = None  # if set, the recording has no tables
    format: str = ""
    participant: str = ""
    session: str = ""
    task: str = ""
    sha256: dict[str, str] = {}  # by path within the recording
    gaze_in: str = ""
    gaze_offset_px: Point = (0.0, 0.0)
    frames: int = 0
    fixations: int = 0
    fixations_detected: bool | None = None  # false for the tracker's own; None in format 1, as is `events`
    events: dict[str, list[int]] | None = None  # times in ns, by name
    labels: dict[str, int] = {}  # frames by distance
    unassigned: dict[str, int] = {}  # frames by reason
    table3: Table3 | None = None
    depth_scale: float | None = None  # by which the depth model's metres were multiplied
    vergence: VergenceFit | None = None
    warnings: list[str] = []
    model_calls: dict[str, int] = {}  # made by the latest labelling; 0 where the store had the answer
    relabelled: bool = False  # the store held earlier work on this video, so the timings are too low
    labelling_s: float = 0.0  # without start-up and loading models
    model_loading_s: float = 0.0
    cpu_s: float = 0.0  # of `labelling_s`, over all cores and workers
    peak_memory_mb: float = 0.0  # of the largest process, up to the end of this recording

    @property
    def row(self) -> RecordingRow:
        """What a user can say of the recording."""
        return RecordingRow(self.participant, self.session, self.task, self.gaze_offset_px, self.gaze_in)

    def adjusted(self, recording: Recording) -> Recording:
        """With the gaze where the user said that it is."""
        return recording.with_gaze_in(self.gaze_in).with_gaze_offset(self.gaze_offset_px)

    def failed(self, error: str, earlier: "RecordingEntry | None") -> "RecordingEntry":
        """It keeps its settings, and what identifies the recording that people may have labelled."""
        known = earlier.model_dump(include={"sha256", "frames", "fixations"}) if earlier else {}
        return RecordingEntry(path=self.path, error=error, **vars(self.row), **known)


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    created: str
    method: Method
    scene: Scene
    detections: PortablePath | None = None
    detections_sha256: dict[str, str] = {}
    depth: PortablePath | None = None
    depth_sha256: dict[str, str] = {}
    examples_sha256: dict[PortablePath, str] = {}  # the video of each recording that an example comes from
    models: dict[str, ModelPin] = {}  # by role: detector, segmenter, matcher, depth
    libraries: dict[str, str] = {}
    host: Host | None = None
    device: str | None = None  # None where no model was needed
    precision: Precision = "float32"
    store: PortablePath = Path("store")
    rerun_of: PortablePath | None = None
    recordings: dict[str, RecordingEntry] = {}

    @property
    def given_files(self) -> dict[str, GivenFiles]:
        """By the option that gave them."""
        given = {}
        if self.detections:
            given["detections"] = GivenFiles(self.detections, ".jsonl", self.detections_sha256)
        if self.depth:
            given["depth"] = GivenFiles(self.depth, ".csv", self.depth_sha256)
        return given

    def given_file(self, option: str, name: str) -> Path | None:
        """One recording's."""
        return self.given_files[option].file_of(name) if option in self.given_files else None

    @property
    def is_from_given_files(self) -> bool:
        """Whether they take the models' place. With other rules than `depth`, --depth only adds metres."""
        return ("depth" if self.scene.rule == "depth" else "detections") in self.given_files
