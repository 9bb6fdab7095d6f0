"""A whole run's summary, before anything is written."""

from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from gazerange.progress import Progress, silent
from gazerange.rules.events import comparable_name
from gazerange.runs.label_sets import labels_of
from gazerange.runs.run import Run
from gazerange.scenes.parts import TaskEvents
from gazerange.summaries.blind_sample import BlindCodes
from gazerange.summaries.conditions import Conditions
from gazerange.summaries.estimates import MIN_CODES, design_of, estimate_shares, fixations_for
from gazerange.summaries.recording import RecordingSummary, summarise_recording
from gazerange.summaries.results import ALL, TABLES, BlindSample, Estimate, Notice
from gazerange.summaries.settings import Settings

MAX_SHOWN_CONDITIONS = 30
DECIMALS = 9  # seconds to the nanosecond, without the noise of their sums


@dataclass(frozen=True)
class RunSummary:
    settings: Settings
    recordings: list[RecordingSummary]
    estimates: list[Estimate]
    by_participant: dict[str, list[Estimate]]
    shown_conditions: list[str]  # those for figures and pages
    sample: BlindSample | None
    notices: list[Notice]

    @classmethod
    def of(
        cls, run: Run, conditions: Conditions, settings: Settings, progress: Progress = silent
    ) -> "RunSummary":
        codes, recordings = BlindCodes(run), list[RecordingSummary]()
        by_participant = defaultdict(list)
        for name in run.recordings:
            recordings.append(summarise_recording(run, name, settings, conditions, codes))
            by_participant[recordings[-1].participant].append(recordings[-1])
            progress("Reading labels", len(recordings), len(run.recordings))

        def estimates_of(some: list[RecordingSummary]) -> list[Estimate]:
            parts = (estimate_shares(some, name, labels_of(run), settings.width) for name in conditions.names)
            return [estimate for part in parts for estimate in part]

        estimates = estimates_of(recordings)
        notices = [*conditions.notices, *codes.notices, *_trial_notices(recordings)]
        if any(recording.codes for recording in recordings) and not all(one.corrected for one in estimates):
            need = f"{MIN_CODES} codes in it, and from two participants unless every recording has some"
            notices.append(Notice("", f"To be corrected, a condition needs {need}"))
        shown = _shown_conditions(run, estimates, recordings)
        if len(shown) > MAX_SHOWN_CONDITIONS:
            what = f"Only the first {MAX_SHOWN_CONDITIONS} conditions are shown, but the tables hold them all"
            notices.append(Notice("", what))
        return cls(
            settings=settings,
            recordings=recordings,
            estimates=estimates,
            by_participant={name: estimates_of(own) for name, own in by_participant.items()},
            shown_conditions=shown[:MAX_SHOWN_CONDITIONS],
            sample=_sample(recordings, estimates, codes),
            notices=list(dict.fromkeys(notices)),
        )

    def table(self, name: str) -> pd.DataFrame:
        if name == "estimates":
            rows = [vars(estimate) for estimate in self.estimates]
        elif name == "participant_estimates":
            rows = [
                vars(one) | {"participant": who} for who, own in self.by_participant.items() for one in own
            ]
        else:
            rows = [row for recording in self.recordings for row in recording.rows[name]]
        return pd.DataFrame(rows, columns=TABLES[name].split(",")).round(DECIMALS)


def _sample(
    recordings: list[RecordingSummary], estimates: list[Estimate], codes: BlindCodes
) -> BlindSample | None:
    if not any(estimate.corrected for estimate in estimates):
        return None
    coded = [recording for recording in recordings if recording.codes]
    more = max(estimate.more_codes or 0 for estimate in estimates)
    drawn_sizes = map(len, codes.drawn.fixations.values()) if codes.drawn else ()  # a sample only grows
    return BlindSample(
        codes=sum(recording.codes for recording in coded),
        recordings=len(coded),
        participants=len({recording.participant for recording in coded}),
        coders=len(codes.coders),
        more_codes=more,
        fixations_each=max([fixations_for(design_of(recordings), more), *drawn_sizes]),
        seed=codes.drawn.seed if codes.drawn else 0,
    )


def _trial_notices(recordings: list[RecordingSummary]) -> list[Notice]:
    return [
        Notice(
            recording.name,
            "has a trial with no frame in the task",
            f"See '{row['condition']}' in trials.csv.",
        )
        for recording in recordings
        for row in recording.rows["trials"]
        if not row["of_seconds"]
    ]


def _shown_conditions(run: Run, estimates: list[Estimate], recordings: list[RecordingSummary]) -> list[str]:
    """`task` is left out where it only repeats `all`."""
    names = list(dict.fromkeys(estimate.condition for estimate in estimates if estimate.of_seconds))
    if run.manifest.scene.task.names != TaskEvents().names:
        return names
    repeated = {name for one in recordings for name, part in one.conditions.items() if part.trials > 1}
    return [name for name in names if name == ALL or name in repeated or comparable_name(name) != "task"]
