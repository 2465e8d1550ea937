"""WebVTT subtitles. A voice tag names a cue's speaker, and its identifier can name its tier."""

import html
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations.marks import mark, markable, unmarked
from tenor.core.formats.annotations.model import CUES, Cue, FileTier, Target, tracks_of
from tenor.core.formats.annotations.reading import text_of
from tenor.core.formats.annotations.subtitles import as_subtitles, blocks_of, tidy, timing
from tenor.core.formats.annotations.writing import in_time_order, one_line

_ASIDE = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
# A dash that opens the line before a voice tag only marks the change of speaker.
_VOICE = re.compile(r"(?m)(?:^- ?)?<v(?:\.[^\s<>]*+)?\s([^<>]*)>")
_TAG = re.compile(r"</?\w[^<>]*>")
_ENTITY = re.compile(r"&#?\w{1,32};")


def read(path: Path, notes: list[str]) -> list[FileTier]:
    lines = text_of(path).split("\n")
    if not next(filter(str.strip, lines), "").lstrip().startswith("WEBVTT"):
        raise FileError(path, "line 1 should be WEBVTT")
    head, blocks = blocks_of(path, list(_without_asides(lines)))
    named = []
    identifier = _take_identifier(head)
    for i, (start, end, body) in enumerate(blocks, 1):
        name = unmarked(identifier, CUES)[0]
        identifier = _take_identifier(body) if i < len(blocks) else ""
        for voice, text in _speeches("\n".join(body)):
            named.append((name, Cue(start, end, text, "" if voice == name else voice)))
    return tracks_of(named)


def _without_asides(lines: list[str]) -> Iterator[str]:
    """Blank the comments and style sheets, so that the other lines keep their numbers."""
    aside, previous = False, ""
    for line in lines:
        opens = not previous.strip() and _ASIDE.match(line)
        aside = bool((aside or opens) and line.strip() and "-->" not in line)
        yield "" if aside else line
        previous = line


def _take_identifier(lines: list[str]) -> str:
    return lines.pop() if len(lines) > 1 and not lines[-2] else ""


def _speeches(marked_up: str) -> list[tuple[str, str]]:
    """Return the voice and the plain text of each part of a cue."""
    if "<v" not in marked_up:
        return [("", _plain(marked_up))]
    parts = ["", *_VOICE.split(marked_up)]
    spoken: dict[str, list[str]] = {}
    for voice, text in zip(parts[::2], parts[1::2], strict=True):
        spoken.setdefault(_plain(voice), []).append(text)
    speeches = [(voice, _plain("".join(texts))) for voice, texts in spoken.items()]
    return [(voice, text) for voice, text in speeches if text] or [("", "")]


def _plain(text: str) -> str:
    return tidy(_ENTITY.sub(lambda match: html.unescape(match[0]), _TAG.sub("", text)))


def write(tracks: list[FileTier], target: Target, notes: list[str]) -> str:
    tracks = markable(as_subtitles(tracks, notes), notes)
    blocks, escaped = ["WEBVTT\n"], cache(partial(html.escape, quote=False))
    for i, (name, cue) in enumerate(in_time_order(tracks), 1):
        text, voice = escaped(cue.text), cue.voice and one_line(cue.voice)
        if voice := voice or (name if len(tracks) > 1 and name != CUES else ""):
            text = f"<v {escaped(voice)}>{text}"
        identifier = i if name == CUES else mark(name, str(i))
        blocks.append(f"{identifier}\n{timing(cue, '.')}\n{text}\n")
    return "\n".join(blocks)
