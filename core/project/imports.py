"""Compare an import with the project. An import only adds; any other change is put to the user.

A row is known by its version, so one that was imported before is passed over, whatever the user
has since made of it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from tenor.core.project.consensus import start_of, starting_near
from tenor.core.project.proposal import Applied, Difference, Proposal, is_bare, places
from tenor.core.project.records import (
    TRANSCRIPT,
    Corpus,
    Record,
    Recording,
    Segment,
    Tier,
    same_length,
)
from tenor.core.project.renames import own_classes, own_tier
from tenor.core.project.schemes import is_shared
from tenor.core.project.store import Change, Project
from tenor.core.project.versions import marks_of, pinned, removal, revival, standing, version_of

_SAME_SECONDS = 0.0011
"""Times this close are equal, since most formats round to the millisecond."""


def add_corpus(project: Project, new: Corpus) -> Applied:
    """Add what is new in an import, and replace nothing."""
    return propose_import(project, new).apply(project)


def propose_import(
    project: Project,
    new: Corpus,
    *,
    table: bool = True,
    parts: frozenset[str] = frozenset(),
    insist: bool = False,
) -> Proposal:
    """Work out what an import would do. Nothing is changed.

    Args:
        table: `new` gives every value of its columns, as a label table does, and annotation files
            do not.
        parts: sources that hold only a part, such as one speaker, and so correct no other file.
        insist: the user asked for this import. If it has nothing else to give, what they have
            removed or changed since an earlier one is offered back.
    """
    proposal = _Comparison(project, new, table, parts, again=False).run()
    if insist and proposal.empty:
        return _Comparison(project, new, table, parts, again=True).run()
    return proposal


def _same_recordings(old: Corpus, new: Corpus) -> dict[int, Recording]:
    """Match recordings by path, or else by name where it is the same file or has moved."""
    by_path = {each.path: each for each in old.recordings.values() if each.path}
    by_name = {each.name: each for each in old.recordings.values()}
    found = {k: by_path[each.path] for k, each in new.recordings.items() if each.path in by_path}
    # A text without sound is named by its row, and rows move.
    texts = _lone_texts(old)
    found |= {key: old.recordings[texts[t]] for t, key in _lone_texts(new).items() if t in texts}
    claimed = {each.id for each in found.values()}
    for key, each in new.recordings.items():
        known = by_name.get(each.name)
        if key not in found and known and known.id not in claimed and _is_same(known, each):
            found[key] = known
    return found


def _lone_texts(corpus: Corpus) -> dict[str, int]:
    held = corpus.by_tier.get(TRANSCRIPT, {})
    texts = {key: own[0].text for key, own in held.items() if not corpus.recordings[key].path}
    counts = Counter(texts.values())
    return {text: key for key, text in texts.items() if counts[text] == 1}


def _is_same(known: Recording, other: Recording) -> bool:
    if not (known.file and other.file):
        return known.file == other.file
    with suppress(OSError):
        return known.file.samefile(other.file)
    return bool(known.seconds and other.seconds) and same_length(known, other)


class _Comparison:
    def __init__(
        self, project: Project, new: Corpus, table: bool, parts: frozenset[str], again: bool
    ) -> None:
        self._new_id, self._old, self._new = project.new_id, project.corpus, new
        self._table, self._parts, self._again = table, parts, again
        self._removed = standing(self._old.removals)
        self._edited = {each.recording for each in self._old.removals}
        self._untracked = self._old.last_untracked
        self._proposal = Proposal(f"import of {new.name}", settings=dict(new.settings))
        self._tiers: dict[str, tuple[str, Callable[[str], str], bool]] = {}
        self._unwanted: set[str] = set()

    def run(self) -> Proposal:
        old, new, proposal = self._old, self._new, self._proposal
        for tier in new.tiers:
            self._place_tier(tier)
        rows: dict[int, list[Segment]] = defaultdict(list)
        for each in new.segments:
            rows[each.recording].append(each)
        known = _same_recordings(old, new)
        names = {each.name for each in old.recordings.values()}
        for key, recording in new.recordings.items():
            if key in known:
                self._update(known[key], recording, rows[key])
                continue
            name, number = recording.name, 1
            while name in names:
                number += 1
                name = (recording.path if number == 2 else "") or f"{recording.name} ({number})"
            names.add(name)
            self._add(recording, recording._replace(id=self._new_id(), name=name), rows[key])
        touched = {each.name for each in new.recordings.values()} if self._table else set()
        touched |= {each.file for each in new.problems}
        before = {each[1:]: each for each in old.problems if each.file in touched}
        now = {each[1:]: each for each in new.problems}
        proposal.remove += [each for key, each in before.items() if key not in now]
        proposal.add += [p._replace(id=self._new_id()) for k, p in now.items() if k not in before]
        if new.synthetic:
            proposal.settings["synthetic"] = "yes"
        return proposal

    def _was_removed(self, record: Recording | Tier) -> bool:
        return bool(self._removed) and any(mark in self._removed for mark in marks_of(record))

    def _place_tier(self, tier: Tier) -> None:
        if own := own_tier(self._old, tier):
            shared = is_shared(self._old, own.name)
            self._tiers[tier.name] = own.name, own_classes(self._old, own, tier), shared
            return
        made = tier._replace(id=self._new_id())
        self._tiers[tier.name] = tier.name, str, False
        if self._table and not self._again and self._was_removed(tier):
            self._unwanted.add(tier.name)
        if self._table and not (self._old.recordings or self._removed):
            self._proposal.add.append(made)
        else:
            self._proposal.tiers[tier.name] = [made]

    def _arrived(self, row: Segment, recording: Recording) -> Segment:
        tier, name_here, _ = self._tiers[row.tier]
        if (tier, text := name_here(row.text)) != (row.tier, row.text):
            row = pinned(row, recording)
        return Segment(self._new_id(), recording.id, tier, row.start, row.end, text, *row[6:])

    def _add(self, offered: Recording, made: Recording, rows: list[Segment]) -> None:
        segments = [self._arrived(row, made) for row in rows if row.tier not in self._unwanted]
        if not (self._was_removed(offered) or self._was_removed(made)):
            self._proposal.add += [made, *segments]
        elif self._again:
            take = Change("", add=(made, *segments))
            self._proposal.differences.append(
                Difference(made, "", [], segments, "You removed it", False, take)
            )
        else:
            self._proposal.withheld += 1

    def _update(self, known: Recording, offered: Recording, rows: list[Segment]) -> None:
        if self._table and (offered.seconds or offered.problem):
            seconds = offered.seconds or known.seconds
            renewed = known._replace(path=offered.path, seconds=seconds, problem=offered.problem)
            if renewed != known:
                self._proposal.remove.append(known)
                self._proposal.add.append(renewed)
        by_tier: dict[str, list[Segment]] = {}
        if self._table:
            by_tier = {name: [] for name, _, _ in self._tiers.values()}
        for row in rows:
            if row.tier not in self._unwanted:
                each = self._arrived(row, known)
                by_tier.setdefault(each.tier, []).append(each)
        shared = {name for name, _, is_fact in self._tiers.values() if is_fact}
        for tier, own in by_tier.items():
            self._compare(known, tier, own, tier in shared)

    def _compare(self, recording: Recording, tier: str, rows: list[Segment], shared: bool) -> None:
        held = [s for s in self._old.by_tier.get(tier, {}).get(recording.id, ()) if _is_said(s)]
        sources = {self._new.source} if self._table else {row.source for row in rows}
        missing, unconfirmed = _unmatched(recording, held, rows, sources)
        dropped = {each.id for each in unconfirmed if each.source and each.source in sources}
        if not (missing or dropped):
            return

        def competes(each: Segment) -> bool:
            """A named annotator's opinion stands beside an import, and is never replaced."""
            if each.id in dropped or (sources & self._parts):
                return each.id in dropped
            mine = self._table and not each.author and each.origin != "settled"
            return shared or ((each.origin == "import" or mine) and not (each.note or each.unsure))

        # Where the user has been at work, even a gap may be of their making.
        wary = self._table and (recording.id in self._edited or recording.id <= self._untracked)
        wary &= tier not in self._proposal.tiers or recording.id <= self._untracked
        for old, new in places(list(filter(competes, unconfirmed)), missing):
            unseen = any(version_of(each, recording) not in self._removed for each in new)
            outdated = any(each.id in dropped for each in old)
            if not (unseen or outdated or (self._again and new)):
                continue
            take = self._replacement(recording, old, new)
            if (
                unseen
                and not (wary or self._again)
                and all(is_bare(each) and not each.changed for each in old)
            ):
                self._proposal.remove += take.remove
                self._proposal.add += take.add
                continue
            if not (unseen or outdated):
                why = "You changed this"
            elif recording.id <= self._untracked and not outdated:
                why = "Changed here or in the file"
            else:
                why = "Changed in the file" if outdated or not old else "Changed on both sides"
            # What is kept becomes the user's own, which no file has a claim on.
            kept = tuple(each for each in old if each.id in dropped)
            decline: tuple[Record, ...] = (
                *(each._replace(source="") for each in kept),
                *(removal(each, recording, here_only=True) for each in new),
            )
            self._proposal.differences.append(
                Difference(recording, tier, old, new, why, False, take, Change("", kept, decline))
            )

    def _replacement(
        self, recording: Recording, old: Sequence[Segment], new: Sequence[Segment]
    ) -> Change:
        add: list[Record] = [*new, *(removal(each, recording) for each in old)]
        for each in new if self._removed else ():
            add += revival(version_of(each, recording), self._removed)
        return Change("", tuple(old), tuple(add))


def _is_said(segment: Segment) -> bool:
    return segment.origin != "model"


def _unmatched(
    recording: Recording, held: list[Segment], rows: list[Segment], sources: set[str]
) -> tuple[list[Segment], list[Segment]]:
    """Return the rows that no segment stands for, and the segments that stand for no row."""
    if [each[3:] for each in held] == [each[3:] for each in rows]:
        return [], []
    versions: dict[int, list[Segment]] = defaultdict(list)
    for each in held:
        versions[version_of(each, recording)].append(each)
    whole = [each for each in held if each.start is None]
    timed = sorted((each for each in held if each.start is not None), key=start_of)
    missing, confirmed = [], set()
    for row in rows:
        same = whole
        if row.start is not None and row.end is not None:
            near = starting_near(timed, row.start, _SAME_SECONDS)
            same = [each for each in near if abs((each.end or 0) - row.end) <= 2 * _SAME_SECONDS]
            if not row.start and row.end >= recording.seconds - _SAME_SECONDS:
                same += whole
        twins = versions.get(version_of(row, recording)) or [
            each
            for each in same
            if each.text.split() == row.text.split() or not (row.text or each.source in sources)
        ]
        confirmed |= {each.id for each in twins}
        missing += [] if twins else [row]
    return missing, [each for each in held if each.id not in confirmed]
