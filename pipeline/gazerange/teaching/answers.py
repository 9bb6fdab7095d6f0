"""The scene and its codes as they stand on disk, which an editor or another page may change at any time."""

from dataclasses import dataclass
from functools import cached_property

from gazerange.hashing import Versions, versions_of
from gazerange.scenes.codes import SKIP, CodeRow, scene_rows, table_path
from gazerange.scenes.editing import SceneFile
from gazerange.scenes.scene import Scene
from gazerange.teaching.fixations import Fixation, Place, StudyFixations


@dataclass(frozen=True, eq=False)
class Answers:
    scene: Scene  # a draft
    rows: list[CodeRow]  # in the order in which they were made, skipped ones too
    versions: Versions  # of the files, before they were read
    study: StudyFixations

    @classmethod
    def read(cls, file: SceneFile, study: StudyFixations) -> "Answers":
        versions = versions_of(path for path in (file.path, table_path(file)) if path.exists())
        return cls(file.draft(), scene_rows(file), versions, study)

    def is_current(self, file: SceneFile) -> bool:
        present = [path for path in {file.path, *self.versions} if path.exists()]
        return versions_of(present) == self.versions

    @cached_property
    def codes(self) -> dict[Place, str]:
        return {Place.of(row.code): row.code.label for row in self.rows if row.code.label != SKIP}

    @cached_property
    def row_of(self) -> dict[Fixation, CodeRow]:
        """The last row for each fixation of this study."""
        return {fixation: row for row in self.rows if (fixation := self.study.holding(row.code))}

    @cached_property
    def asked(self) -> dict[Fixation, str]:
        """How each answered fixation was chosen."""
        return {fixation: row.chosen_by for fixation, row in self.row_of.items()}

    @cached_property
    def examples_key(self) -> str:
        """Changes when the examples have to be learnt again."""
        return self.scene.model_dump_json(exclude={"codes"})
