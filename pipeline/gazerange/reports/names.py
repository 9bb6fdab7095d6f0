"""What a run's report calls people, recordings and the like: by codes, or by their names."""

from collections.abc import Mapping

from gazerange.analysis.results import NO_EYE_STATES
from gazerange.labels import are_distances
from gazerange.privacy.key import Key
from gazerange.privacy.messages import shareable
from gazerange.privacy.scrubber import Scrubber
from gazerange.privacy.words import is_neutral
from gazerange.recordings.folder import is_video_name
from gazerange.runs.label_sets import labels_of, refuse_personal_labels
from gazerange.runs.manual import annotators
from gazerange.runs.run import Run
from gazerange.summaries.results import Notice
from gazerange.validation.results import Validation

KEY_NAME = "report-key.csv"


class Names:
    """Everything under its own name, for a report that is not to be shared."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.subject = "Viewing distance" if are_distances(labels_of(run)) else "Gaze labels"

    def title(self) -> str:
        return f"{self.subject}: {self.run.folder.name}"

    def recording(self, name: str) -> str:
        return name

    def participant(self, name: str) -> str:
        return name

    def setting(self, name: str) -> str:
        return name

    def scene_text(self, text: str) -> str:
        return text

    def notice(self, notice: Notice) -> str:
        return str(notice)

    def warning(self, name: str, warning: str) -> str:
        return warning

    def validation(self, validation: Validation) -> Validation:
        return validation

    def notes(self, notes: list[str]) -> list[str]:
        return notes


class Codes(Names):
    def __init__(self, run: Run, key: Key, wearers: Mapping[str, str | None]) -> None:
        """`wearers` are the names in the trackers' files, by recording."""
        super().__init__(run)
        self.key = key
        people = {annotator: key.code("annotator", annotator) for annotator in annotators(run)}
        for name, entry in run.manifest.recordings.items():
            self.recording(name)
            code = self.participant(entry.participant)
            # A participant who is known only by a folder's name, such as `desk`, is no word of the scene.
            if entry.participant != name:
                people[entry.participant] = code
            if wearer := wearers.get(name):
                people[wearer] = code
                if wearer != entry.participant:
                    key.add("wearer", wearer, code)
        # The key remembers wearers whose recordings have since gone out of reach.
        self.people = Scrubber(people | key.codes("wearer"))
        refuse_personal_labels(run, self.people, "Rename the label, or give --keep-names.")

    def title(self) -> str:
        return super().title() if is_neutral(self.run.folder.name) else self.subject

    def recording(self, name: str) -> str:
        return name if is_neutral(name) else self.key.code("recording", name)

    def participant(self, name: str) -> str:
        return self.key.code("participant", name)

    def setting(self, name: str) -> str:
        """A task from the user's table is kept. Other settings are called after a folder."""
        if any(name == entry.task and name not in entry.path.name for entry in self.run.recordings.values()):
            return self.scene_text(name)
        return name if is_neutral(name) else self.key.code("setting", name)

    def scene_text(self, text: str) -> str:
        return self.people.scrubbed(text)

    def notice(self, notice: Notice) -> str:
        """An error may quote any path, event or cell, so it goes only to the terminal."""
        return str(Notice(self.recording(notice.recording), notice.what))

    def warning(self, name: str, warning: str) -> str:
        return self.people.scrubbed(shareable(warning, filter(is_video_name, self.run.entry(name).sha256)))

    def validation(self, validation: Validation) -> Validation:
        scores = validation.summary.annotators
        coded = {self.key.code("annotator", name): score for name, score in scores.items()}
        from_table = validation.chosen_annotators is None
        return validation.model_copy(
            update={
                "reference": "a table of labels" if from_table else validation.reference,
                "participants": {
                    self.participant(name): group for name, group in validation.participants.items()
                },
                "summary": validation.summary.model_copy(update={"annotators": coded}),
                "not_validated": list(map(self.recording, validation.not_validated)),
            }
        )

    def notes(self, notes: list[str]) -> list[str]:
        """An analysis lists recordings of other runs too, which have no code here."""
        return [f"{NO_EYE_STATES} some recordings." if NO_EYE_STATES in note else note for note in notes]
