"""What an import or a merge would do, to be shown before it replaces anything."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tenor.core.errors import Skipped
from tenor.core.project.consensus import mostly_shared, start_of
from tenor.core.project.records import Record, Recording, Scheme, Segment, Tier
from tenor.core.project.store import Change, Project
from tenor.core.runtime.arrays import linked_groups


class Difference(NamedTuple):
    """One place where the two sides disagree.

    Attributes:
        old: what the project holds there.
        new: what would take its place. With no `tier`, a recording that was removed comes back.
        why: a few words on how they came to differ.
        advised: it is taken unless the user says otherwise.
        take: the edit that takes it.
        decline: the edit that keeps it from being offered again.
    """

    recording: Recording
    tier: str
    old: Sequence[Segment]
    new: Sequence[Segment]
    why: str
    advised: bool
    take: Change
    decline: Change = Change("")


class Applied(NamedTuple):
    """How many segments were added, and how many were replaced or removed."""

    added: int
    replaced: int


@dataclass
class Proposal:
    """Attributes:
    remove, add: the part that loses nothing, and so is not asked about.
    tiers: new tiers with their schemes, each made only if a label arrives on it.
    skipped: what could not be used.
    withheld: how many recordings stay out because the user removed them.
    """

    title: str
    remove: list[Record] = field(default_factory=list)
    add: list[Record] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    tiers: dict[str, list[Tier | Scheme]] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    withheld: int = 0

    def adds(self, kind: type[Record]) -> int:
        """Count the records of a kind that it adds without asking."""
        altered = {each.id for each in self.remove if type(each) is kind}
        return sum(type(each) is kind and each.id not in altered for each in self.add)

    @property
    def empty(self) -> bool:
        return not (self.differences or self.adds(Recording) or self.adds(Segment))

    def apply(self, project: Project, taken: Collection[int] | None = None) -> Applied:
        """Make the change, as one step of the undo history.

        Args:
            taken: the numbers of the differences that the user chose; the rest were declined.
                With none, the advised ones are taken, and the rest are offered again next time.
        """
        remove, add = list(self.remove), list(self.add)
        added, replaced = self.adds(Segment), 0
        for i, each in enumerate(self.differences):
            if each.advised if taken is None else i in taken:
                change = each.take
                added, replaced = added + len(each.new), replaced + len(each.old)
            elif taken is None:
                continue
            else:
                change = each.decline
            remove += change.remove
            add += change.add
        used = {each.tier for each in add if type(each) is Segment}
        made = dict.fromkeys(r for name, own in self.tiers.items() if name in used for r in own)
        # Records of one kind are written together.
        add = sorted([*made, *add], key=lambda each: type(each).__name__)
        project.edit(self.title, remove, add, as_given=True)
        for key, value in self.settings.items():
            project.set_setting(key, value)
        return Applied(added, replaced)


def is_bare(segment: Segment) -> bool:
    """Say whether a segment is only a cut, which says nothing."""
    return not (segment.text or segment.note or segment.unsure)


def places(
    old: Sequence[Segment], new: Sequence[Segment]
) -> Iterator[tuple[list[Segment], list[Segment]]]:
    """Group two sides' segments by the stretch of sound that they compete for."""
    whole = tuple([each for each in side if each.start is None] for side in (old, new))
    if any(whole):
        yield whole[0], whole[1]
    sides = enumerate((old, new))
    timed = [(each, i) for i, side in sides for each in side if each.start is not None]
    timed.sort(key=lambda pair: start_of(pair[0]))
    spans = [(start_of(each), each.end or 0.0) for each, _ in timed]
    keys = [[i] for i in range(len(timed))]
    live: list[list[int]] = [[], []]
    for i, (_, side) in enumerate(timed):
        live[1 - side] = [j for j in live[1 - side] if spans[j][1] >= spans[i][0]]
        keys[i] += [j for j in live[1 - side] if mostly_shared(spans[i], spans[j])]
        live[side].append(i)
    groups: dict[int, tuple[list[Segment], list[Segment]]] = {}
    for number, (each, side) in zip(linked_groups(keys).tolist(), timed, strict=True):
        groups.setdefault(number, ([], []))[side].append(each)
    yield from groups.values()
