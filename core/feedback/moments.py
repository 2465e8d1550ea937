"""Choose three to five moments to replay, and merge in what the trainer has said."""

from collections.abc import Iterator
from itertools import zip_longest

from tenor.core.feedback import consultation_moments, monologue_moments
from tenor.core.feedback.measures import Conversation
from tenor.core.feedback.review import Moment

FEWEST, MOST = 3, 5
LONGEST_SECONDS = 40
_PLAIN_SECONDS = 12


def _plain(c: Conversation) -> Iterator[Moment]:
    """Where the rules find too little, offer places that are always worth hearing."""
    first, last = c.review.turns[0].start, max(turn.end for turn in c.review.turns)
    length = min(_PLAIN_SECONDS, (last - first) / 3)
    why = "First words set the tone. Would you begin this way again?"
    yield Moment("beginning", "listen", "How it began", first, first + length, why)
    why = "Last words are the ones that people remember. Is the next step clear?"
    yield Moment("end", "listen", "How it ended", last - length, last, why)
    middle = (first + last - length) / 2
    why = "A sample from halfway through. Listen as if it were new to you: is it easy to follow?"
    yield Moment("middle", "listen", "Halfway through", middle, middle + length, why)


def _clash(one: Moment, other: Moment) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared > 0.6 * min(one.end - one.start, other.end - other.start)


def moments_of(c: Conversation) -> list[Moment]:
    """Return the moments in order of time. Strengths and things to try take turns to be picked."""
    review = c.review
    rules = monologue_moments if review.mode == "monologue" else consultation_moments
    picked: list[Moment] = []

    def best(found: Iterator[Moment]) -> Moment | None:
        for each in found:
            start = max(each.start, 0)
            each = each._replace(
                start=start, end=min(each.end, start + LONGEST_SECONDS, review.seconds)
            )
            if each.end > start and not any(_clash(each, other) for other in picked):
                picked.append(each)
                return each
        return None

    kinds = [[m for rule in own if (m := best(rule(c)))] for own in (rules.STRENGTHS, rules.TO_TRY)]
    for found, rule in zip(kinds, rules.LAST_RESORTS, strict=True):
        if not found and (spare := best(rule(c))):
            found.append(spare)
    picked[:] = [each for pair in zip_longest(*kinds) for each in pair if each][:MOST]
    plain = _plain(c)
    while len(picked) < FEWEST and best(plain):
        pass
    kept = {each.key: each for each in (*picked, *review.added) if each.key not in review.dropped}
    return sorted(kept.values(), key=lambda each: each.start)
