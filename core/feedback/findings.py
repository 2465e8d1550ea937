"""All that is derived from a review for show, worked out in one go."""

from typing import NamedTuple

from tenor.core.feedback.measures import Conversation, Value
from tenor.core.feedback.moments import moments_of
from tenor.core.feedback.review import Moment, Review
from tenor.core.feedback.trends import Trend, trends_of


class Findings(NamedTuple):
    """`quotes` holds the words of each moment. Only a monologue has `trends`."""

    conversation: Conversation
    values: list[dict[str, Value]]
    moments: list[Moment]
    quotes: list[str]
    trends: list[Trend]


def findings_of(review: Review) -> Findings:
    c = Conversation(review)
    moments = moments_of(c)
    quotes = ["\n".join(c.quoted(each.start, each.end)) for each in moments]
    trends = trends_of(c) if review.mode == "monologue" else []
    return Findings(c, c.values, moments, quotes, trends)
