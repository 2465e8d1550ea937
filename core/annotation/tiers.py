"""Edits to tiers and their schemes. A change of class carries through to every label."""

from collections import Counter
from collections.abc import Sequence

from tenor.core.errors import TenorError
from tenor.core.project.records import (
    FREE_TEXT,
    Class,
    Corpus,
    Record,
    Scheme,
    Tier,
    folded,
    tier_spelling,
)
from tenor.core.project.schemes import BUILT_IN, MOST_CLASSES, coloured, is_blank, spellings
from tenor.core.project.store import Project
from tenor.core.project.versions import left_out, pinned, removal


def schemes_on_offer(corpus: Corpus) -> dict[str, tuple[Class, ...]]:
    built_in = {name: coloured(classes) for name, classes in BUILT_IN.items()}
    return built_in | {each.name: each.classes for each in corpus.schemes}


def _free_name(corpus: Corpus, name: str, own: Tier | None = None) -> str:
    if not (name := tier_spelling(name)):
        raise TenorError("A tier needs a name.")
    if corpus.tier(name) not in (None, own):
        raise TenorError(f"There is a tier called {name} already.")
    return name


def _new_scheme(project: Project, name: str, classes: Sequence[Class]) -> Scheme:
    taken = {each.name for each in project.corpus.schemes} | {FREE_TEXT}
    names = (f"{name} {n}" if n > 1 else name for n in range(1, len(taken) + 2))
    return Scheme(project.new_id(), next(n for n in names if n not in taken), tuple(classes))


def add_tier(project: Project, name: str, scheme: str | Sequence[str]) -> None:
    """Add a tier that uses a scheme on offer, `FREE_TEXT`, or a new list of classes."""
    corpus = project.corpus
    name = _free_name(corpus, name)
    added: list[Record] = []
    if not isinstance(scheme, str):
        names = list(dict.fromkeys(filter(None, spellings("", scheme).values())))
        if not 1 <= len(names) <= MOST_CLASSES:
            raise TenorError(f"Name 1 to {MOST_CLASSES} classes, with commas between them.")
        added.append(new := _new_scheme(project, name, coloured(names)))
        scheme = new.name
    elif scheme != FREE_TEXT and scheme not in (each.name for each in corpus.schemes):
        added.append(_new_scheme(project, scheme, schemes_on_offer(corpus)[scheme]))
    project.edit("new tier", add=[*added, Tier(project.new_id(), name, scheme)])


def remove_tier(project: Project, name: str) -> None:
    corpus = project.corpus
    segments = [each for own in corpus.by_tier[name].values() for each in own]
    (tier,) = (each for each in corpus.tiers if each.name == name)
    # A colleague who merges this copy keeps their tier.
    traces = [removal(each, corpus.recordings[each.recording], here_only=True) for each in segments]
    project.edit(f"removal of {name}", [tier, *segments], traces + left_out(tier), as_given=True)


def edit_tier(
    project: Project, name: str, new_name: str, rows: Sequence[tuple[str, Class]] | None = None
) -> None:
    """Rename a tier, and replace its classes on every tier that shares its scheme.

    Args:
        rows: each class's old name, empty for a new class, and what it becomes. Rows that end
            with the same name are merged.
    """
    corpus = project.corpus
    tier, scheme = corpus.tier(name), corpus.scheme_of(name)
    assert tier
    renamed = tier._replace(name=_free_name(corpus, new_name, tier))
    if renamed.name != tier.name:
        renamed = renamed._replace(formerly=(*tier.formerly, tier.name))
    remove: list[Record] = []
    add: list[Record] = []
    becomes: dict[str, str] = {}
    if rows is not None:
        classes = _checked([new for _, new in rows])
        becomes = {folded(old): classes[folded(new.name)].name for old, new in rows if old}
        if scheme:
            remove.append(scheme)
            add.append(scheme._replace(classes=tuple(classes.values())))
        else:
            add.append(made := _new_scheme(project, renamed.name, list(classes.values())))
            renamed = renamed._replace(scheme=made.name)
    for each in corpus.tiers:
        if each is not tier and not (scheme and each.scheme == scheme.name):
            continue
        own = renamed if each is tier else each
        segments = [segment for held in corpus.by_tier[each.name].values() for segment in held]
        spelt = spellings(each.name, (segment.text for segment in segments))
        used = Counter(spelt[s.text] for s in segments if spelt[s.text] and s.origin != "model")
        for label, count in used.items() if rows is not None and each is tier else ():
            if folded(label) not in becomes:
                raise TenorError(
                    f"{label} is on {count} segments, so it cannot be dropped. To merge it into "
                    "another class, give it that class's name."
                )
        for old in segments:
            text = becomes.get(folded(spelt[old.text]), old.text)
            if (own.name, text) != (old.tier, old.text):
                kept = pinned(old, corpus.recordings[old.recording])
                remove.append(old)
                add.append(kept._replace(tier=own.name, text=text))
        remove.append(each)
        add.append(own._replace(renamed=_with_renames(each, rows or (), becomes)))
    project.edit(f"change of {name}", remove, add, as_given=True)


def _with_renames(
    tier: Tier, rows: Sequence[tuple[str, Class]], becomes: dict[str, str]
) -> tuple[tuple[str, str], ...]:
    names = {old: becomes.get(folded(new), new) for old, new in tier.renamed}
    names |= {old: becomes[folded(old)] for old, _ in rows if old}
    return tuple((old, new) for old, new in names.items() if folded(old) != folded(new))


def _checked(classes: Sequence[Class]) -> dict[str, Class]:
    kept: dict[str, Class] = {}
    for each in classes:
        if is_blank(each.name):
            raise TenorError("Every class needs a name.")
        tidy = each._replace(name=" ".join(each.name.split()), key=each.key.strip().upper())
        kept.setdefault(folded(each.name), tidy)
    for key, count in Counter(each.key for each in kept.values() if each.key).items():
        if count > 1:
            raise TenorError(f"Two classes have the key {key}.")
    if len(kept) > MOST_CLASSES:
        raise TenorError(f"A scheme holds at most {MOST_CLASSES} classes.")
    return kept
