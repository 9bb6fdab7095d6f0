"""The fixations that every annotator of a run is shown."""

import hashlib
from collections.abc import Iterable
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from gazerange.errors import InputError
from gazerange.files import read_text, write_text
from gazerange.runs.run import Run

SAMPLE_NAME = "sample.json"
MAX_NAMED = 10

Member = TypeVar("Member")


class Sample(BaseModel):
    seed: int
    fixations: dict[str, list[int]]  # ids, by recording
    # The first release stored none of these.
    drawn_from: list[str] | None = None  # the run's recordings at the time
    participants: int | None = None  # the sizes that were asked for
    per_recording: int | None = None

    def holds(self, other: "Sample") -> bool:
        return all(set(ids) <= set(self.fixations.get(name, ())) for name, ids in other.fixations.items())

    def left_out(self, run: Run) -> str:
        """A sentence on recordings that had no chance of being drawn, or nothing."""
        names = [name for name in run.recordings if name not in (self.drawn_from or self.fixations)]
        if not names:
            return ""
        listed = ", ".join(names[:MAX_NAMED]) + (", ..." if len(names) > MAX_NAMED else "")
        cause = (
            "Added after the sample was drawn, and so left out" if self.drawn_from else "Not in the sample"
        )
        sizes = {"--participants": self.participants, "--fixations": self.per_recording}
        options = " ".join(f"{option} {size}" for option, size in sizes.items() if size)
        return (
            f"{cause}: {listed}. To draw from them too, run annotate with "
            f"{options or 'the same or larger sizes and'} --seed {self.seed}."
        )


def stored_sample(run: Run) -> Sample | None:
    path = run.folder / SAMPLE_NAME
    try:
        return Sample.model_validate_json(read_text(path)) if path.exists() else None
    except ValidationError:
        raise InputError(f"{path}: damaged. Delete it and draw the sample again.") from None


def shared_sample(run: Run, participants: int | None, fixations: int | None, seed: int) -> Sample | None:
    """The run's stored sample, drawn or enlarged first if sizes are given. None stands for everything."""
    path, stored = run.folder / SAMPLE_NAME, stored_sample(run)
    if participants is None and fixations is None:
        return stored
    drawn = draw_sample(run, participants, fixations, seed, stored)
    if stored and not drawn.holds(stored):
        raise InputError(
            f"{path}: annotators already share another sample (seed {stored.seed}). Leave out --participants "
            "and --fixations to use it, give larger numbers to extend it, or delete that file to start anew."
        )
    write_text(path, drawn.model_dump_json() + "\n")
    return drawn


def draw_sample(
    run: Run, participants: int | None, fixations: int | None, seed: int, stored: Sample | None = None
) -> Sample:
    """So many participants, and so many fixations of each of their recordings; None is all of them."""
    if any(size is not None and size < 1 for size in (participants, fixations)):
        raise InputError("A sample needs at least 1 participant and 1 fixation.")
    owner = {name: entry.participant or name for name, entry in run.recordings.items()}
    chosen = set(_draw(set(owner.values()), participants, str(seed)))
    if stored and stored.seed == seed:
        # Newcomers may be drawn in place of participants whom people have labelled already. Those stay.
        earlier = {owner[name] for name in stored.fixations if name in owner}
        if participants is None or participants >= (stored.participants or len(earlier)):
            chosen |= earlier
    sampled = {}
    for name in (name for name in owner if owner[name] in chosen):
        table = run.fixation_labels(name, "fixation_id", "frames")
        ids = table.loc[table["frames"] > 0, "fixation_id"].tolist()
        sampled[name] = sorted(_draw(ids, fixations, f"{seed}/{name}"))
    return Sample(
        seed=seed,
        fixations=sampled,
        drawn_from=list(owner),
        participants=participants,
        per_recording=fixations,
    )


def _draw(members: Iterable[Member], size: int | None, salt: str) -> list[Member]:
    """Ranked by hash, so a draw is the same in every version and a larger one holds the smaller."""
    return sorted(members, key=lambda member: hashlib.sha256(f"{salt}/{member}".encode()).digest())[:size]
