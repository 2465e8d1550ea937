"""The course of a review's talk: its spells, questions and opening, and the words in a span."""

from functools import cached_property
from typing import NamedTuple

from tenor.core.feedback import floor, wording
from tenor.core.feedback.review import Review, Turn


class Question(NamedTuple):
    turn: Turn
    text: str
    open: bool


class Dialogue:
    """What needs the words is worked out when it is first asked for."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self.spells = floor.spells_of(review)
        self.changes = floor.changes_of(self.spells)
        self.interruptions = floor.interruptions_of(review, self.spells)
        self.pauses = floor.pauses_of(review, self.spells)

    @cached_property
    def english(self) -> bool:
        if language := self.review.language.strip().lower():
            return language in ("en", "english")
        return wording.is_english(turn.text for turn in self.review.turns)

    @cached_property
    def questions(self) -> list[Question]:
        """Each question, with the turn in which it ends. A pause may fall inside one."""
        found, carried = [], ("", -1, 0.0)
        for turn in self.review.turns:
            follows = carried[1] == turn.speaker and turn.start - carried[2] < 2
            text = f"{carried[0]} {turn.text}" if follows else turn.text
            last = (wording.sentences_in(text) or [""])[-1]
            unfinished = last[-1:].isalnum() or last.endswith(",")
            found += [
                Question(turn, each.strip(), wording.is_open(each))
                for each in wording.questions_in(text)
                if not (
                    follows and each.startswith(carried[0]) and wording.questions_in(carried[0])
                )
            ]
            carried = (last, turn.speaker, turn.end) if unfinished else ("", -1, 0.0)
        return found

    @cached_property
    def opening(self) -> floor.Spell | None:
        """The patient's first account: the answer to the first open question, if that is early."""
        patient = self.review.patient
        own = [each for each in self.spells if each.speaker == patient]
        first = next((each for each in own if each.seconds >= 5), None)
        for question in self.questions if self.english else ():
            asked = question.turn.start
            if question.open and question.turn.speaker != patient:
                answer = next((s for s in own if s.start > asked and s.seconds >= 2), None)
                if answer and not (first and first.start < asked):
                    return answer
                break
        return first or next((each for each in own if each.seconds >= 2), None)

    def words_between(self, start: float, end: float) -> list[tuple[int, str]]:
        """Return who said what in a span. A turn that it cuts is shortened, at an even pace."""
        lines: list[tuple[int, str]] = []
        for turn in (t for t in self.review.turns if t.start < end and t.end > start and t.text):
            if min(turn.end, end) - max(turn.start, start) > min(0.5, turn.seconds / 2):
                words = turn.text.split()
                a, b = (round(len(words) * (at - turn.start) / turn.seconds) for at in (start, end))
                text = " ".join(["…"] * (a > 0) + words[max(a, 0) : b] + ["…"] * (b < len(words)))
                if lines and lines[-1][0] == turn.speaker:
                    text = f"{lines.pop()[1]} {text}"
                lines.append((turn.speaker, text))
        return lines

    def quoted(self, start: float, end: float) -> list[str]:
        """Return those words as lines, each under its speaker's name if there are several."""
        names = self.review.speakers
        lines = self.words_between(start, end)
        return [f"{names[who]}: " * (len(names) > 1) + text for who, text in lines]
