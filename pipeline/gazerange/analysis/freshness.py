"""What an analysis records of a run, by which a report tells whether it is out of date."""

import hashlib

from gazerange.files import sha256_of
from gazerange.runs.run import FRAME_TABLE_NAME, Run


def labels_digest(run: Run) -> str:
    """Changes with any label, and with whom or what a recording is said to be of."""
    described = [
        (name, entry.participant, entry.session, entry.task, sha256_of(run.folder / name / FRAME_TABLE_NAME))
        for name, entry in sorted(run.recordings.items())
    ]
    return hashlib.sha256(repr(described).encode()).hexdigest()
