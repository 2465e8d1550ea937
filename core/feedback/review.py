"""All that is known about one practice recording. Measures and moments are derived from it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tenor.core.project.schemes import PALETTE

Mode = Literal["consultation", "monologue"]
Source = Literal["channels", "imported", "sound"]
Kind = Literal["strength", "try", "listen"]

LONGEST_HOURS = 2
CONTOUR_STEP = 0.1
"""The seconds between the values of a review's pitch and loudness."""

SOURCES: dict[Source, str] = {
    "channels": "Who spoke when comes from the recording's separate channels.",
    "imported": "Who spoke when comes from imported turns.",
    "sound": "Who spoke when was worked out from the sound, and may hold mistakes.",
}
KINDS: dict[Kind, str] = {
    "strength": "Strength",
    "try": "Something to try",
    "listen": "Worth a listen",
}
PRACTICE_AID = "This is a practice aid. It gives no grade, and is not an assessment."

_COLOURS = (PALETTE[7], PALETTE[8], *PALETTE[9:], *PALETTE[:5])


class Sounded(NamedTuple):
    """How a few seconds sounded to a model. `label` is empty where it was not sure."""

    start: float
    end: float
    label: str


class Turn(NamedTuple):
    """A stretch of one person's speech. Turns may overlap.

    Attributes:
        speaker: a place in the review's `speakers`.
        text: words only, with no mark-up.
        fixed: a person has said who speaks.
        voice: where it lies among this recording's voices, if the speakers came from the sound.
    """

    speaker: int
    start: float
    end: float
    text: str = ""
    fixed: bool = False
    voice: tuple[float, ...] = ()
    sounded: tuple[Sounded, ...] = ()

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Moment(NamedTuple):
    """A span to replay.

    Attributes:
        key: names it for as long as its rule picks the same place.
        why: empty for one that the trainer added.
    """

    key: str
    kind: Kind
    title: str
    start: float
    end: float
    why: str = ""


class RibbonModel(NamedTuple):
    """The model behind the ribbon: its name, its measured score in words, and its colours."""

    name: str
    score: str
    colours: dict[str, str]


@dataclass(frozen=True)
class Review:
    """Attributes:
    learner: the speaker whom the feedback is for. `person` is their name across attempts.
    recording: its name in the project that stores this review.
    date: when it was recorded, in ISO form.
    words: `typed`, `recognised`, or empty where there is no transcript.
    language: a code or name that the user gave; empty where it is judged from the words.
    speech: where anyone is heard to speak; empty without sound.
    pitch: semitones above 100 Hz, None where the sound is not voiced.
    loudness: decibels, full scale.
    verdicts: whether the overlap at a `time_key` was an interruption, as the trainer says.
    comments: by a moment's key; under the empty key, on the whole attempt.
    """

    title: str
    mode: Mode
    source: Source
    seconds: float
    speakers: tuple[str, ...]
    turns: tuple[Turn, ...]
    learner: int = 0
    recording: str = ""
    person: str = ""
    date: str = ""
    words: str = ""
    language: str = ""
    synthetic: bool = False
    speech: tuple[tuple[float, float], ...] = ()
    pitch: tuple[float | None, ...] = ()
    loudness: tuple[float, ...] = ()
    ribbon: RibbonModel | None = None
    verdicts: dict[str, bool] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    dropped: tuple[str, ...] = ()
    added: tuple[Moment, ...] = ()

    def turns_of(self, speaker: int) -> list[Turn]:
        return [turn for turn in self.turns if turn.speaker == speaker]

    def talk_seconds(self, speaker: int) -> float:
        return sum(b - a for a, b in union([(t.start, t.end) for t in self.turns_of(speaker)]))

    @property
    def patient(self) -> int | None:
        """Of the others, the one who talks most."""
        others = [i for i in range(len(self.speakers)) if i != self.learner]
        return max(others, key=self.talk_seconds, default=None)


def colour_of(speaker: int) -> str:
    return _COLOURS[speaker % len(_COLOURS)]


def time_key(seconds: float) -> str:
    return f"{seconds:.2f}"


def union(spans: list[tuple[float, float]], gap: float = 0.0) -> list[tuple[float, float]]:
    """Join the spans that overlap, or lie no more than `gap` apart."""
    joined: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= gap:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def in_order(turns: list[Turn]) -> tuple[Turn, ...]:
    return tuple(sorted(turns, key=lambda turn: (turn.start, turn.end, turn.speaker)))
