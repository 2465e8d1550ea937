"""The one table of annotation formats, and reading, writing and converting by file name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations import audacity, elan, rttm, sheet, srt, textgrid, webvtt
from tenor.core.formats.annotations.model import Cue, FileTier, Target, fault_of
from tenor.core.formats.text import check_size
from tenor.core.runtime.guard import note_input
from tenor.core.runtime.places import replacing
from tenor.core.wording import counted


@dataclass(frozen=True)
class Format:
    """Attributes:
    suffixes: all are read, in any letter case; the first is written.
    reader, writer: each adds to the list that it is given a note on what it could not keep.
    """

    name: str
    title: str
    suffixes: tuple[str, ...]
    reader: Callable[[Path, list[str]], list[FileTier]]
    writer: Callable[[list[FileTier], Target, list[str]], str]


FORMATS = {
    each.name: each
    for each in (
        Format("textgrid", "Praat TextGrid", (".TextGrid",), textgrid.read, textgrid.write),
        Format("elan", "ELAN", (".eaf",), elan.read, elan.write),
        Format("audacity", "Audacity labels", (".txt",), audacity.read, audacity.write),
        Format("srt", "SRT subtitles", (".srt",), srt.read, srt.write),
        Format("webvtt", "WebVTT subtitles", (".vtt",), webvtt.read, webvtt.write),
        Format("rttm", "RTTM speaker turns", (".rttm",), rttm.read, rttm.write),
        Format("csv", "CSV table", (".csv", ".tsv", ".xlsx"), sheet.read, sheet.write),
    )
}
_START = attrgetter("start")
_BY_SUFFIX = {suffix.lower(): each for each in FORMATS.values() for suffix in each.suffixes}


def is_annotation(path: Path) -> bool:
    return path.suffix.lower() in _BY_SUFFIX


def format_of(path: Path, *, writing: bool = False) -> Format:
    found = _BY_SUFFIX.get(path.suffix.lower())
    if not found or (writing and path.suffix.lower() != found.suffixes[0].lower()):
        known = ", ".join(each.suffixes[0] for each in FORMATS.values())
        raise FileError(path, f"an annotation file's name must end in one of {known}")
    return found


def read_with_notes(path: Path) -> tuple[list[FileTier], list[str]]:
    """Return the tracks, with the cues that have no text yet, and notes on what was left out."""
    reader = format_of(path).reader
    notes: list[str] = []
    try:
        check_size(path)
        tracks = reader(path, notes)
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror or error})") from None
    return [t._replace(cues=sorted(t.cues, key=_START)) for t in tracks], notes


def read_annotations(path: Path) -> list[FileTier]:
    """Return a file's tracks in its order, each with the cues that have text, by start time.

    Raises:
        FileError: with the cause and, where it has one, the line.
    """
    tracks = read_with_notes(path)[0]
    return [t._replace(cues=[cue for cue in t.cues if cue.text.strip()]) for t in tracks]


def write_annotations(
    path: Path,
    tracks: Iterable[FileTier],
    *,
    duration: float | None = None,
    media: Path | None = None,
) -> list[str]:
    """Write the format that the name ends in. Return notes on what it could not keep as it was.

    Args:
        duration: the recording's seconds, for a TextGrid's length.
        media: the recording's file, which ELAN links to and RTTM names.
    """
    writer = format_of(path, writing=True).writer
    given = list(tracks)
    tracks = [_writable(path, track) for track in given]
    blank = sum(len(t.cues) for t in given) - sum(len(t.cues) for t in tracks)
    notes = [f"Left out for having no text: {counted(blank, 'segment')}."] if blank else []
    text = writer(tracks, Target(path, duration, media), notes)
    try:
        content = text.encode()
    except UnicodeEncodeError:
        raise FileError(path, "a label or a name is not valid text") from None
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return notes


def _writable(path: Path, track: FileTier) -> FileTier:
    """Keep the cues that have text, by start time, with plain floats and no negative zero."""
    cues = []
    for cue in track.cues:
        start, end, text, voice = cue
        if fault := fault_of(cue):
            raise FileError(path, f"the label {text!r} on the tier {track.name!r} {fault}")
        if text.strip():
            cues.append(Cue(abs(float(start)), abs(float(end)), text, voice))
    return track._replace(cues=sorted(cues, key=_START))


def convert(source: Path, target: Path) -> list[str]:
    """Write one annotation file as another. Return notes on what could not be kept as it was."""
    format_of(target, writing=True)
    tracks, notes = read_with_notes(source)
    note_input(source)
    return notes + write_annotations(target, tracks)
