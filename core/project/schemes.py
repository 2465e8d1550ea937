"""Classes: their spelling, their order and their colours."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tenor.core.project.records import FREE_TEXT, ROLES, WORDS, Class, Corpus, folded

LEVELS = ("low", "medium", "high")
BUILT_IN = {
    "attitude": (
        "amusement", "enthusiasm", "friendliness", "frustration", "impatience", "neutral",
    ),
    "valence": LEVELS,
    "arousal": LEVELS,
}  # fmt: skip

# Okabe and Ito's colours, then some of Paul Tol's: both sets were made for colour-blind readers.
PALETTE = (
    "#E69F00", "#56B4E9", "#009E73", "#D55E00", "#CC79A7", "#9AA3AD", "#D9C91E", "#0072B2",
    "#AA4499", "#44AA99", "#999933", "#882255",
)  # fmt: skip

MOST_CLASSES = 50


def is_blank(label: str) -> bool:
    """Say whether a label means "unlabelled"."""
    return label.strip() in ("", "?")


def spellings(tier: str, labels: Iterable[str]) -> dict[str, str]:
    """Map each label as it was typed to its class, and a blank one to the empty string.

    Labels that differ only in case or spacing take their commonest spelling. Valence and arousal
    are also read from L/M/H, and from 0/1/2 where all three occur.
    """
    counts = Counter(labels)
    chosen: dict[str, str] = {}
    for label in sorted(counts, key=lambda each: (counts[each], each), reverse=True):
        if not is_blank(label):
            chosen.setdefault(folded(label), " ".join(label.split()))
    if BUILT_IN.get(folded(tier)) == LEVELS:
        short = dict(zip("lmh", LEVELS, strict=True)) | {level: level for level in LEVELS}
        if {"0", "1", "2"} <= chosen.keys():
            short |= zip("012", LEVELS, strict=True)
        if chosen.keys() <= short.keys():
            chosen = short
    return {label: chosen.get(folded(label), "") for label in counts}


def natural(name: str) -> tuple[int, float, str]:
    """Sort key: low before medium before high, and 2 before 10."""
    key = folded(name)
    if key in LEVELS:
        return 0, LEVELS.index(key), key
    if key.removeprefix("-").replace(".", "", 1).isdecimal():
        return 1, float(key), key
    return 2, 0, key


def coloured(names: Iterable[str]) -> tuple[Class, ...]:
    """Give each class a colour and, for the first ten, a digit key."""
    return tuple(
        Class(name, PALETTE[i % len(PALETTE)], "1234567890"[i : i + 1])
        for i, name in enumerate(names)
    )


def classes_of(corpus: Corpus, tier: str) -> Sequence[Class]:
    """Return a tier's classes: those of its scheme, then any others that its segments use."""
    scheme = corpus.scheme_of(tier)
    listed = scheme.classes if scheme else ()
    typed = corpus.texts(tier)
    known = {folded(each.name) for each in listed} | {""}
    others = {name for name in spellings(tier, typed).values() if folded(name) not in known}
    names = [*(each.name for each in listed), *sorted(others, key=natural)]
    return (*listed, *coloured(names)[len(listed) :])


def holds_text(corpus: Corpus, name: str) -> bool:
    """Say whether a tier holds words rather than classes."""
    tier = corpus.tier(name)
    if tier is None:
        return False
    if tier.scheme or tier.name in WORDS:
        return tier.scheme in (FREE_TEXT, "")
    texts = corpus.texts(tier.name)
    return len(texts) > 10 * MOST_CLASSES or len(set(map(folded, texts))) > MOST_CLASSES


def is_shared(corpus: Corpus, tier: str) -> bool:
    """Words and speakers are facts that everyone edits, not opinions."""
    return tier in ROLES or holds_text(corpus, tier)
