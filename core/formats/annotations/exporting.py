"""Write a project's labels as annotation files."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from tenor.core.errors import FileError, TenorError
from tenor.core.formats.annotations.files import FORMATS, write_annotations
from tenor.core.formats.annotations.matching import export_names
from tenor.core.formats.annotations.model import CUES, UNLABELLED, Cue, FileTier, track_of
from tenor.core.project.consensus import IMPORTED, SETTLED, paired, voice
from tenor.core.project.records import TRANSCRIPT, Corpus, Recording, Segment
from tenor.core.project.schemes import is_blank
from tenor.core.runtime.work import Progress, quiet
from tenor.core.wording import counted


class FilesExist(FileError):
    """An export would overwrite files, so it wrote none."""


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(folder, f"the folder cannot be made ({error.strerror})") from None


def check_free(paths: Iterable[Path]) -> None:
    if taken := [path for path in paths if path.exists()]:
        more = f", like {counted(len(taken) - 1, 'other')}" if len(taken) > 1 else ""
        raise FilesExist(taken[0], f"this file exists already{more}; choose another folder")


def export_annotations(
    corpus: Corpus,
    recordings: Iterable[int],
    folder: Path,
    format_name: str,
    progress: Progress = quiet,
    *,
    tiers: Collection[str] | None = None,
    overwrite: bool = False,
) -> list[str]:
    """Write a file for each of these recordings. Return notes on what could not be kept.

    Args:
        tiers: the tiers to write; by default, all.

    Raises:
        FilesExist: a file is in the way, and `overwrite` is off.
    """
    if format_name not in FORMATS:
        raise TenorError(f"There is no format {format_name!r}. Choose from: {', '.join(FORMATS)}.")
    names, suffix = export_names(corpus.recordings.values()), FORMATS[format_name].suffixes[0]
    chosen = [corpus.recordings[key] for key in dict.fromkeys(recordings)]
    held = {
        tier: {key: [s for s in own if s.origin != "model"] for key, own in by_recording.items()}
        for tier, by_recording in corpus.by_tier.items()
        if tiers is None or tier in tiers
    }
    split = {tier for tier in held if _has_several_voices(held[tier].values())}
    notes: dict[str, list[str]] = defaultdict(list)
    jobs = []
    for recording in chosen:
        segments = [each for own in held.values() for each in own.get(recording.id, ())]
        if recording.file and segments:
            jobs.append((recording, segments, folder / f"{names[recording.id]}{suffix}"))
        else:
            lacking = "labels" if recording.file else "sound"
            notes[f"No {lacking}, so no file is written."].append(recording.name)
    if not overwrite:
        check_free(path for _, _, path in jobs)
    for done, (recording, segments, path) in enumerate(jobs):
        progress("Writing annotations", done, len(jobs))
        own: list[str] = []
        seconds = _seconds(recording)
        tracks = _tracks(segments, split, seconds, own)
        if format_name in ("srt", "webvtt"):
            tracks = [t._replace(name=CUES) if t.name == TRANSCRIPT else t for t in tracks]
        make_folder(path.parent)
        own += write_annotations(path, tracks, duration=seconds, media=recording.file)
        for note in own:
            notes[note].append(recording.name)
    return [
        f"{where[0] if len(where) == 1 else counted(len(where), 'recording')}: {note}"
        for note, where in notes.items()
    ]


def _has_several_voices(recordings: Iterable[list[Segment]]) -> bool:
    """Say whether two people labelled a tier, or some stretch of it has two opinions."""
    labelled = [[each for each in own if not is_blank(each.text)] for own in recordings]
    people = {voice(each) for own in labelled for each in own} - {IMPORTED, SETTLED, ""}
    return len(people) > 1 or any(len(group) > 1 for own in labelled for group in paired(own))


def _seconds(recording: Recording) -> float:
    """Prefer the file's own length: the stored one may be unknown, or out of date."""
    from tenor.core.audio.decode import probe

    with suppress(FileError):
        return probe(Path(recording.path or ""))
    return recording.seconds


def _tracks(
    segments: list[Segment], split: set[str], seconds: float, notes: list[str]
) -> list[FileTier]:
    if any(each.note or each.unsure for each in segments):
        notes.append('Notes and "unsure" flags are left out.')
    if not seconds and any(each.start is None and each.text for each in segments):
        notes.append("Labels of the whole recording are left out, as its length is unknown.")
    said = {(each.tier, each.start, each.end) for each in segments if not is_blank(each.text)}
    cues: dict[str, list[Cue]] = defaultdict(list)
    for each in segments:
        blank = is_blank(each.text)
        name = each.tier
        if name in split and not blank:
            name = f"{name} ({voice(each) or 'unnamed'})"
        if each.start is None or each.end is None:
            if seconds and not blank:
                cues[name].append(Cue(0.0, seconds, each.text))
        elif not blank or (each.tier, each.start, each.end) not in said:
            cues[name].append(Cue(each.start, each.end, UNLABELLED if blank else each.text))
    return [track_of(name, list(dict.fromkeys(own))) for name, own in cues.items()]
