"""The rules that find moments in a consultation. Each yields its finds, the clearest first."""

import re
from collections.abc import Iterator
from itertools import groupby

from tenor.core.feedback.dialogue import Dialogue
from tenor.core.feedback.floor import Spell
from tenor.core.feedback.measures import duration
from tenor.core.feedback.review import Kind, Moment, time_key
from tenor.core.feedback.wording import content_words, is_open, questions_in, sentences_in, words_in

_EMPATHY = re.compile(
    r"sorry to hear|(?:must|sounds?|sounded) (?:\S+ ){0,5}(?:hard|difficult|tough|awful|horrible"
    r"|frightening|scary|worrying|upsetting|exhausting|stressful|frustrating)\b"
    r"|i can (?:see why|imagine|understand (?:why|that|how))|that's understandable"
)
_SUMMARY = re.compile(
    r"\b(?:to (?:sum up|summari[sz]e|recap)|let me (?:just )?(?:sum up|summari[sz]e|recap)"
    r"|have i (?:got|understood) (?:that|this|it))"
)
_THEIR_VIEW = re.compile(
    r"\b(?:any ideas|what do you (?:think|fear)|(?:you're|you are|are you) (?:\S+ )?"
    r"(?:worried|concerned) about|your (?:main )?(?:worr(?:y|ies)|concerns?)|you hoping)"
)
_THEIR_QUESTIONS = re.compile(r"\b(?:any (?:\S+ )?questions|what questions)\b")
_WORRY = re.compile(
    r"\b(?:i'm|i am|i was|i've been|i feel|i get|i got) (?:(?!not|never)\S+ ){0,3}"
    r"(?:worried|scared|frightened|anxious|concerned|terrified|upset)\b"
)
_TAKES_UP = re.compile(r"worr|concern|scar|frighten|anxi|understand|sorry|reassur|fear|upset")
_TAG = re.compile(r"n't (?:it|they|you)$")
_LONG_ANSWER = 8
_LONG_MONOLOGUE = 25


def _moment(rule: str, kind: Kind, title: str, start: float, end: float, why: str) -> Moment:
    return Moment(f"{rule} {time_key(start)}", kind, title, start, end, why)


def _said(text: str) -> str:
    return " ".join(words_in(text))


def _own(c: Dialogue) -> list[Spell]:
    return [each for each in c.spells if each.speaker == c.review.learner]


def _exchanges(c: Dialogue) -> list[tuple[Spell, Spell]]:
    return [(a, b) for a, b in c.changes if a.speaker == c.review.learner]


def _place(spell: Spell, sentence: str) -> tuple[float, float]:
    """Return about when a sentence is said, with room on both sides."""
    for turn in spell.turns:
        if (at := turn.text.find(sentence)) >= 0:
            pace = turn.seconds / len(turn.text)
            start, end = turn.start + at * pace - 2, turn.start + (at + len(sentence)) * pace + 2
            return (
                start if start > turn.start + 2 else turn.start,
                end if end < turn.end - 4 else turn.end,
            )
    return spell.start, spell.end


def _matches(c: Dialogue, pattern: re.Pattern[str]) -> Iterator[tuple[Spell, str]]:
    for spell in _own(c) if c.english else ():
        for sentence in sentences_in(spell.text):
            if pattern.search(_said(sentence)):
                yield spell, sentence


def _with_answer(c: Dialogue, spell: Spell, sentence: str) -> tuple[float, float]:
    start, end = _place(spell, sentence)
    answer = next((b for a, b in c.changes if a is spell and end >= spell.end - 3), None)
    return start, min(answer.end, answer.start + 12) if answer else end


def _was_cut(c: Dialogue, spell: Spell) -> bool:
    """Say whether the learner cut into a spell, may have, or tried to."""
    return any(each.of is spell and each.counts is not False for each in c.interruptions) or any(
        spell.start < turn.start < turn.end <= spell.end and len(content_words(turn.text)) > 3
        for turn in c.review.turns_of(c.review.learner)
    )


def full_opening(c: Dialogue) -> Iterator[Moment]:
    if c.opening and c.opening.seconds >= 12 and not _was_cut(c, c.opening):
        why = (
            f"The patient spoke for {duration(c.opening.seconds)} at the start, and you did not "
            "cut in. People often bring up what matters most when they are left to finish."
        )
        yield _moment(
            "opening", "strength", "You let them tell it", c.opening.start, c.opening.end, why
        )


def empathy(c: Dialogue) -> Iterator[Moment]:
    for spell, sentence in _matches(c, _EMPATHY):
        if sentence.endswith("?"):
            continue
        start, end = _place(spell, sentence)
        before = next((a for a, b in c.changes if b is spell and start == spell.start), None)
        start = max(before.start, before.end - 6) if before else start
        why = "You put into words that this is hard for them. That shows that you heard."
        yield _moment("empathy", "strength", "You acknowledged how it is", start, end, why)


def open_question(c: Dialogue) -> Iterator[Moment]:
    for asked, answer in sorted(_exchanges(c), key=lambda pair: -pair[1].seconds):
        last = questions_in(asked.text)[-1:] if c.english else []
        if last and is_open(last[0]) and answer.seconds >= _LONG_ANSWER:
            why = f"You asked an open question, and the answer ran for {duration(answer.seconds)}."
            start = _place(asked, last[0])[0]
            yield _moment("open", "strength", "An open question paid off", start, answer.end, why)


def their_view(c: Dialogue) -> Iterator[Moment]:
    for spell, sentence in _matches(c, _THEIR_VIEW):
        if sentence.endswith("?") and "that all" not in _said(sentence):
            why = "You asked what they think or fear, so your advice can meet it."
            span = _with_answer(c, spell, sentence)
            yield _moment("view", "strength", "You asked for their view", *span, why)


def summary(c: Dialogue) -> Iterator[Moment]:
    for spell, sentence in _matches(c, _SUMMARY):
        why = "You said back what you had heard, which lets them correct it or add to it."
        start = _place(spell, sentence)[0]
        yield _moment(
            "summary", "strength", "You summed up", start, min(spell.end, start + 20), why
        )


def their_questions(c: Dialogue) -> Iterator[Moment]:
    for spell, sentence in _matches(c, _THEIR_QUESTIONS):
        if sentence.endswith("?"):
            why = "You made room for their questions before the end."
            span = _with_answer(c, spell, sentence)
            yield _moment("invited", "strength", "You invited questions", *span, why)


def room_to_talk(c: Dialogue) -> Iterator[Moment]:
    for _, answer in sorted(_exchanges(c), key=lambda pair: -pair[1].seconds):
        if answer.seconds >= _LONG_ANSWER and not _was_cut(c, answer):
            why = f"They spoke for {duration(answer.seconds)}, and you let them finish."
            yield _moment("room", "strength", "You gave them room", answer.start, answer.end, why)


def cut_in(c: Dialogue) -> Iterator[Moment]:
    own = [each for each in c.interruptions if each.counts and each.by.speaker == c.review.learner]
    for each in sorted(own, key=lambda i: (i.of is not c.opening, i.by.start - i.of.end)):
        # Overlapping the last word of a finished sentence is ordinary turn-taking.
        last = "".join(sentences_in(each.of.text)[-1:])
        brief = each.of.end - each.by.start < 2 or not content_words(last)
        slight = brief and last.endswith((".", "!"))
        if slight and each.key not in c.review.verdicts:
            continue
        what = "their opening account" if each.of is c.opening else "their turn"
        why = (
            f"You began {duration(each.by.start - each.of.start)} into {what}, while they were "
            "still speaking. Try waiting for a clear pause."
        )
        yield _moment("cut", "try", "Let them finish", *each.around, why)


def passed_worry(c: Dialogue) -> Iterator[Moment]:
    for told, reply in c.changes if c.english else ():
        worry = next((s for s in sentences_in(told.text)[-3:] if _WORRY.search(_said(s))), "")
        if worry and reply.speaker == c.review.learner:
            asked = questions_in(" ".join(reply.text.split()[:25]))
            asked = [each for each in asked if not _TAG.search(_said(each))]
            said = _said(reply.text)
            if asked and not (is_open(asked[0]) or _TAKES_UP.search(said) or _EMPATHY.search(said)):
                why = (
                    "They spoke of a worry, and next came a closed question. Try naming the "
                    "worry, or asking about it, before you move on."
                )
                span = _place(told, worry)[0], _place(reply, asked[0])[1]
                yield _moment("worry", "try", "Pick up the worry", *span, why)


def stacked_questions(c: Dialogue) -> Iterator[Moment]:
    for asked, answer in _exchanges(c) if c.english else ():
        for turn in asked.turns[-1:]:
            last = sentences_in(turn.text)[-3:]
            # A question that only rewords or narrows the one before it is not a new one.
            new = [q for q in last if q.endswith("?") and len(content_words(q)) >= 3]
            if len(new) == 3 and not any(
                re.match(r"(?:so |and )?(?:or |for example|(?:is there )?anything)", _said(q))
                for q in new
            ):
                why = (
                    "You asked three questions before they could answer one. Try one at a time, "
                    "so that you know which was answered."
                )
                span = _place(asked, new[0])[0], min(answer.end, answer.start + 6)
                yield _moment("stacked", "try", "One question at a time", *span, why)


def closed_run(c: Dialogue) -> Iterator[Moment]:
    def closed(pair: tuple[Spell, Spell]) -> bool:
        asked = questions_in(pair[0].text)
        brisk = pair[0].seconds < 12 and pair[1].seconds < 4
        return brisk and bool(asked) and not any(map(is_open, asked))

    runs = [list(run) for shut, run in groupby(_exchanges(c), closed) if shut and c.english]
    for run in sorted(runs, key=len, reverse=True):
        if len(run) >= 5:
            why = (
                f"{len(run)} closed questions in a row drew short answers. They are good for "
                "checking facts. Try saying first that a list is coming, or end with an open one."
            )
            start = _place(run[0][0], questions_in(run[0][0].text)[0])[0]
            yield _moment("closed", "try", "A run of closed questions", start, run[-1][1].end, why)


def long_monologue(c: Dialogue) -> Iterator[Moment]:
    for spell in sorted(_own(c), key=lambda each: -each.seconds):
        checked = any(questions_in(each) for each in sentences_in(spell.text)[1:-2])
        if spell.seconds >= _LONG_MONOLOGUE * (2 if checked else 1):
            why = (
                f"You spoke for {duration(spell.seconds)} without handing over. Try shorter "
                "pieces, and check after each what they have taken in."
            )
            # Its start may already be a moment, such as a summary. Its end will then do.
            for start in (spell.start, spell.end - _LONG_MONOLOGUE):
                yield _moment("long", "try", "Break up the long stretch", start, spell.end, why)


def longest_stretch(c: Dialogue) -> Iterator[Moment]:
    for spell in sorted(_own(c), key=lambda each: -each.seconds):
        if spell.seconds >= _LONG_ANSWER and "?" not in spell.text[: len(spell.text) // 2]:
            why = (
                f"You spoke for {duration(spell.seconds)} here. Listen as the "
                "patient would, and try finding a place to stop and check what they took in."
            )
            yield _moment("longest", "try", "Find a place to check", spell.start, spell.end, why)


STRENGTHS = (full_opening, empathy, their_view, open_question, summary, their_questions)
TO_TRY = (passed_worry, cut_in, stacked_questions, long_monologue, closed_run)
LAST_RESORTS = room_to_talk, longest_stretch
"""A strength and a thing to try, each used only where no other of its kind was found."""
