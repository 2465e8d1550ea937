"""Rename or drop classes, and join a training corpus to a test corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tenor.core.errors import TenorError
from tenor.core.learning.items import targets_of, tier_named
from tenor.core.learning.splits import CORPUS
from tenor.core.project.records import SOURCE, SPEAKER, STORY, Corpus, Segment, Tier, folded
from tenor.core.project.schemes import natural, spellings


def _spelt(corpus: Corpus, tier: str) -> dict[str, str]:
    return spellings(tier, corpus.texts(tier))


def class_names(corpus: Corpus, tier: str) -> list[str]:
    return sorted(set(_spelt(corpus, tier).values()) - {""}, key=natural)


def matching_target(other: Corpus, target: str, asked: str = "") -> str:
    """Find the tier of the test corpus that stands for the target."""
    likeliest = target if other.tier(target) else next(iter(targets_of(other)), target)
    return tier_named(other, asked or likeliest)


def _renamed(corpus: Corpus, tier: str, names: Mapping[str, str]) -> Corpus:
    """`names` holds every class. A recording goes when all its labels do."""
    new = {text: names[name] for text, name in _spelt(corpus, tier).items() if name}
    gone = {
        key
        for key, own in corpus.by_tier[tier].items()
        if all(new.get(each.text) == "" for each in own)
    }
    segments = [
        each._replace(text=new.get(each.text, each.text)) if each.tier == tier else each
        for each in corpus.segments
        if each.recording not in gone and (each.tier != tier or new.get(each.text) != "")
    ]
    recordings = {key: each for key, each in corpus.recordings.items() if key not in gone}
    return replace(corpus, recordings=recordings, segments=segments)


def new_names(
    present: Sequence[tuple[str, list[str]]], classes: Mapping[str, str]
) -> list[dict[str, str]]:
    """Given each corpus's name and classes, say what each class counts as. Empty is left out."""
    found = " ".join(f"{corpus} has: {', '.join(own)}." for corpus, own in present)
    mapping = {folded(old): " ".join(new.split()) for old, new in classes.items()}
    if unknown := mapping.keys() - {folded(name) for _, own in present for name in own}:
        raise TenorError(f"There is no class {min(unknown)!r} to rename. {found}")
    names = [{name: mapping.get(folded(name), name) for name in own} for _, own in present]
    shared = set.intersection(*({folded(new) for new in own.values()} for own in names)) - {""}
    if present[1:] and len(shared) < 2:
        raise TenorError(
            f"The corpora share fewer than two classes. {found} Give two or more the same names "
            "in both; on the command line, as in --map happy=happiness."
        )
    return [{old: new * (folded(new) in shared) for old, new in own.items()} for own in names]


def crossed(
    corpus: Corpus, target: str, classes: Mapping[str, str], other: Corpus | None, test_target: str
) -> tuple[Corpus, list[str]]:
    """Return the corpus to experiment on, and notes on what was done to it."""
    if not classes and other is None:
        return corpus, []
    sides = [(corpus, target)]
    if other:
        sides.append((other, matching_target(other, target, test_target)))
    names = new_names([(each.name, class_names(each, tier)) for each, tier in sides], classes)
    notes = []
    if renamed := [f"{old} as {new}" for old, new in classes.items() if new.strip()]:
        notes.append(f"Classes were renamed: {', '.join(renamed)}.")
    kept = []
    for (each, tier), own in zip(sides, names, strict=True):
        if dropped := [old for old, new in own.items() if not new]:
            notes.append(f"Left out of {each.name}: {', '.join(dropped)}.")
        kept.append(_renamed(each, tier, own))
    if other is None:
        return kept[0], notes
    notes.insert(0, f"Trained on {corpus.name}, tested on {other.name}.")
    return _joined(kept[0], target, kept[1], sides[1][1]), notes


def _joined(first: Corpus, target: str, second: Corpus, test_target: str) -> Corpus:
    """The second corpus's recordings get negative ids, and its speakers names of their own."""
    recordings = dict(first.recordings)
    for key, each in second.recordings.items():
        recordings[~key] = each._replace(id=~key, name=f"{second.name}/{each.name}")
    segments = list(first.segments)
    for segment in second.segments:
        tier, text = segment.tier, segment.text
        if tier == target != test_target:
            continue
        if tier in (SPEAKER, SOURCE, STORY) and tier != test_target and text:
            text = f"{second.name}/{text}"
        tier = target if tier == test_target else tier
        segments.append(segment._replace(recording=~segment.recording, tier=tier, text=text))
    segments += [
        Segment(0, key, CORPUS, None, None, "train" if key >= 0 else "test") for key in recordings
    ]
    added = {each.tier for each in segments} - first.by_tier.keys()
    return replace(
        first,
        recordings=recordings,
        segments=segments,
        tiers=[*first.tiers, *(Tier(0, name) for name in sorted(added))],
        problems=[*first.problems, *second.problems],
        synthetic=first.synthetic or second.synthetic,
    )
