"""What an anonymised copy, its wearer and its events are called."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from gazerange.privacy.key import Key
from gazerange.privacy.words import is_neutral
from gazerange.recordings.identity import identify
from gazerange.recordings.recording import Recording

# The ending stays, so that the two events of a pair can still be told as such.
EVENT_ENDING = re.compile(r"(.+?)([ ._-](?:start|begin|end|stop))?", re.IGNORECASE | re.DOTALL)
MAX_EVENT_DIGITS = 6  # more may be a date of birth or a telephone number


@dataclass(frozen=True)
class CopyNames:
    key: Key
    keep_events: Sequence[str] = ()  # names, in which * stands for any text
    keep_folder_names: bool = False

    def participant(self, name: str, recording: Recording) -> str | None:
        """The code under which `label` will group the copy; None leaves that to its folder's name."""
        participant = identify(recording, name=name).participant
        if recording.wearer and participant != recording.wearer:
            self.key.add("wearer", recording.wearer, participant)
        if recording.wearer or participant != name:
            return self.key.code("participant", participant, _random_code)
        if is_neutral(name):
            return None
        # Two studies may each have a `walk`, by different people.
        return self.key.code("unnamed wearer", str(recording.path), _random_code)

    def folder(self, name: str, recording: Recording, video_sha256: str) -> str:
        """A folder's name may name anyone, and some trackers do not say who the wearer is."""
        if is_neutral(name):
            return name
        if self.keep_folder_names:
            return self.key.scrubber().scrubbed(name)
        who = identify(recording, name=name)
        # With the gaze, since one video may come with gaze from several sources.
        content = video_sha256.encode() + recording.gaze[["x_px", "y_px"]].to_numpy().tobytes()
        participant, digest = self.participant(name, recording), hashlib.sha256(content).hexdigest()[:6]
        if who.task:  # in the pattern that `label` reads a task and a session from
            task, session = self._coded("task", who.task), self._coded("session", who.session)
            return f"{task}_{participant}_{session}_{digest}"
        return f"{participant}_{digest}"

    def without_names(self, name: str, recording: Recording) -> Recording:
        scrubber, events = self.key.scrubber(), {}
        for event in recording.events["name"].unique():
            events[event] = scrubber.scrubbed(event) if self._is_kept(event) else self._event_code(event)
        renamed = recording.events.assign(name=recording.events["name"].map(events))
        return replace(recording, wearer=self.participant(name, recording), events=renamed)

    def _is_kept(self, event: str) -> bool:
        """Case and outer spaces are ignored, as they are where a scene names an event."""
        patterns = [pattern.strip().casefold().replace("[", "[[]") for pattern in self.keep_events]
        return any(fnmatchcase(event.strip().casefold(), pattern) for pattern in patterns)

    def _event_code(self, event: str) -> str:
        if sum(map(str.isdigit, event)) <= MAX_EVENT_DIGITS and is_neutral(event):
            return event
        parts = EVENT_ENDING.fullmatch(event.strip().casefold())
        assert parts
        return self.key.code("event", parts[1]) + (parts[2] or "")

    def _coded(self, kind: str, text: str) -> str:
        return text if is_neutral(text) else self.key.code(kind, text)


def _random_code() -> str:
    """Not counted from one, so that copies made apart can be pooled without merging two people."""
    return f"P{secrets.randbelow(10**6):06}"
