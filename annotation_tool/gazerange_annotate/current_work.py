"""What a coding page's server holds. It follows the run, which may be relabelled while the page is open."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from gazerange.progress import Progress, silent
from gazerange.runs.layout import MANIFEST_NAME
from gazerange.runs.run import Run
from gazerange.runs.sample import SAMPLE_NAME
from gazerange_annotate.choices import Choice, ChoiceFiles
from gazerange_annotate.hints import INSTRUCTIONS_NAME
from gazerange_annotate.pictures import PictureCache
from gazerange_annotate.worklist import Worklist


@dataclass(frozen=True)
class Work:
    worklist: Worklist
    files: ChoiceFiles

    @cached_property
    def job_json(self) -> str:
        return self.worklist.job.model_dump_json(exclude_defaults=True)

    @cached_property
    def version(self) -> str:
        """Changes with anything that the page shows."""
        return hashlib.sha256(self.job_json.encode()).hexdigest()[:16]

    def answers(self) -> list[str]:
        """For each item, its saved label or ""."""
        saved = {(row.recording, row.fixation_id): row.label for row in self.files.rows()}
        return [saved.get((item.recording, item.fixation_id), "") for item in self.worklist.job.items]

    def accepts_old_label(self, choice: Choice) -> bool:
        """Whether a reviewer accepted an automatic label that the run no longer has."""
        table = self.files.fixations.get(choice.recording)
        if not choice.accepts or table is None:
            return False
        autos = table.loc[table["fixation_id"] == choice.fixation_id, "auto"]
        return any((auto or "none") != choice.label for auto in autos)


class Session:
    def __init__(self, run: Run, open_work: Callable[[Run, Progress], Work], progress: Progress) -> None:
        self._folder, self._open_work = run.folder, open_work
        self._lock = threading.Lock()
        self._load(progress)

    def current(self) -> tuple[Work, PictureCache]:
        with self._lock:
            if self._file_times() != self._loaded_times:
                earlier = self._pictures
                self._load(silent)
                earlier.close()
            return self.work, self._pictures

    def close(self) -> None:
        self._pictures.close()

    def _load(self, progress: Progress) -> None:
        times = self._file_times()  # first, so that a change during the reading is noticed
        work = self._open_work(Run.open(self._folder), progress)
        answers = work.answers()
        pictures = PictureCache(work.worklist)
        pictures.prepare(answers.index("") if "" in answers else 0)
        self.work, self._pictures, self._loaded_times = work, pictures, times

    def _file_times(self) -> list[int | None]:
        paths = (self._folder / name for name in (MANIFEST_NAME, SAMPLE_NAME, INSTRUCTIONS_NAME))
        return [path.stat().st_mtime_ns if path.exists() else None for path in paths]
