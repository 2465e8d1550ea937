"""Bring annotation files into a project."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tenor.core.errors import FileError, Skipped
from tenor.core.formats.annotations.files import format_of, is_annotation, read_with_notes
from tenor.core.formats.annotations.matching import Match, Matcher
from tenor.core.formats.annotations.model import CUES, LABELS, Cue, FileTier
from tenor.core.formats.annotations.rttm import TIER_SIGN
from tenor.core.formats.finder import files_under
from tenor.core.formats.names import distinct
from tenor.core.project.imports import propose_import
from tenor.core.project.proposal import Applied, Proposal
from tenor.core.project.records import (
    SPEAKER,
    TRANSCRIPT,
    Corpus,
    Recording,
    Segment,
    Tier,
    folded,
    tier_spelling,
)
from tenor.core.project.schemes import is_blank
from tenor.core.project.store import Project
from tenor.core.runtime.media import clock
from tenor.core.runtime.work import Progress, quiet
from tenor.core.wording import counted


class Placed(NamedTuple):
    """The cues that one file holds for one tier of one recording."""

    file: Path
    match: Match
    tier: str
    cues: list[Cue]


@dataclass(frozen=True)
class Imported:
    """Attributes:
    skipped: the files that are unreadable or fit no single recording.
    notes: what else the user should know.
    """

    placed: list[Placed] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        """The files that were read and matched."""
        return list(dict.fromkeys(each.file for each in self.placed))


def read_for(
    corpus: Corpus,
    paths: Iterable[Path],
    progress: Progress = quiet,
    *,
    recording: int | None = None,
) -> Imported:
    """Read files and folders, and match them to recordings by name. Nothing is changed.

    Args:
        recording: the id of the recording that the files belong to, whatever their names.
    """
    chosen = None if recording is None else corpus.recordings[recording]
    matcher = Matcher([chosen] if chosen else corpus.recordings.values())
    skipped: list[Skipped] = []
    placed: list[Placed] = []
    notes: list[str] = []
    files = _files(paths, skipped, progress)
    for done, path in enumerate(files):
        progress("Reading annotations", done, len(files))
        try:
            tracks, own = read_with_notes(path)
            if not any(track.cues for track in tracks):
                raise FileError(path, "it holds no labels")
            if format_of(path).name == "rttm":
                placed += _turns(path, tracks, matcher, chosen, skipped)
            else:
                placed += _tiers(path, tracks, _match(path, matcher, chosen))
            notes += [f"{path.name}: {note}" for note in own]
        except FileError as error:
            skipped.append(Skipped(error.file, error.reason))
    placed = _told_apart(placed if chosen else _nearest(placed, skipped))
    return Imported(placed, skipped, [*notes, *dict.fromkeys(_overruns(placed))])


def _files(paths: Iterable[Path], skipped: list[Skipped], progress: Progress) -> list[Path]:
    files = []
    for path in paths:
        found = (
            list(filter(is_annotation, files_under(path, progress))) if path.is_dir() else [path]
        )
        if not found:
            skipped.append(Skipped(str(path), "the folder holds no annotation files"))
        files += [each.absolute() for each in found]
    return list(dict.fromkeys(files))


def _match(path: Path, matcher: Matcher, chosen: Recording | None) -> Match:
    try:
        return matcher.of_file(path)
    except FileError:
        if chosen:
            return Match(chosen)
        raise


def _tiers(path: Path, tracks: list[FileTier], match: Match) -> list[Placed]:
    unnamed = {CUES: TRANSCRIPT, LABELS: match.suffix or LABELS}
    names = [" ".join(t.name.split()) or f"tier {i}" for i, t in enumerate(tracks, 1)]
    if format_of(path).name in ("textgrid", "elan"):
        names = distinct(names)
    else:  # Here each label names its tier, and two spellings of a name mean one tier.
        names = [unnamed.get(name, name) for name in names]
    placed = []
    for name, track in zip(names, tracks, strict=True):
        # An unlabelled segment waits for its label, but a subtitle without words is nothing.
        cues = [cue for cue in track.cues if cue.text.strip() or track.name != CUES]
        voices = [Cue(cue.start, cue.end, cue.voice) for cue in cues if cue.voice]
        placed += [Placed(path, match, name, cues), Placed(path, match, SPEAKER, voices)]
    return [each for each in placed if each.cues]


def _turns(
    path: Path,
    tracks: list[FileTier],
    matcher: Matcher,
    chosen: Recording | None,
    skipped: list[Skipped],
) -> Iterator[Placed]:
    """Match RTTM by its recording ids; where it has one id that fits none, by its own name."""
    alone = len({track.name.partition(TIER_SIGN)[0] for track in tracks}) == 1
    for track in tracks:
        name, _, tier = track.name.partition(TIER_SIGN)
        try:
            # The file's name may carry the extension that tells two recordings apart.
            fuller = alone and folded(Path(path.stem).stem) == folded(name)
            match = (matcher.exact(path, path.stem) if fuller else None) or matcher.exact(
                path, name
            )
            if not match and not alone:
                whose = f"are not those of {chosen.name}" if chosen else "fit no recording"
                raise FileError(path, f"its turns for {name!r} {whose}")
            yield Placed(path, match or _match(path, matcher, chosen), tier or SPEAKER, track.cues)
        except FileError as error:
            if (each := Skipped(error.file, error.reason)) not in skipped[-1:]:
                skipped.append(each)


def _nearest(placed: list[Placed], skipped: list[Skipped]) -> list[Placed]:
    """Of files with one name that claim one recording, keep only the nearest to it."""
    claims: dict[tuple[int, str], dict[Path, Match]] = defaultdict(dict)
    for each in placed:
        claims[each.match.recording.id, folded(each.file.name)][each.file] = each.match
    lost = set()
    for (key, _), files in claims.items():
        first, *others = sorted(files, key=lambda path: files[path].nearness, reverse=True)
        tied = bool(others) and files[first].nearness == files[others[0]].nearness
        for path in files if tied else others:
            rival, name = others[0] if path == first else first, files[path].recording.name
            skipped.append(Skipped(str(path), f"{rival} also fits {name}; import one at a time"))
            lost.add((key, path))
    return [each for each in placed if (each.match.recording.id, each.file) not in lost]


def _told_apart(placed: list[Placed]) -> list[Placed]:
    """Where `visit_doctor` and `visit_patient` have a tier of one name, add the suffix to it."""
    suffixes = defaultdict(set)
    for each in placed:
        suffixes[each.match.recording.id, folded(each.tier)].add(folded(each.match.suffix))
    shared = {tier for (_, tier), own in suffixes.items() if len(own) > 1} - {SPEAKER}
    return [
        each._replace(tier=f"{each.tier} ({each.match.suffix})")
        if each.match.suffix and folded(each.tier) in shared
        else each
        for each in placed
    ]


def _overruns(placed: list[Placed]) -> Iterator[str]:
    for file, (recording, _, _), _, cues in placed:
        if 0 < recording.seconds < cues[-1].start:
            yield (
                f"{file.name}: Some labels start after {recording.name} ends, at "
                f"{clock(recording.seconds)}. Is it the right recording?"
            )


def propose(project: Project, imported: Imported) -> Proposal:
    """Compare what was read with the project. Nothing is changed."""
    corpus = project.corpus
    placed = [each for each in imported.placed if each.match.recording.id in corpus.recordings]
    tiers: dict[str, Tier] = {}
    rows: dict[tuple[object, ...], Segment] = {}
    for each in placed:
        tier = tiers.setdefault(folded(each.tier), Tier(len(tiers), tier_spelling(each.tier)))
        for cue in each.cues:
            text = "" if is_blank(cue.text) else cue.text.strip()
            row = each.match.recording.id, tier.name, cue.start, cue.end, text
            rows.setdefault(row, Segment(len(rows), *row, source=each.file.name))
    files = imported.files
    new = Corpus(
        name=files[0].name if len(files) == 1 else counted(len(files), "file"),
        recordings={key: corpus.recordings[key] for key in (e.match.recording.id for e in placed)},
        segments=list(rows.values()),
        tiers=list(tiers.values()),
    )
    parts = frozenset(each.file.name for each in placed if each.match.suffix)
    return propose_import(project, new, table=False, parts=parts, insist=True)


def apply(project: Project, imported: Imported) -> Applied:
    """Add what was read and is new, as one step of the undo history. Nothing is replaced."""
    return propose(project, imported).apply(project)
