"""SubRip subtitles. Markup such as `<i>` stays in the text."""

from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations.marks import marked, unmarked
from tenor.core.formats.annotations.model import CUES, Cue, FileTier, Target, by_voice, tracks_of
from tenor.core.formats.annotations.reading import text_of
from tenor.core.formats.annotations.subtitles import (
    ARROW,
    as_subtitles,
    blocks_of,
    is_timing,
    tidy,
    timing,
)
from tenor.core.formats.annotations.writing import reworded


def read(path: Path, notes: list[str]) -> list[FileTier]:
    head, blocks = blocks_of(path, text_of(path).split("\n"))
    if not blocks:
        raise FileError(path, "it has no timing line such as 00:00:01,500 --> 00:00:04,000")
    numbered = tidy("\n".join(head)).rpartition("\n")[2].isdecimal()
    named = []
    for i, (start, end, lines) in enumerate(blocks, 1):
        texts = list(filter(None, lines))
        if i < len(blocks) and texts and texts[-1].isdecimal():
            # A closing number is the next cue's, unless it is all that this cue says.
            apart = len(lines) > 1 and not lines[-2]
            if (numbered or apart) if lines[-1] else (numbered and len(texts) > 1):
                texts.pop()
        name, text = unmarked("\n".join(texts), CUES)
        named.append((name, Cue(start, end, text)))
    return tracks_of(named)


def write(tracks: list[FileTier], target: Target, notes: list[str]) -> str:
    tracks = as_subtitles(by_voice(tracks), notes)
    cues = marked(tracks, CUES, notes)
    how = "an arrow that would read as a timing line became \u2192"
    (track,) = reworded([FileTier(CUES, "interval", cues)], _without_timings, how, notes)
    return "".join(
        f"{i}\n{timing(cue, ',')}\n{cue.text}\n\n" for i, cue in enumerate(track.cues, 1)
    )


def _without_timings(text: str) -> str:
    return "\n".join(ARROW.sub("\u2192", x) if is_timing(x) else x for x in text.split("\n"))
