"""What can be counted for each speaker, each with its definition and the spans behind it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

import numpy as np

from tenor.core.feedback import floor, wording
from tenor.core.feedback.dialogue import Dialogue
from tenor.core.feedback.review import CONTOUR_STEP, Review, Turn
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import clock

Span = tuple[float, float]
UNAVAILABLE = "unavailable"
_FEWEST_VALUES = 20


class Value(NamedTuple):
    """A measure of one speaker. `number` is None where it is unavailable, and `note` says why."""

    number: float | None
    spans: Sequence[Span] = ()
    note: str = ""


_NOT_THEIRS = Value(None)


class Unavailable(Exception):
    """The input cannot support a measure. The message says why."""


def _spans(parts: Sequence[Turn] | Sequence[floor.Spell]) -> list[Span]:
    return [(each.start, each.end) for each in parts]


class Conversation(Dialogue):
    """A dialogue with its measures."""

    def contour(self, name: str, speaker: int) -> Floats:
        """Return `pitch` or `loudness` where this speaker alone is voiced, and NaN elsewhere."""
        if not self.review.pitch:
            raise Unavailable("It needs the recording's sound.")
        values = np.array(getattr(self.review, name), float)
        alone = np.zeros(len(values), bool)
        for turn in sorted(self.review.turns, key=lambda turn: turn.speaker != speaker):
            steps = slice(round(turn.start / CONTOUR_STEP), round(turn.end / CONTOUR_STEP))
            alone[steps] = turn.speaker == speaker
        return np.where(alone & np.isfinite(np.array(self.review.pitch, float)), values, np.nan)

    @cached_property
    def values(self) -> list[dict[str, Value]]:
        """For each speaker, the measures of this review's mode, by key."""
        return [
            {each.key: each.of(self, who) for each in measures_of(self.review)}
            for who in range(len(self.review.speakers))
        ]


def variety(values: Floats) -> float | None:
    """Return a standard deviation that stray values do not sway, if there are enough values."""
    kept = values[np.isfinite(values)]
    if len(kept) < _FEWEST_VALUES:
        return None
    low, high = np.percentile(kept, [10, 90])
    return float(high - low) / 2.563


def _worded(c: Conversation, who: int, *, english: bool = False) -> list[Turn]:
    turns = [turn for turn in c.review.turns_of(who) if turn.text]
    if not turns:
        raise Unavailable("It needs a transcript.")
    if english and not c.english:
        raise Unavailable("It is only worked out for English.")
    return turns


def _talk(c: Conversation, who: int) -> Value:
    return Value(c.review.talk_seconds(who), _spans(c.review.turns_of(who)))


def _share(c: Conversation, who: int) -> Value:
    total = sum(map(c.review.talk_seconds, range(len(c.review.speakers))))
    return Value(c.review.talk_seconds(who) / total, _spans(c.review.turns_of(who)))


def _longest(c: Conversation, who: int) -> Value:
    own = [each for each in c.spells if each.speaker == who] or c.review.turns_of(who)
    if not own:
        raise Unavailable("They did not speak.")
    start, end = max(_spans(own), key=lambda span: span[1] - span[0])
    return Value(end - start, [(start, end)])


def _pace(c: Conversation, who: int) -> Value:
    turns = _worded(c, who)
    text = " ".join(turn.text for turn in turns)
    if not wording.is_spaced(text):
        raise Unavailable("This script does not part its words with spaces.")
    return Value(60 * len(wording.words_in(text)) / sum(t.seconds for t in turns), _spans(turns))


def _pauses(c: Conversation, who: int) -> Value:
    spans = [(start, end) for speaker, start, end in c.pauses if speaker == who]
    if c.review.speech:
        return Value(len(spans), spans)
    if not c.pauses:
        raise Unavailable("It needs the sound, or turns that are cut at pauses.")
    return Value(len(spans), spans, "Only those between the imported turns.")


def _wait(c: Conversation, who: int) -> Value:
    pairs = [(a, b) for a, b in c.changes if b.speaker == who]
    if not pairs:
        raise Unavailable("They never spoke straight after someone else.")
    if all(abs(b.start - a.end) < 0.01 for a, b in c.changes) and c.review.source == "imported":
        raise Unavailable("The imported turns leave no gaps.")
    spans = [(min(a.end, b.start), max(a.end, b.start)) for a, b in pairs]
    return Value(median(floor.silence_between(c.review, a, b) for a, b in pairs), spans)


def _interruptions(c: Conversation, who: int) -> Value:
    own = [each for each in c.interruptions if each.by.speaker == who]
    spans = _spans([each.by for each in own if each.counts])
    if floor.shows_overlap(c.review):
        return Value(len(spans), spans)
    waiting = _spans([each.by for each in own if each.counts is None])
    if not spans and (waiting or not own):
        some = f"{len(waiting)} possible, for the trainer to confirm."
        reason = "Talking over someone cannot be seen in these turns."
        return Value(None, waiting, f"{reason} {some}" if waiting else reason)
    more = f" {len(waiting)} more may be." if waiting else ""
    return Value(len(spans), spans, f"Those that the trainer confirmed.{more}")


def _opening(c: Conversation, who: int) -> Value:
    if who != c.review.patient:
        return _NOT_THEIRS
    if not c.opening:
        raise Unavailable("They gave only short answers.")
    cut = next((each.counts for each in c.interruptions if each.of is c.opening), False)
    notes = {True: "Then they were cut off.", None: "They may have been cut off.", False: ""}
    return Value(c.opening.seconds, _spans([c.opening]), notes[cut])


def _questions(opened: bool | None) -> Callable[[Conversation, int], Value]:
    def count(c: Conversation, who: int) -> Value:
        _worded(c, who, english=opened is not None)
        if not any(sign in turn.text for turn in c.review.turns for sign in ".?\u3002\uff1f\u061f"):
            raise Unavailable("The transcript has no punctuation.")
        own = [q.turn for q in c.questions if q.turn.speaker == who and opened in (None, q.open)]
        return Value(len(own), list(dict.fromkeys(_spans(own))))

    return count


def _fillers(c: Conversation, who: int) -> Value:
    if c.review.words == "recognised":
        raise Unavailable("The recogniser drops them, so it needs a typed transcript.")
    turns = _worded(c, who, english=True)
    if not any(wording.fillers_in(turn.text) for turn in c.review.turns):
        raise Unavailable("The transcript has none at all, so they were probably left out of it.")
    found = [turn for turn in turns if wording.fillers_in(turn.text)]
    return Value(sum(wording.fillers_in(turn.text) for turn in found), _spans(found))


def _variety(name: str) -> Callable[[Conversation, int], Value]:
    def spread(c: Conversation, who: int) -> Value:
        contour = c.contour(name, who)
        if (whole := variety(contour)) is None:
            raise Unavailable("There is too little of their voice.")
        each = {
            (a, b): found
            for a, b in _spans(c.review.turns_of(who))
            if (found := variety(contour[round(a / CONTOUR_STEP) : round(b / CONTOUR_STEP)]))
        }
        ends = {pick(each, key=each.__getitem__) for pick in (min, max)} if each else set()
        return Value(whole, sorted(ends))

    return spread


@dataclass(frozen=True)
class Measure:
    """`unit` is a format for the number, or `time` for a length of time."""

    key: str
    title: str
    unit: str
    definition: str
    count: Callable[[Conversation, int], Value]
    needs_two: bool = False

    def of(self, conversation: Conversation, speaker: int) -> Value:
        try:
            return self.count(conversation, speaker)
        except Unavailable as reason:
            return Value(None, note=str(reason))

    def text(self, value: Value) -> str:
        return "\u2013" if value == _NOT_THEIRS else self.shown(value.number)

    def shown(self, number: float | None) -> str:
        if number is None:
            return UNAVAILABLE
        return duration(number) if self.unit == "time" else self.unit.format(number)


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 59.5 else f"{clock(seconds)} min"


MEASURES = (
    Measure("talk_seconds", "Talk time", "time", "All the time that they spoke.", _talk),
    Measure("talk_share", "Share of talk", "{:.0%}", "Their part of all talk time.", _share, True),
    Measure(
        "longest_monologue_seconds", "Longest monologue", "time",
        "The longest that they spoke with nobody else taking a turn.", _longest,
    ),
    Measure(
        "words_per_minute", "Pace", "{:.0f} words/min", "Words in a minute of their talk.", _pace
    ),
    Measure(
        "pauses", "Pauses", "{:.0f}",
        "Silences of half a second or more, after which they went on speaking.", _pauses,
    ),
    Measure(
        "seconds_before_answering", "Time before answering", "{:.1f} s",
        "The usual (median) silence between the other person stopping and them starting.",
        _wait, True,
    ),
    Measure(
        "interruptions", "Interruptions", "{:.0f}",
        "Times that they began while the other person was speaking, and took over. "
        "An \u201cmm-hm\u201d is not one.", _interruptions, True,
    ),
    Measure(
        "opening_seconds", "Patient's opening", "time",
        "How long the patient first spoke about the problem, before the clinician came in.",
        _opening, True,
    ),
    Measure(
        "questions", "Questions", "{:.0f}",
        "Questions, and requests such as \u201ctell me more\u201d.", _questions(None), True,
    ),
    Measure(
        "open_questions", "Open questions", "{:.0f}",
        "Those that invite an answer in the other person's own words.", _questions(True), True,
    ),
    Measure(
        "closed_questions", "Closed questions", "{:.0f}",
        "Those that ask for yes or no, a choice, or one fact.", _questions(False), True,
    ),
    Measure("fillers", "Filler words", "{:.0f}", "Sounds such as um, uh and er.", _fillers),
    Measure(
        "pitch_variety_semitones", "Pitch variety", "{:.1f} semitones",
        "How far the voice usually rises and falls. A flatter voice has a lower figure.",
        _variety("pitch"),
    ),
    Measure(
        "loudness_variety_db", "Loudness variety", "{:.1f} dB",
        "How much louder and softer the voice usually gets.", _variety("loudness"),
    ),
)  # fmt: skip


def measures_of(review: Review) -> list[Measure]:
    return [each for each in MEASURES if review.mode == "consultation" or not each.needs_two]
