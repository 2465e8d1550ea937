"""One speaker's pace, pauses, fillers and liveliness over time."""

from typing import NamedTuple

import numpy as np

from tenor.core.feedback.measures import Conversation, variety
from tenor.core.feedback.review import CONTOUR_STEP
from tenor.core.feedback.wording import fillers_in, words_in

_MOST_WINDOWS = 60
_LEAST_TALK = 3.0


class Trend(NamedTuple):
    """`points` holds the start, end and value of each window that has one."""

    key: str
    title: str
    unit: str
    points: list[tuple[float, float, float]]


def trends_of(c: Conversation) -> list[Trend]:
    """Return the learner's trends, leaving out those whose measure is unavailable."""
    review, who = c.review, c.review.learner
    count = int(np.clip(review.seconds // 10, 1, _MOST_WINDOWS))
    edges = np.linspace(0, review.seconds, count + 1)
    turns = review.turns_of(who)
    starts, ends = np.array([(t.start, t.end) for t in turns]).reshape(-1, 2).T
    inside = (np.minimum(ends, edges[1:, None]) - np.maximum(starts, edges[:-1, None])).clip(0)
    shares, talk = inside / (ends - starts), inside.sum(axis=1)
    pauses = np.histogram([a for speaker, a, _ in c.pauses if speaker == who], edges)[0]
    words = shares @ np.array([len(words_in(t.text)) for t in turns])
    fillers = shares @ np.array([fillers_in(t.text) for t in turns])
    pitch = c.contour("pitch", who) if review.pitch else np.zeros(0)
    lively = [variety(each) for each in np.split(pitch, (edges[1:-1] / CONTOUR_STEP).astype(int))]
    minutes = np.diff(edges) / 60
    rows = (
        ("words_per_minute", "Pace", "words/min", (60 * words / talk.clip(1)).tolist()),
        ("pauses", "Pauses", "a minute", (pauses / minutes).tolist()),
        ("fillers", "Fillers", "a minute", (fillers / minutes).tolist()),
        ("pitch_variety_semitones", "Liveliness", "semitones", lively),
    )
    return [
        Trend(
            key,
            title,
            unit,
            [
                (float(edges[i]), float(edges[i + 1]), value)
                for i, value in enumerate(values)
                if value is not None and talk[i] >= _LEAST_TALK
            ],
        )
        for key, title, unit, values in rows
        if c.values[who][key].number is not None
    ]
