"""A pack is given away, so it has codes for names. Their key stays in the run."""

import secrets

from gazerange.errors import InputError
from gazerange.privacy.key import Key
from gazerange.privacy.scrubber import SEVERAL, Scrubber
from gazerange.runs.label_sets import refuse_personal_labels
from gazerange.runs.run import Run
from gazerange_annotate.choices import Choice
from gazerange_annotate.worklist import Worklist

KEY_NAME = "pack-key.csv"
KIND = "recording"


def recording_codes(run: Run, worklist: Worklist) -> dict[str, str]:
    """By name. Codes are random, so that one from another run's pack never stands for a recording here."""
    key = Key(run.folder / KEY_NAME)
    codes = {
        name: key.code(KIND, name, lambda: f"{KIND}-{secrets.token_hex(3)}") for name in worklist.sources
    }
    key.save()
    return codes


def scrubbed_texts(run: Run, worklist: Worklist) -> dict[str, object]:
    """The job's hints and instructions. A scene's objects may be called after people."""
    # A participant who is known only by a folder's name, such as `desk`, is no word of the scene.
    people = [entry.participant for name, entry in run.recordings.items() if entry.participant != name]
    people += [source.wearer for source in worklist.sources.values() if source.wearer]
    scrubber = Scrubber(dict.fromkeys(people, SEVERAL))
    refuse_personal_labels(run, scrubber, "Rename the label, or annotate without --pack.")
    return {
        "hints": {label: scrubber.scrubbed(hint) for label, hint in worklist.job.hints.items()},
        "instructions": scrubber.scrubbed(worklist.job.instructions),
    }


def with_names(run: Run, choices: list[Choice], source: str) -> list[Choice]:
    """Ids such as P07 have no code, and nor has any recording in a pack from the first release."""
    name_of = {code: name for name, code in Key(run.folder / KEY_NAME).codes(KIND).items()}
    named = []
    for choice in choices:
        name = name_of.get(choice.recording, choice.recording)
        if name not in run.recordings:
            raise InputError(
                f"{source}: the run has no recording '{name}', so these labels were made for another run. "
                f"If that had the same recordings, copy its {KEY_NAME} into {run.folder}."
            )
        named.append(choice.model_copy(update={"recording": name}))
    return named
