"""A review as JSON."""

import json
from functools import lru_cache, partial
from typing import Any

from tenor.core.errors import FileError
from tenor.core.feedback.review import KINDS, SOURCES, Moment, Review, RibbonModel, Sounded, Turn

FORMAT_VERSION = 1


_dumps = partial(json.dumps, separators=(",", ":"), allow_nan=False)
_CONTOURS = "pitch", "loudness"
_contour = lru_cache(len(_CONTOURS))(_dumps)
"""The contours are most of a review, and no edit changes them, so they are encoded once."""


class Newer(FileError):
    """Unlike a damaged review, it must not be replaced."""

    def __init__(self, name: object) -> None:
        super().__init__(name, "a newer Tenor made this feedback; update Tenor to open it")


def to_json(review: Review) -> bytes:
    content = {"version": FORMAT_VERSION, **vars(review)}
    parts = (f'"{k}":{(_contour if k in _CONTOURS else _dumps)(v)}' for k, v in content.items())
    return f"{{{','.join(parts)}}}".encode()


def _turn(row: list[Any]) -> Turn:
    speaker, start, end, text, fixed, voice, sounded = row
    heard = tuple(Sounded(float(a), float(b), str(label)) for a, b, label in sounded)
    return Turn(int(speaker), float(start), float(end), str(text), fixed, tuple(voice), heard)


def from_json(data: bytes, name: object) -> Review:
    """Read a review. `name` says in an error where it came from."""
    try:
        content = json.loads(data)
        if content.pop("version") > FORMAT_VERSION:
            raise Newer(name)
        content |= {
            key: tuple(content[key]) for key in ("speakers", "pitch", "loudness", "dropped")
        }
        content["turns"] = tuple(map(_turn, content["turns"]))
        content["speech"] = tuple((a, b) for a, b in content["speech"])
        content["added"] = tuple(Moment(*each) for each in content["added"])
        content["ribbon"] = content["ribbon"] and RibbonModel(*content["ribbon"])
        review = Review(**content)
        used = {review.learner, *(turn.speaker for turn in review.turns)}
        known = review.source in SOURCES and all(each.kind in KINDS for each in review.added)
        if not (known and review.turns and used <= set(range(len(review.speakers)))):
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError):
        raise FileError(name, "its stored feedback is damaged; analyse it again") from None
    return review
