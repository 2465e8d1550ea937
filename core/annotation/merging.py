"""Bring a colleague's labels in from their copy of a project."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from tenor.core.errors import Skipped
from tenor.core.project.consensus import rivals, start_of, voice
from tenor.core.project.records import Corpus, Record, Recording, Segment, fold
from tenor.core.project.store import Project


@dataclass
class Merged:
    """Attributes:
    updated: labels that replaced an earlier one by the same colleague.
    kept: labels under the user's own name that differ from the user's, which stand.
    """

    added: int = 0
    updated: int = 0
    kept: int = 0
    unmatched: list[Skipped] = field(default_factory=list)


def _matches(ours: Corpus, theirs: Corpus) -> dict[int, int]:
    """Match recordings by path, else by name, else by file name; their lengths must agree."""

    def keys(each: Recording) -> list[tuple[int, str]]:
        name = fold(each.name)
        return [(0, each.path or name), (1, name), (2, PurePosixPath(name).stem)]

    index = defaultdict(list)
    for each in ours.recordings.values():
        for key in keys(each):
            index[key].append(each)
    found: dict[int, tuple[int, int]] = {}
    claims = defaultdict(list)
    for other in theirs.recordings.values():
        for key in keys(other):
            fits = [
                each
                for each in index[key]
                if not (each.seconds and other.seconds) or abs(each.seconds - other.seconds) < 0.25
            ]
            if len(fits) == 1:
                found[other.id] = fits[0].id, key[0]
                claims[fits[0].id].append(key[0])
                break
    return {
        key: own for key, (own, rank) in found.items() if sum(r <= rank for r in claims[own]) == 1
    }


def merge_project(project: Project, theirs: Corpus, me: str = "") -> Merged:
    """Add what `theirs` holds on the recordings in common, as one step of the undo history.

    Labels with no annotator's name take the name of their project.
    """
    ours, report = project.corpus, Merged()
    places = _matches(ours, theirs)
    remove: list[Record] = []
    add: list[Record] = []
    schemes = {each.name: each for each in ours.schemes}
    add += [s._replace(id=project.new_id()) for s in theirs.schemes if s.name not in schemes]
    for tier in theirs.tiers:
        if not (own := ours.tier(tier.name)):
            add.append(own := tier._replace(id=project.new_id()))
        for key, segments in theirs.by_tier[tier.name].items():
            if key in places:
                here = ours.by_tier.get(own.name, {}).get(places[key], [])
                moved = [each._replace(recording=places[key], tier=own.name) for each in segments]
                gone, new = _merged(project, here, moved, theirs.name, me, report)
                remove += gone
                add += new
    reason = "this project has no single recording of that name and length"
    report.unmatched = [
        Skipped(r.name, reason) for k, r in theirs.recordings.items() if k not in places
    ]
    project.edit(f"merge of {theirs.name}", remove, add)
    return report


def _merged(
    project: Project, here: list[Segment], theirs: list[Segment], name: str, me: str, report: Merged
) -> tuple[list[Segment], list[Segment]]:
    # A copy of this project gives back its own segments, perhaps under a name given since.
    known = {each[1:] for each in here}
    copies = {each._replace(author="") for each in here}
    incoming = [
        each._replace(id=project.new_id(), author=each.author or name * (voice(each) == ""))
        for each in theirs
        if each[1:] not in known and each not in copies and each.origin != "model"
    ]
    gone: set[Segment] = set()
    new: list[Segment] = []
    timed = sorted(here, key=start_of)
    for each in incoming:
        old = rivals(timed, each)
        same = next((e for e in old if fold(voice(e)) == fold(voice(each)) and e not in gone), None)
        if not (each.text or each.note):
            new += [] if old else [each]
        elif same is None or not same.text:
            gone.update([same] if same else [])
            new.append(each)
            report.added += 1
        elif each.origin in ("import", "settled") or fold(each.author) == fold(me):
            report.kept += fold(same.text) != fold(each.text)
        elif same[1:] != each[1:]:
            gone.add(same)
            new.append(each)
            report.updated += 1
    return sorted(gone), new
