"""Making one recording's anonymised copy."""

import hashlib
import logging
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ValidationError

from gazerange.arrays import Image
from gazerange.cache import Cache
from gazerange.detections import Detection
from gazerange.errors import InputError
from gazerange.files import replace, write_text
from gazerange.hashing import check_unchanged
from gazerange.inference.task import HashedVideo
from gazerange.progress import Progress
from gazerange.recordings.cloud_writer import VIDEO_NAME, write_cloud_tables
from gazerange.recordings.discovery import open_recording
from gazerange.recordings.names import comparable
from gazerange.recordings.video import Video
from gazerange.recordings.video_writer import write_video
from gazerange.runner import Runner
from gazerange.sharing.contact_sheets import write_contact_sheets
from gazerange.sharing.copy_names import CopyNames
from gazerange.sharing.mosaic import boxes_to_cover, cover
from gazerange.sharing.search import Search

RECORD_NAME = "anonymised.json"
WORK_NAME = ".anonymising"  # boxes found so far, and the copy being written
PRESET = "superfast"  # x264's: half the time of "veryfast", for files a third larger

log = logging.getLogger(__name__)


class CopyRecord(BaseModel):
    """How a copy was made. It travels with the copy, so it holds no path or name."""

    original_video_sha256: str
    # Those of a detector that was not needed are None.
    detector_sha256: str | None = None
    detector_revision: str | None = None
    min_score: float | None = None
    face_detector_sha256: str | None = None
    min_face_score: float | None = None
    frames: int
    frames_covered: int
    frames_with: dict[str, int]  # by phrase, before boxes are held


class Copy(CopyRecord):
    folder: Path
    contact_sheets: list[Path]


@dataclass
class Copier:
    search: Search
    out: Path
    names: CopyNames
    runner: Runner
    progress: Progress
    taken: set[str] = field(default_factory=set)  # the copies' folder names

    def copy(self, name: str, original: Path) -> Copy:
        recording = open_recording(original)
        video = recording.require_video()
        hashed = HashedVideo.of(video, self._cache)
        video_sha256 = hashlib.sha256(hashed.sha256.replace("+", "").encode()).hexdigest()
        target = self._free_folder(self.names.folder(name, recording, video_sha256), video_sha256)

        def progress(things: str, share: float) -> None:
            self.progress(f"Searching {name} for {things}", share, 1)

        found = self.search.run(hashed, recording.frame_times_ns, self._cache, self.runner, progress)
        record = self._record(name, video_sha256, found)

        # Written aside, so that a folder in `out` is always a whole copy.
        draft = self.out / WORK_NAME / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        frames = self._covered(name, video, found)
        # With the tag, since the gaze may be in the turned picture.
        write_video(draft / VIDEO_NAME, frames, recording.frame_times_ns, PRESET, video.rotations[0])
        check_unchanged(hashed.versions)  # or the boxes would be another video's
        write_cloud_tables(draft, self.names.without_names(name, recording))
        sheets = write_contact_sheets(draft, Video((draft / VIDEO_NAME,)), found)
        write_text(draft / RECORD_NAME, record.model_dump_json(indent=2))
        if not target.exists() and (earlier := self._earlier_copy(original, video_sha256)):
            replace(earlier, target)
        self.names.key.add("recording", str(original), target.name)
        self.names.key.save()
        _move(draft, target)
        return Copy(**record.model_dump(), folder=target, contact_sheets=[target / sheet for sheet in sheets])

    @property
    def _cache(self) -> Cache:
        return Cache(self.out / WORK_NAME / "store")

    def _free_folder(self, wanted: str, video_sha256: str) -> Path:
        """Only an earlier copy of the same video may be written over."""
        name, number = wanted, 1
        while comparable(name) in self.taken:
            number += 1
            name = f"{wanted}-{number}"
        self.taken.add(comparable(name))
        target = self.out / name
        if target.exists() and _original_of(target) != video_sha256:
            raise InputError(f"{target}: exists, and is not a copy of this recording. Give another folder.")
        return target

    def _earlier_copy(self, original: Path, video_sha256: str) -> Path | None:
        """One under another name, which may be a person's and must not stay among what is shared."""
        others = set(self.taken)
        for path, copy_name in self.names.key.codes("recording").items():
            if Path(path) != original and Path(path).exists():
                others.add(comparable(copy_name))
        for folder in sorted(self.out.iterdir()):
            if comparable(folder.name) not in others and _original_of(folder) == video_sha256:
                return folder
        return None

    def _record(self, name: str, video_sha256: str, found: Sequence[Sequence[Detection]]) -> CopyRecord:
        frames_with = {
            phrase: sum(any(detection.name == phrase for detection in frame) for frame in found)
            for phrase in self.search.phrases
        }
        if not any(frames_with.values()):
            log.warning("%s: nothing was found, so nothing in its copy is covered.", name)
        record = CopyRecord(
            original_video_sha256=video_sha256,
            frames=len(found),
            frames_covered=sum(bool(boxes_to_cover(found, index)) for index in range(len(found))),
            frames_with=frames_with,
        )
        if pin := self.search.detector:
            record.detector_sha256, record.detector_revision = pin.sha256, pin.revision
            record.min_score = self.search.min_score
        if pin := self.search.face_detector:
            record.face_detector_sha256, record.min_face_score = pin.sha256, self.search.min_face_score
        return record

    def _covered(self, name: str, video: Video, found: Sequence[Sequence[Detection]]) -> Iterator[Image]:
        for frame_index, image in video.frames(range(len(found))):
            yield cover(image, boxes_to_cover(found, frame_index))
            self.progress(f"Writing {name}", frame_index + 1, len(found))


def _original_of(copy: Path) -> str | None:
    try:
        return CopyRecord.model_validate_json((copy / RECORD_NAME).read_bytes()).original_video_sha256
    except (OSError, ValidationError):
        return None


def _move(draft: Path, target: Path) -> None:
    if not target.exists():
        replace(draft, target)
        return
    # File by file, which keeps whatever the user has added to the earlier copy. The record goes last.
    for path in sorted(draft.iterdir(), key=lambda path: path.name == RECORD_NAME):
        replace(path, target / path.name)
    draft.rmdir()
