"""Fit tracks to what a format can hold. Each step adds a note on what it had to change."""

import heapq
import re
from collections import Counter
from collections.abc import Callable

from tenor.core.formats.annotations.model import UNLABELLED, Cue, FileTier
from tenor.core.formats.names import distinct
from tenor.core.wording import counted

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x85\u2028\u2029\ufeff\ufffe\uffff]")


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text.replace("\r\n", "\n").replace("\r", "\n"))


def one_line(text: str) -> str:
    return printable(text).replace("\t", " ").replace("\n", " ").strip()


def reworded(
    tracks: list[FileTier], fit: Callable[[str], str], how: str, notes: list[str]
) -> list[FileTier]:
    """Pass every text through `fit`."""
    texts = Counter([cue.text for track in tracks for cue in track.cues])
    fitted = {text: new if (new := fit(text)).strip() else UNLABELLED for text in texts}
    if not (changed := sum(times for text, times in texts.items() if fitted[text] != text)):
        return tracks
    notes.append(f"In {counted(changed)}, {how}.")
    return [t._replace(cues=[cue.saying(fitted[cue.text]) for cue in t.cues]) for t in tracks]


def renamed(tracks: list[FileTier], fit: Callable[[str], str], notes: list[str]) -> list[FileTier]:
    """Pass every name through `fit`, and number those that are then equal."""
    names = list(map(fit, distinct([fit(track.name) for track in tracks], key=fit)))
    notes += [
        f"The tier {track.name!r} is written as {name!r}."
        for track, name in zip(tracks, names, strict=True)
        if name != track.name
    ]
    return [track._replace(name=name) for track, name in zip(tracks, names, strict=True)]


def filled(tracks: list[FileTier], notes: list[str]) -> list[FileTier]:
    """Drop the tracks without cues, for a format that is only a list of cues."""
    if empty := [repr(track.name) for track in tracks if not track.cues]:
        notes.append(f"Tiers without labels are left out: {', '.join(empty)}.")
    return [track for track in tracks if track.cues]


def in_milliseconds(tracks: list[FileTier], notes: list[str]) -> list[FileTier]:
    times = [time for track in tracks for cue in track.cues for time in cue[:2]]
    # Rounding to decimals is slow, and most times have no need of it.
    moved = {time: round(time, 3) for time in times if round(time * 1000) / 1000 != time}
    if not moved:
        return tracks
    if any(abs(new - time) > 1e-6 for time, new in moved.items()):
        notes.append("Times are rounded to the millisecond.")
    return [
        t._replace(cues=[Cue(moved.get(a, a), moved.get(b, b), *rest) for a, b, *rest in t.cues])
        for t in tracks
    ]


def layered(tracks: list[FileTier], notes: list[str]) -> list[FileTier]:
    """Move cues that overlap to further tracks, and part points from intervals."""
    parts = [_layers(track) or [track] for track in tracks]
    further = [layer.name for layers in parts for layer in layers[1:]]
    own = list(dict.fromkeys(track.name for track in tracks))
    names = iter(distinct([*own, *further], key=str)[len(own) :])
    result = []
    for first, *others in parts:
        others = [layer._replace(name=next(names)) for layer in others]
        result += [first, *others]
        if others:
            moved = counted(sum(len(layer.cues) for layer in others))
            where = ", ".join(repr(layer.name) for layer in others)
            notes.append(
                f"A tier holds neither overlaps nor points among intervals, so {moved} of "
                f"{first.name!r} went to {where}."
            )
    return result


def _layers(track: FileTier) -> list[FileTier]:
    layers = []
    for kind in ("interval", "point"):
        rows: list[list[Cue]] = []
        busy: list[tuple[float, int]] = []
        free: list[int] = []
        for cue in track.cues:
            start, end = cue[:2]
            if (start == end) != (kind == "point"):
                continue
            while busy and (busy[0][0] < start or busy[0][0] == start < end):
                heapq.heappush(free, heapq.heappop(busy)[1])
            if not free:
                free.append(len(rows))
                rows.append([])
            row = heapq.heappop(free)
            rows[row].append(cue)
            heapq.heappush(busy, (end, row))
        layers += [FileTier(track.name, kind, cues) for cues in rows]
    return layers


def in_time_order(tracks: list[FileTier]) -> list[tuple[str, Cue]]:
    """List all cues, each with its track's name."""
    named = [(track.name, cue) for track in tracks for cue in track.cues]
    return sorted(named, key=lambda each: each[1].start)
