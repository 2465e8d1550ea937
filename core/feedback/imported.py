"""Turns from annotation files. A speaker is named by the tier or the voice."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.feedback.review import LONGEST_HOURS, Turn, in_order
from tenor.core.feedback.wording import without_mark_up
from tenor.core.formats.annotations.files import format_of, read_annotations
from tenor.core.formats.annotations.model import CUES, LABELS, Cue, by_voice
from tenor.core.project.records import SPEAKER, TRANSCRIPT, folded
from tenor.core.runtime.media import clock

MOST_SPEAKERS = 8
_LATE_SECONDS = 2
_NOT_NAMES = (CUES, LABELS, SPEAKER, TRANSCRIPT, "transcription", "words", "text", "default")


def _cues(path: Path, media: Path | None) -> list[Cue]:
    """Return a file's timed cues, each with its speaker as its voice."""
    tracks = [track for track in read_annotations(path) if track.kind == "interval"]
    if format_of(path).name == "rttm":
        if len(tracks) > 1:
            tracks = [each for each in tracks if media and folded(each.name) == folded(media.stem)]
            if not tracks:
                raise FileError(path, "it holds several recordings, none named like this one")
        return [Cue(cue.start, cue.end, "", cue.text) for track in tracks for cue in track.cues]
    if len(tracks) == 1 and folded(tracks[0].name) in (SPEAKER, f"{SPEAKER}s"):
        # A tier of this name holds either a few names, or one person's words.
        labels = [cue.text.strip() for cue in tracks[0].cues]
        names = set(labels)
        if len(names) < min(len(labels), MOST_SPEAKERS) and all(n.count(" ") < 3 for n in names):
            return [Cue(cue.start, cue.end, "", cue.text.strip()) for cue in tracks[0].cues]
    voiced = any(cue.voice for track in tracks for cue in track.cues)
    return [
        cue._replace(voice="" if folded(track.name) in _NOT_NAMES else track.name)
        for track in by_voice(tracks)
        # Among voiced subtitles, a cue with no voice is a caption, such as "[door closes]".
        if not (voiced and track.name == CUES)
        for cue in track.cues
    ]


def _shared_start(paths: Sequence[Path]) -> str:
    signs = zip(*(each.stem for each in paths), strict=False)
    shared = "".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, signs))
    return re.sub(r"[^\W_]*$", "", shared)


def shared_stem(paths: Sequence[Path]) -> str:
    """Name what several turn files are about: `a_doctor` and `a_patient` give `a`."""
    return _shared_start(paths).rstrip("_-. ") or paths[0].stem


def _own_name(path: Path, paths: Sequence[Path]) -> str:
    """Return what tells a file from the others: `a_doctor` and `a_patient` give `Doctor`."""
    if sum(each.stem == path.stem for each in paths) > 1:
        return f"{path.absolute().parent.name} {path.name}"
    name = path.stem.removeprefix(_shared_start(paths)) or path.stem
    return name[0].upper() + name[1:]


def read_turns(
    paths: Sequence[Path], media: Path | None = None, seconds: float | None = None
) -> tuple[tuple[str, ...], tuple[Turn, ...]]:
    """Return the speakers and their turns. `seconds` is the length of the recording, if any.

    A file that names no speaker is taken to hold one, who is named after the file.
    """
    paths = list(dict.fromkeys(paths))
    names: dict[str, str] = {}
    turns: list[Turn] = []
    for path in paths:
        cues = [cue for cue in _cues(path, media) if cue.end > cue.start]
        if not cues:
            raise FileError(path, "it holds no turns of speech")
        last = max(cue.end for cue in cues)
        if last > LONGEST_HOURS * 3600:
            raise FileError(path, f"its turns run past the limit of {LONGEST_HOURS} hours")
        if seconds is not None and last > seconds + _LATE_SECONDS:
            raise FileError(
                path, f"its turns run to {clock(last)}, but the recording ends at {clock(seconds)}"
            )
        for cue in cues:
            name = cue.voice or _own_name(path, paths)
            names.setdefault(folded(name), name)
            if len(names) > MOST_SPEAKERS:
                raise FileError(
                    path, f"it names over {MOST_SPEAKERS} speakers; keep one tier for each speaker"
                )
            speaker = list(names).index(folded(name))
            turns.append(Turn(speaker, cue.start, cue.end, without_mark_up(cue.text)))
    return tuple(names.values()), in_order(turns)
