"""Whether an analysis still describes its runs."""

import hashlib
from pathlib import Path

from gazerange.analysis.results import Analysis
from gazerange.files import sha256_of
from gazerange.runs.run import FRAME_TABLE_NAME, MANIFEST_NAME, Run


def labels_digest(run: Run) -> str:
    """Changes with any label, and with whom or what a recording is said to be of."""
    described = [
        (name, entry.participant, entry.session, entry.task, sha256_of(run.folder / name / FRAME_TABLE_NAME))
        for name, entry in sorted(run.recordings.items())
    ]
    return hashlib.sha256(repr(described).encode()).hexdigest()


def is_current(analysis: Analysis, run: Run) -> bool:
    """`run` may have moved since. Other runs in the analysis are checked where they can still be found."""
    digests = {Path(folder): digest for folder, digest in analysis.runs.items()}
    own = digests.pop(analysis.folder.parent, None)
    return own == labels_digest(run) and all(
        labels_digest(Run.open(folder)) == digest
        for folder, digest in digests.items()
        if (folder / MANIFEST_NAME).is_file()
    )
