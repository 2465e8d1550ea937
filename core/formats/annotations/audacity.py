"""Audacity's label track: start, end and text, parted by tabs."""

from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations.marks import marked, unmarked
from tenor.core.formats.annotations.model import LABELS, Cue, FileTier, Target, by_voice, tracks_of
from tenor.core.formats.annotations.reading import checked, seconds, text_of
from tenor.core.formats.annotations.writing import one_line, reworded
from tenor.core.wording import counted


def read(path: Path, notes: list[str]) -> list[FileTier]:
    named, bands = [], 0
    for number, line in enumerate(map(str.strip, text_of(path).split("\n")), 1):
        fields = line.split("\t" if "\t" in line else None, 2)
        if not fields:
            continue
        if fields[0] == "\\":
            bands += 1
        elif len(fields) == 1:
            raise FileError(path, f"line {number} should hold a start, an end and a label")
        else:
            start, end = seconds(path, number, fields[0]), seconds(path, number, fields[1])
            name, text = unmarked(fields[2].strip() if len(fields) > 2 else "", LABELS)
            named.append((name, checked(path, number, Cue(start, end, text))))
    if bands:
        notes.append(f"The frequency range of {counted(bands)} is left out.")
    return tracks_of(named)


def write(tracks: list[FileTier], target: Target, notes: list[str]) -> str:
    how = "line breaks and tabs became spaces, and outer spaces were dropped"
    cues = marked(reworded(by_voice(tracks), one_line, how, notes), LABELS, notes)
    return "".join(f"{cue.start:.6f}\t{cue.end:.6f}\t{cue.text}\n" for cue in cues)
