"""Bring a colleague's labels in from their copy of a project. The later change wins."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from tenor.core.errors import Skipped
from tenor.core.project.blind import OWN_ORIGINS
from tenor.core.project.consensus import rivals, start_of, voice
from tenor.core.project.proposal import Applied, Difference, Proposal, is_bare, places
from tenor.core.project.records import (
    Corpus,
    Recording,
    Removal,
    Segment,
    Tier,
    folded,
    same_length,
)
from tenor.core.project.renames import own_classes, own_tier
from tenor.core.project.schemes import is_shared
from tenor.core.project.store import Change, Project
from tenor.core.project.versions import pinned, removal, standing, version_of
from tenor.core.runtime.media import may_be_misjudged


def _matches(ours: Corpus, theirs: Corpus) -> dict[int, int]:
    """Match recordings by path, else by name, else by file name; their lengths must agree."""

    def keys(each: Recording) -> list[tuple[int, str]]:
        name = folded(each.name)
        return [(0, each.path or name), (1, name), (2, PurePosixPath(name).stem)]

    index = defaultdict(list)
    for each in ours.recordings.values():
        for key in keys(each):
            index[key].append(each)
    found: dict[int, tuple[int, int]] = {}
    claims = defaultdict(list)
    for other in theirs.recordings.values():
        guessed = other.id <= theirs.last_untracked and may_be_misjudged(other.name)
        for key in keys(other):
            fits = [e for e in index[key] if same_length(e, other) or (guessed and key[0] < 2)]
            if len(fits) == 1:
                found[other.id] = fits[0].id, key[0]
                claims[fits[0].id].append(key[0])
                break
    return {
        key: own for key, (own, rank) in found.items() if sum(r <= rank for r in claims[own]) == 1
    }


def merge_project(project: Project, theirs: Corpus, me: str = "") -> Applied:
    """Take a colleague's later changes, as one step of the undo history."""
    return propose_merge(project, theirs, me).apply(project)


def propose_merge(project: Project, theirs: Corpus, me: str = "") -> Proposal:
    """Work out what `theirs` has for the recordings in common. Nothing is changed.

    Labels with no annotator's name take the name of their project.

    Args:
        me: the user's own name. A change to labels under it is never taken unasked, as it may be
            a colleague's who did not give their name.
    """
    return _Merge(project, theirs, me).run()


class _Merge:
    def __init__(self, project: Project, theirs: Corpus, me: str) -> None:
        self._new_id, self._ours, self._theirs = project.new_id, project.corpus, theirs
        self._me = folded(me)
        self._proposal = Proposal(f"merge of {theirs.name}")
        self._places = _matches(self._ours, theirs)
        known = {each.id for each in self._ours.removals}
        sent = [
            each._replace(recording=self._places[each.recording], voice=each.voice or theirs.name)
            for each in theirs.removals
            if not each.here_only and each.recording in self._places
        ]
        self._news = {each.id: each for each in sent if each.id not in known}
        # A removal stands unless either side has undone it.
        every = [*self._ours.removals, *self._news.values()]
        valid = {each.id for own in standing(every).values() for each in own}
        self._removed_here = {each.version for each in self._ours.removals if each.id in valid}
        self._removed_there = standing([each for each in sent if each.id in valid])

    def run(self) -> Proposal:
        ours, theirs, proposal = self._ours, self._theirs, self._proposal
        made = {each.name: each._replace(id=self._new_id()) for each in theirs.schemes}
        for tier in theirs.tiers:
            if not (own := own_tier(ours, tier)):
                own = tier._replace(id=self._new_id())
                lacking = own.scheme in made.keys() - {each.name for each in ours.schemes}
                proposal.tiers[own.name] = [own, made[own.scheme]] if lacking else [own]
            self._merge_tier(own, tier)
        # Their removals are passed on, so that no third copy brings those labels back.
        proposal.add += self._news.values()
        reason = "this project has no single recording of that name and length"
        proposal.skipped = [
            Skipped(r.name, reason) for k, r in theirs.recordings.items() if k not in self._places
        ]
        return proposal

    def _merge_tier(self, own: Tier, other: Tier) -> None:
        ours, theirs = self._ours, self._theirs
        here, there = ours.by_tier.get(own.name, {}), theirs.by_tier[other.name]
        shared = is_shared(ours, own.name) if here else is_shared(theirs, other.name)
        name_here = own_classes(ours, own, other) if own in ours.tiers else str
        for key, place in self._places.items():
            held, offered = here.get(place, []), there.get(key, [])
            if held == offered and ours.recordings[place].name == theirs.recordings[key].name:
                continue
            arrivals = [
                pinned(each, theirs.recordings[key])._replace(
                    recording=place, tier=own.name, text=name_here(each.text)
                )
                for each in offered
                if each.origin != "model"
            ]
            self._merge_recording(ours.recordings[place], held, arrivals, shared)

    def _merge_recording(
        self, recording: Recording, held: list[Segment], offered: list[Segment], shared: bool
    ) -> None:
        versions = {each.id: version_of(each, recording) for each in held}
        known, common = set(versions.values()), {each.version for each in offered}
        # Before format 3, giving a name to labels left no trace.
        named = {(*e[3:6], *e[7:10]) for e in held if e.author and not e.changed}
        new = [
            each._replace(
                id=self._new_id(), author=each.author or self._theirs.name * (voice(each) == "")
            )
            for each in offered
            if each.version not in known and each.version not in self._removed_here
            if each.author or each.changed or (*each[3:6], *each[7:10]) not in named
        ]
        old = [e for e in held if versions[e.id] not in common and (shared or e.origin != "model")]
        lanes: dict[str, tuple[list[Segment], list[Segment]]] = defaultdict(lambda: ([], []))
        for side, segments in enumerate((old, new)):
            for each in segments:
                lanes["" if shared else folded(voice(each))][side].append(each)
        staying = [e for e in held if not self._removals(recording, e, shared)]
        staying.sort(key=start_of)
        arriving = sorted(new, key=start_of)
        for lane in lanes.values():
            for here, there in places(*lane):
                if not here and all(is_bare(each) and rivals(staying, each) for each in there):
                    continue
                covered = all(is_bare(each) and rivals(arriving, each) for each in here)
                self._settle(recording, here, there, shared, covered)

    def _removals(self, recording: Recording, segment: Segment, shared: bool) -> list[Removal]:
        """List their removals of one of ours. Nobody can remove another annotator's opinion."""
        found = self._removed_there.get(version_of(segment, recording), [])
        if shared or is_bare(segment):
            return found
        return [each for each in found if folded(each.voice) == folded(voice(segment))]

    def _settle(
        self,
        recording: Recording,
        old: list[Segment],
        new: list[Segment],
        shared: bool,
        covered: bool,
    ) -> None:
        """Decide one stretch, of one annotator's unless the tier is shared.

        Args:
            covered: all of `old` are bare cuts that something arrives in the place of.
        """
        proposal = self._proposal
        removals = {each.id: self._removals(recording, each, shared) for each in old}
        unknown = [each for each in old if not removals[each.id]]
        if not new:
            old, unknown = [each for each in old if removals[each.id]], []
        if not (old or new):
            return
        evidence = [each for own in removals.values() for each in own]
        passed_over = tuple(removal(each, recording, here_only=True) for each in new)
        if old and _said(old) == _said(new) and unknown:
            proposal.add += passed_over
            return
        losers = [removal(each, recording, here_only=True) for each in unknown]
        said = [each for each in unknown if not is_bare(each) and each.origin != "model"]
        if said and all(map(is_bare, new)):
            proposal.add += passed_over
            return
        if covered or _said(old) == _said(new) or (new and all(map(_gives_way, old))):
            proposal.remove += old
            proposal.add += [*new, *losers]
            return
        later = not said or self._is_later(new, said)
        mine = not shared and any(
            each.origin in OWN_ORIGINS and folded(each.author) == self._me and not is_bare(each)
            for each in old
        )
        if not later:
            why = "Yours is later" if any(each.changed for each in said) else "Age unknown"
        else:
            why = "Under your own name" if mine else "Changed later" if new else "Removed later"
        evidence = [self._news.pop(each.id) for each in evidence if each.id in self._news]
        take = Change("", tuple(old), (*new, *losers, *evidence))
        decline = Change("", add=() if later else passed_over)
        tier = (old or new)[0].tier
        proposal.differences.append(
            Difference(recording, tier, old, new, why, later and not mine, take, decline)
        )

    def _is_later(self, new: Sequence[Segment], old: Sequence[Segment]) -> bool:
        """Compare changes that were made unknown to each other. A person's beats an import's."""
        ages = [max((e.origin != "import", e.changed) for e in side) for side in (new, old)]
        if ages[0] != ages[1]:
            return ages[0] > ages[1]
        # Labels from before format 3 have no time. A copy is trusted on its own annotator's.
        owner = folded(self._theirs.settings.get("annotator") or self._theirs.name)
        return all(each.origin in OWN_ORIGINS and folded(each.author) == owner for each in new)


def _gives_way(segment: Segment) -> bool:
    return is_bare(segment) or segment.origin == "model"


def _said(segments: Sequence[Segment]) -> set[tuple[object, ...]]:
    return {(e.start, e.end, e.text, e.origin, e.note, bool(e.unsure)) for e in segments}
