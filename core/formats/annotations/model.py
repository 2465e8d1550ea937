"""What every annotation file is read into and written from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

CUES, LABELS = "cues", "labels"
"""The names of the one track in subtitles and in Audacity labels, which name no tiers."""

UNLABELLED = "?"
LATEST_HOURS = 10_000


class Cue(NamedTuple):
    """A label or text, timed in seconds. A point has `start == end`.

    Attributes:
        voice: who speaks it, where the file says so.
    """

    start: float
    end: float
    text: str
    voice: str = ""

    def saying(self, text: str) -> "Cue":
        return self if text == self.text else Cue(self.start, self.end, text, self.voice)


class FileTier(NamedTuple):
    """One tier of a file. Its cues may overlap."""

    name: str
    kind: Literal["interval", "point"]
    cues: list[Cue]


@dataclass(frozen=True)
class Target:
    """The file being written, and the length and file of its recording where they are known."""

    path: Path
    duration: float | None = None
    media: Path | None = None


def track_of(name: str, cues: list[Cue]) -> FileTier:
    """Make a track, of points if no cue has a length."""
    points = bool(cues) and all(cue.start == cue.end for cue in cues)
    return FileTier(name, "point" if points else "interval", cues)


def tracks_of(named: Iterable[tuple[str, Cue]]) -> list[FileTier]:
    """Gather cues into tracks, in the order in which the names first appear."""
    cues: dict[str, list[Cue]] = defaultdict(list)
    for name, cue in named:
        cues[name].append(cue)
    return [track_of(*each) for each in cues.items()]


def by_voice(tracks: Iterable[FileTier]) -> list[FileTier]:
    """Give each speaker a track of that name. Cues without a voice stay where they are."""
    return [
        part._replace(kind=track.kind)
        for track in tracks
        for part in tracks_of(
            (cue.voice, Cue(*cue[:3])) if cue.voice else (track.name, cue) for cue in track.cues
        )
        or [track]
    ]


def fault_of(cue: Cue) -> str:
    """Say what is wrong with a cue's times, if anything."""
    if 0 <= cue.start <= cue.end <= LATEST_HOURS * 3600:
        return ""
    if not all(abs(time) <= LATEST_HOURS * 3600 for time in (cue.start, cue.end)):
        return f"has a time past the limit of {LATEST_HOURS:,} hours"
    if cue.end < cue.start:
        return f"ends at {cue.end:g} s, before it starts at {cue.start:g} s"
    return f"starts at {cue.start:g} s, before the recording does"
