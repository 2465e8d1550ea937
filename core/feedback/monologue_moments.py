"""The rules that find moments in a vlog or a talk. Each compares the speaker with themselves."""

from collections.abc import Iterator
from statistics import median

from tenor.core.feedback.measures import Conversation
from tenor.core.feedback.review import Kind, Moment, time_key
from tenor.core.feedback.trends import trends_of

_LONG_PAUSE = 3.0


def _extreme(
    c: Conversation, key: str, *, high: bool
) -> Iterator[tuple[float, float, float, float]]:
    """Yield each window's start, end and value, the most extreme first, with the usual value."""
    points = next((each.points for each in trends_of(c) if each.key == key), [])
    if len(points) >= 3:
        usual = median(value for *_, value in points)
        for point in sorted(points, key=lambda point: point[2], reverse=high):
            yield *point, usual


def _moment(kind: Kind, title: str, start: float, end: float, why: str) -> Moment:
    return Moment(f"{title} {time_key(start)}", kind, title, start, end, why)


def lively(c: Conversation) -> Iterator[Moment]:
    for start, end, value, usual in _extreme(c, "pitch_variety_semitones", high=True):
        if value > 1.1 * usual:
            why = f"Your pitch moved by {value:.1f} semitones here, against your usual {usual:.1f}."
            yield _moment("strength", "Your voice was lively", start, end, why)


def fluent(c: Conversation) -> Iterator[Moment]:
    for start, end, value, usual in _extreme(c, "fillers", high=False):
        if value == 0 and usual > 0:
            yield _moment("strength", "No fillers", start, end, "You spoke with no um or uh here.")


def good_pause(c: Conversation) -> Iterator[Moment]:
    ends = [turn.end for turn in c.review.turns if turn.text.endswith((".", "?", "!"))]
    for _, start, end in sorted(c.pauses, key=lambda pause: pause[1] - pause[2]):
        if 0.8 <= end - start <= 2 and any(abs(at - start) < 0.4 for at in ends):
            why = f"You paused for {end - start:.1f} s after a sentence, which lets it sink in."
            yield _moment("strength", "A pause in the right place", start - 5, end + 3, why)


def flat(c: Conversation) -> Iterator[Moment]:
    for start, end, value, usual in _extreme(c, "pitch_variety_semitones", high=False):
        if value < 0.75 * usual:
            why = (
                f"Your pitch moved by {value:.1f} semitones here, against your usual {usual:.1f}. "
                "Try leaning on the word that matters in each sentence."
            )
            yield _moment("try", "Lift the flat stretch", start, end, why)


def rushed(c: Conversation) -> Iterator[Moment]:
    for start, end, value, usual in _extreme(c, "words_per_minute", high=True):
        if value > max(1.15 * usual, 180):
            why = (
                f"You spoke at {value:.0f} words a minute here, against your usual {usual:.0f}. "
                "Try a breath between sentences."
            )
            yield _moment("try", "Slow the fast stretch", start, end, why)


def filled(c: Conversation) -> Iterator[Moment]:
    for start, end, value, usual in _extreme(c, "fillers", high=True):
        if value * (end - start) / 60 >= 2 and value > usual:
            why = "Ums and uhs bunch up here. Try a silent pause while you find the next thought."
            yield _moment("try", "Swap fillers for silence", start, end, why)


def long_pause(c: Conversation) -> Iterator[Moment]:
    for _, start, end in sorted(c.pauses, key=lambda pause: pause[1] - pause[2]):
        if end - start >= _LONG_PAUSE:
            why = (
                f"You were silent for {end - start:.1f} s. If that was not meant, try rehearsing "
                "this link, or cut it."
            )
            yield _moment("try", "Check the long pause", start - 4, end + 3, why)


def liveliest(c: Conversation) -> Iterator[Moment]:
    for start, end, *_ in list(_extreme(c, "pitch_variety_semitones", high=True))[:1]:
        yield _moment(
            "strength", "Your liveliest stretch", start, end, "Your pitch moved most here."
        )


def flattest(c: Conversation) -> Iterator[Moment]:
    for start, end, *_ in list(_extreme(c, "pitch_variety_semitones", high=False))[:1]:
        why = "Your pitch moved least here. Try it again, leaning on the words that matter."
        yield _moment("try", "Your flattest stretch", start, end, why)


STRENGTHS = (lively, good_pause, fluent)
TO_TRY = (filled, rushed, flat, long_pause)
LAST_RESORTS = liveliest, flattest
