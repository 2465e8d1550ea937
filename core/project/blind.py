"""Blind labelling: an annotator sees where the segments are, but only their own labels."""

from dataclasses import replace

from tenor.core.project.consensus import voice
from tenor.core.project.records import RECOGNISED, ROLES, Corpus, Segment, folded

OWN_ORIGINS = ("person", "accepted")
"""Those of an annotator's own labels."""


def is_own(segment: Segment, annotator: str) -> bool:
    return segment.origin in OWN_ORIGINS and folded(voice(segment)) == folded(annotator)


def hidden(segment: Segment, annotator: str) -> Segment:
    """Return a segment as a blind annotator may see it. Speakers and words stay in view."""
    if segment.tier in (*ROLES, RECOGNISED) or is_own(segment, annotator):
        return segment
    return segment._replace(text="", note="", unsure=False)


def blinded(corpus: Corpus, annotator: str) -> Corpus:
    return replace(corpus, segments=[hidden(each, annotator) for each in corpus.segments])
