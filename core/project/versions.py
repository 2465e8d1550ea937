"""What lets an import or a merge tell a label that is new from one that was replaced.

Each state of a segment has a version, which is the same in every copy of a project. An edit leaves
a `Removal` of the version that it replaced, and Undo leaves a `Removal` of that removal.
"""

import random
from collections.abc import Collection
from hashlib import blake2b

from tenor.core.project.consensus import voice
from tenor.core.project.records import Recording, Removal, Segment, Tier, folded

_BITS = 62
_random = random.Random()


def fresh() -> int:
    return _random.getrandbits(_BITS) or 1


def digest(*parts: str) -> int:
    data = "\0".join(parts).encode(errors="replace")
    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> (64 - _BITS)


def version_of(segment: Segment, recording: Recording) -> int:
    """A segment that was never edited is known by what it says, and where."""
    if segment.version:
        return segment.version
    span = "" if segment.start is None else f"{segment.start:.3f} {segment.end:.3f}"
    marks = segment.author, segment.origin, segment.note, "?" * segment.unsure
    return digest(recording.name, folded(segment.tier), span, segment.text, *marks)


def pinned(segment: Segment, recording: Recording) -> Segment:
    """Return a segment that keeps its version when it is renamed or copied."""
    return segment if segment.version else segment._replace(version=version_of(segment, recording))


def removal(segment: Segment, recording: Recording, *, here_only: bool = False) -> Removal:
    version = version_of(segment, recording)
    return Removal(fresh(), version, recording.id, voice(segment), here_only)


def standing(
    removals: Collection[Removal], versions: set[int] | None = None
) -> dict[int, list[Removal]]:
    """Map each removed version, or each of some, to those of its removals that were not undone."""
    chosen = removals if versions is None else [e for e in removals if e.version in versions]
    ids = {each.id for each in chosen}
    undone = {each.version for each in removals if each.version in ids}
    found: dict[int, list[Removal]] = {}
    for each in chosen:
        if each.id not in undone:
            found.setdefault(each.version, []).append(each)
    return found


def revival(version: int, removed: dict[int, list[Removal]]) -> list[Removal]:
    """Return what undoes the removals of a version."""
    return [each._replace(id=fresh(), version=each.id) for each in removed.get(version, ())]


def path_mark(path: str) -> int:
    return digest("path", path)


def marks_of(record: Recording | Tier) -> list[int]:
    """Return the versions by which an import knows a recording or a tier that was removed."""
    if isinstance(record, Tier):
        return [digest("tier", folded(name)) for name in (record.name, *record.formerly)]
    by_name = digest("recording", record.name, f"{record.seconds:.2f}")
    return [by_name, path_mark(record.path)] if record.path else [by_name]


def left_out(record: Recording | Tier) -> list[Removal]:
    return [Removal(fresh(), mark, 0, "", True) for mark in marks_of(record)]
