"""Read a table or a colleague's copy in this project's names for its tiers and classes."""

from collections.abc import Callable
from functools import cache

from tenor.core.project.records import Corpus, Tier, folded
from tenor.core.project.schemes import classes_of, spellings


def own_tier(corpus: Corpus, other: Tier) -> Tier | None:
    """Find a tier by its name, or by one that either side had before."""
    for name in (other.name, *other.formerly):
        former = (each for each in corpus.tiers if folded(name) in map(folded, each.formerly))
        if found := corpus.tier(name) or next(former, None):
            return found
    return None


def own_classes(corpus: Corpus, own: Tier, other: Tier) -> Callable[[str], str]:
    """Return what gives each of another's labels the name that its class has here."""
    if not (own.renamed or other.renamed):
        return str
    current = {folded(each.name) for each in classes_of(corpus, own.name)}
    renamed = {folded(old): new for old, new in own.renamed}

    @cache
    def name_here(text: str) -> str:
        spelt = folded(spellings(own.name, [text])[text])
        if spelt in current:
            return text
        if found := renamed.get(spelt) or renamed.get(folded(text)):
            return found
        before = (old for old, new in other.renamed if folded(new) == spelt)
        names = {renamed.get(folded(old), old) for old in before}
        names = {name for name in names if folded(name) in current}
        return names.pop() if len(names) == 1 else text

    return name_here
