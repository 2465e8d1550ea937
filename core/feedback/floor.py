"""Who holds the floor: unbroken spells of talk, the pauses in them, and interruptions."""

from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from tenor.core.feedback.review import Review, Turn, time_key, union
from tenor.core.feedback.wording import content_words, questions_in, words_in

PAUSE = 0.5
LONG_SILENCE = 5.0
"""A longer silence ends a spell: something else was going on."""

_BRIEF = 1.0
_HANDED_OVER = 3.0
_LEAST_OVERLAP = 0.4
_UNDER_WAY = 1.0
_NO_GAP = 0.25
_MARGIN = 0.1
"""The silence that the speech detector keeps at each end of a stretch."""

_NOD_SECONDS = 0.7


@dataclass
class Spell:
    """One person's turns, until someone else takes over. An "mm-hm" does not end it."""

    speaker: int
    turns: list[Turn]

    @property
    def start(self) -> float:
        return self.turns[0].start

    @property
    def end(self) -> float:
        return max(turn.end for turn in self.turns)

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def text(self) -> str:
        return " ".join(turn.text for turn in self.turns if turn.text)


class Interruption(NamedTuple):
    """`by` began while `of` was in mid-flow, and took over.

    Attributes:
        counts: None for a candidate that the trainer has yet to confirm.
    """

    by: Spell
    of: Spell
    counts: bool | None

    @property
    def key(self) -> str:
        return time_key(self.by.start)

    @property
    def around(self) -> tuple[float, float]:
        """Enough of it to judge it by."""
        return max(self.by.start - 5, self.of.start), min(self.by.start + 5, self.by.end)


def _acknowledges(turn: Turn, held: Spell, resumes: bool) -> bool:
    """Say whether a turn leaves the floor with the one who holds it."""
    if turn.end <= held.end:
        return True
    if not resumes or questions_in(held.turns[-1].text) or held.turns[-1].text.endswith("?"):
        return False
    if turn.text:
        return not content_words(turn.text)
    return turn.seconds < _BRIEF


def spells_of(review: Review) -> list[Spell]:
    spells: list[Spell] = []
    for i, turn in enumerate(review.turns):
        held = spells[-1] if spells else None
        if held and held.speaker == turn.speaker and turn.start - held.end <= LONG_SILENCE:
            held.turns.append(turn)
            continue
        if held and held.speaker != turn.speaker:
            after = review.turns[i + 1 : i + 2]
            resumes = any(
                each.speaker == held.speaker and each.start - held.end < _HANDED_OVER
                for each in after
            )
            if _acknowledges(turn, held, resumes):
                continue
        spells.append(Spell(turn.speaker, [turn]))
    return spells


def changes_of(spells: list[Spell]) -> list[tuple[Spell, Spell]]:
    """Return each pair of spells between which the floor passes straight on."""
    return [(a, b) for a, b in pairwise(spells) if a.speaker != b.speaker and b.start - a.end <= 10]


def silence_between(review: Review, before: Spell, after: Spell) -> float:
    gap = after.start - before.end
    joined = review.source == "sound" and gap < 0.001
    return max(gap if review.source == "imported" or joined else gap + 2 * _MARGIN, 0)


def shows_overlap(review: Review) -> bool:
    """Say whether the turns could show two people talking at once."""
    if review.source != "imported":
        return review.source == "channels"
    return any(a.speaker != b.speaker and b.start < a.end - 0.01 for a, b in pairwise(review.turns))


def _says_something(spell: Spell) -> bool:
    return len(content_words(spell.text)) >= 2 if spell.text else spell.turns[0].seconds >= _BRIEF


def _talks_over(taker: Turn, held: Turn) -> bool:
    """Say whether both said something at once, other than "okay, right" or "yeah, yeah"."""
    nods = sum(
        len(list(takewhile(lambda word: not content_words(word), words)))
        for words in (words_in(taker.text), words_in(held.text)[::-1])
    )
    return held.end - taker.start - _NOD_SECONDS * nods >= _LEAST_OVERLAP


def interruptions_of(review: Review, spells: list[Spell]) -> list[Interruption]:
    certain = shows_overlap(review)
    found = []
    for held, taker in changes_of(spells):
        last = held.turns[-1]
        if taker.start - held.start < _UNDER_WAY or not _says_something(taker):
            continue
        if not _says_something(held) or last.text.endswith("?"):
            continue
        if certain:
            # Two people who start together, after a pause, have not interrupted each other.
            speaking = any(t.start + _UNDER_WAY / 2 <= taker.start < t.end for t in held.turns)
            cuts = speaking and _talks_over(taker.turns[0], last)
        else:
            finished = review.words == "typed" and last.text.endswith((".", "!"))
            cuts = silence_between(review, held, taker) <= _NO_GAP and not finished
        if cuts:
            counts = review.verdicts.get(time_key(taker.start), True if certain else None)
            found.append(Interruption(taker, held, counts))
    return found


def pauses_of(review: Review, spells: list[Spell]) -> list[tuple[int, float, float]]:
    """Return the speaker, start and end of each silence inside a spell."""
    heard = union(list(review.speech) or [(turn.start, turn.end) for turn in review.turns])
    margin = _MARGIN if review.speech else 0
    silences = ((a[1] - margin, b[0] + margin) for a, b in pairwise(heard))
    gaps = ((start, end) for start, end in silences if end - start >= PAUSE)
    found = []
    gap = next(gaps, None)
    for spell in spells:
        while gap and gap[1] < spell.end:
            if gap[0] > spell.start:
                found.append((spell.speaker, *gap))
            gap = next(gaps, None)
    return found
