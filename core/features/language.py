"""Tell English and German transcripts from others, by their commonest words."""

from collections import Counter
from collections.abc import Iterable

from tenor.core.features.words import words_in

# Words that are also common in a neighbouring language, such as "was" and "die", are left out.
_COMMON = {
    "english": "the and it that you this with have but my not they are she what be it's i'm don't",
    "german": "das und ist ich zu nicht ein eine mit auf dem sie wir aber habe sich auch",
}
_LEAST_SHARE = 0.06


def language_of(texts: Iterable[str]) -> str:
    """Return `english` or `german` if that is what the texts are in, and otherwise `other`."""
    counts = Counter(word for text in texts for word in words_in(text))
    found = {name: sum(counts[word] for word in own.split()) for name, own in _COMMON.items()}
    best, second = sorted(found, key=found.__getitem__, reverse=True)
    enough = found[best] > max(_LEAST_SHARE * counts.total(), 4 * found[second])
    return best if enough else "other"
