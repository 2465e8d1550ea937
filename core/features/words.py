"""TF-IDF of words and word pairs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np

from tenor.core.errors import TenorError
from tenor.core.features.spec import FitContext
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.work import Progress, quiet

MOST_TERMS = 5000

# Chinese and Japanese are written without spaces, so each sign counts as a word. Python's \w
# leaves out the vowel marks of Indic and Thai scripts, which would split their words.
_SIGNS = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W{_SIGNS}]|[\u0900-\u0963\u0966-\u0eff])"
_WORD = re.compile(rf"[{_SIGNS}]|{_LETTER}+(?:'{_LETTER}+)*")


def words_in(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text).lower().replace("\u2019", "'"))


@lru_cache(maxsize=2**16)
def terms(text: str) -> tuple[str, ...]:
    """Return a text's words and word pairs, in lower case."""
    words = words_in(text)
    return (*words, *(" ".join(pair) for pair in pairwise(words)))


def _vectoriser(vocabulary: list[str]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer=terms, vocabulary=vocabulary, dtype=np.float32)


@dataclass(frozen=True)
class Vocabulary:
    terms: list[str]
    weights: list[float]

    @classmethod
    def fit(cls, texts: Sequence[str], job: FitContext | None = None) -> "Vocabulary":
        """Keep the commonest terms among those that occur in two texts or more."""
        counts = Counter(chain.from_iterable(set(terms(text)) for text in texts))
        shared = sorted((-count, term) for term, count in counts.items() if count > 1)
        kept = sorted(term for _, term in shared[:MOST_TERMS])
        if not kept:
            raise TenorError("No word occurs in two training transcripts, so `words` cannot learn.")
        return cls(kept, _vectoriser(kept).fit(texts).idf_.tolist())

    def encode(self, texts: Sequence[str], progress: Progress = quiet) -> Floats:
        vectoriser = _vectoriser(self.terms)
        vectoriser.idf_ = np.array(self.weights, np.float32)
        return vectoriser.transform(texts).toarray()

    def columns(self) -> list[str]:
        return self.terms

    def state(self) -> dict[str, Any]:
        return asdict(self)
