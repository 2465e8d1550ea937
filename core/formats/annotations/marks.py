"""Several tiers in a format that has one: each label is marked `[tier: emotion] happy`."""

import re

from tenor.core.formats.annotations.model import Cue, FileTier
from tenor.core.formats.annotations.writing import filled, in_time_order, one_line, renamed

_MARK = re.compile(r"\[tier:\s([^\]\n]*)\](?:\s|$)")


def markable(tracks: list[FileTier], notes: list[str]) -> list[FileTier]:
    def fit(name: str) -> str:
        return one_line(name).translate(str.maketrans("[]>", "())"))

    return renamed(filled(tracks, notes), fit, notes)


def mark(name: str, text: str) -> str:
    return f"[tier: {name}] {text}"


def marked(tracks: list[FileTier], plain: str, notes: list[str]) -> list[Cue]:
    """Merge tracks into one. A lone track, and one with the name `plain`, get no mark."""
    tracks = markable(tracks, notes)
    if len(tracks) > 1:
        notes.append("The format has one tier, so labels start with [tier: name].")
    elif tracks and tracks[0].name != plain:
        notes.append(f"The format has no tier names, so {tracks[0].name!r} is not written.")
        tracks = [tracks[0]._replace(name=plain)]
    return [
        cue.saying(mark(name, cue.text)) if name != plain or _MARK.match(cue.text) else cue
        for name, cue in in_time_order(tracks)
    ]


def unmarked(text: str, plain: str) -> tuple[str, str]:
    """Return the tier that a text is marked with, or else `plain`, and the rest of the text."""
    match = _MARK.match(text)
    return (match[1], text[match.end() :]) if match else (plain, text)
