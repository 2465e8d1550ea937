"""A review as plain data, as `tenor feedback --json` prints it, and attempts to compare with."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from tenor.core.errors import FileError
from tenor.core.feedback.measures import MEASURES, Conversation
from tenor.core.feedback.moments import moments_of
from tenor.core.feedback.ribbon import NOT_SURE
from tenor.core.feedback.stored import Newer
from tenor.core.formats.text import read_text

FORMAT_VERSION = 1
MOST_EARLIER = 3
_OF_THE_PATIENT = ("opening_seconds",)


class Attempt(NamedTuple):
    """The learner's measures in one attempt, and the patient's opening."""

    title: str
    date: str
    numbers: dict[str, float | None]


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 3)


def _figures(c: Conversation) -> dict[str, Any]:
    review, names = c.review, c.review.speakers
    return {
        "version": FORMAT_VERSION,
        "title": review.title,
        "date": review.date,
        "mode": review.mode,
        "seconds": round(review.seconds, 3),
        "turns_from": review.source,
        "words": review.words or None,
        "feedback_for": names[review.learner],
        "patient": None if review.patient is None else names[review.patient],
        "speakers": {
            name: {key: _rounded(value.number) for key, value in values.items()}
            for name, values in zip(names, c.values, strict=True)
        },
    }


def summary_of(c: Conversation) -> dict[str, Any]:
    review, names = c.review, c.review.speakers
    return _figures(c) | {
        "notes": {
            name: {key: value.note for key, value in values.items() if value.note}
            for name, values in zip(names, c.values, strict=True)
        },
        "turns": [
            {"speaker": names[t.speaker], "start": t.start, "end": t.end, "text": t.text}
            for t in review.turns
        ],
        "possible_interruptions": [
            {"speaker": names[each.by.speaker], "start": each.by.start}
            for each in c.interruptions
            if each.counts is None
        ],
        "moments": [
            {
                "kind": each.kind,
                "title": each.title,
                "start": round(each.start, 3),
                "end": round(each.end, 3),
                "why": each.why,
            }
            for each in moments_of(c)
        ],
        "sounded": review.ribbon
        and {
            "model": review.ribbon.name,
            "score": review.ribbon.score,
            "spans": [
                {
                    "speaker": names[t.speaker],
                    "start": start,
                    "end": end,
                    "label": label or NOT_SURE,
                }
                for t in review.turns
                for start, end, label in t.sounded
            ],
        },
    }


def attempt_of(c: Conversation) -> Attempt:
    return _attempt(_figures(c))


def _attempt(summary: dict[str, Any]) -> Attempt:
    speakers = summary["speakers"]
    own, patient = speakers[summary["feedback_for"]], speakers.get(summary["patient"], {})
    found = {m.key: (patient if m.key in _OF_THE_PATIENT else own).get(m.key) for m in MEASURES}
    numbers = {key: None if value is None else float(value) for key, value in found.items()}
    return Attempt(str(summary["title"]), str(summary["date"]), numbers)


def read_attempt(path: Path) -> Attempt:
    try:
        summary = json.loads(read_text(path))
        if summary.get("version", 1) > FORMAT_VERSION:
            raise Newer(path)
        return _attempt(summary)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise FileError(path, "this is not the output of tenor feedback --json") from None
