"""RTTM speaker turns. A track is a recording's id, and a cue's text is the speaker."""

from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.formats.annotations.model import CUES, LABELS, Cue, FileTier, Target, tracks_of
from tenor.core.formats.annotations.reading import checked, seconds, text_of
from tenor.core.formats.annotations.writing import filled, printable, renamed, reworded
from tenor.core.project.records import SPEAKER
from tenor.core.wording import counted

TIER_SIGN = "::"
"""Parts a recording's id from the name of a tier that does not hold speakers."""

_ABSENT = "<NA>"
_OTHER_TYPES = {
    "SPKR-INFO", "SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH",
    "FILLER", "EDIT", "IP", "SU", "CB", "A/P",
}  # fmt: skip


def read(path: Path, notes: list[str]) -> list[FileTier]:
    named, others = [], 0
    for number, line in enumerate(text_of(path).split("\n"), 1):
        fields = line.split()
        if not fields or fields[0].startswith((";", "#")):
            continue
        if (kind := fields[0].upper()) in _OTHER_TYPES:
            others += 1
            continue
        if kind != "SPEAKER" or not 8 <= len(fields) <= 10:
            raise FileError(
                path,
                f"line {number} should read like: SPEAKER talk 1 0.50 2.25 <NA> <NA> anna <NA> "
                "<NA>, with no space inside a name",
            )
        start, length = seconds(path, number, fields[3]), seconds(path, number, fields[4])
        end = max(start, round(start + length, 9)) if length > 0 else start + length
        speaker = "" if fields[7] == _ABSENT else fields[7]
        named.append((fields[1], checked(path, number, Cue(start, end, speaker))))
    if others:
        notes.append(f"Left out as not being speaker turns: {counted(others, 'line')}.")
    return tracks_of(named)


def one_word(text: str) -> str:
    word = "_".join(printable(text).split()) or "_"
    return "NA" if word == _ABSENT else word


def write(tracks: list[FileTier], target: Target, notes: list[str]) -> str:
    if voiced := sum(bool(cue.voice) for track in tracks for cue in track.cues):
        notes.append(
            f"RTTM holds who speaks, so the words of {counted(voiced, 'cue')} are left out."
        )
    tracks = [
        track._replace(cues=[cue.saying(cue.voice or cue.text) for cue in track.cues])
        for track in filled(tracks, notes)
    ]
    tracks = renamed(
        reworded(tracks, one_word, "spaces became underscores", notes), one_word, notes
    )
    recording = one_word((target.media or target.path).stem)

    def identifier(name: str) -> str:
        if target.media:
            return recording if name == SPEAKER else f"{recording}{TIER_SIGN}{name}"
        return recording if len(tracks) == 1 and name in (SPEAKER, CUES, LABELS) else name

    return "".join(
        f"SPEAKER {name} 1 {start:.6f} {end - round(start, 6):z.6f} <NA> <NA> {text} <NA> <NA>\n"
        for name, cues in ((identifier(track.name), track.cues) for track in tracks)
        for start, end, text, _ in cues
    )
