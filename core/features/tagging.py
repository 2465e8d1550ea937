"""Parts of speech of German and English, by HanTa."""

import re
import threading
import unicodedata
from bisect import bisect_right
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from tenor.core.features.tokens import tokens

_WORD = re.compile(r"\w{1,9}?(?=n't\b)|n't\b|(?<=\w)'\w+|\w{1,40}|\S")
_LONGEST_SENTENCE = 50
_tagging = threading.Lock()


@cache
def _tagger(language: str) -> Any:
    from HanTa import HanoverTagger

    model = "morphmodel_ger.pgz" if language == "german" else "morphmodel_en.pgz"
    # Given a bare name, HanTa would unpickle any file of that name in the working folder.
    return HanoverTagger.HanoverTagger(str(Path(HanoverTagger.__file__).with_name(model)))


@lru_cache(maxsize=2**16)
def token_tags(weights: Path, language: str, text: str) -> tuple[str, ...]:
    """Return the tag of the word that each BERT token is part of; empty for BERT's own marks."""
    words = list(_WORD.finditer(unicodedata.normalize("NFC", text).replace("\u2019", "'")))
    tags: list[str] = [""]
    sentence = []
    for word in words:
        sentence.append(word[0])
        if word[0] in ".!?" or len(sentence) == _LONGEST_SENTENCE or word is words[-1]:
            with _tagging:
                tags += _tagger(language).tag_sent(sentence, taglevel=0)
            sentence = []
    starts = [word.start() for word in words]
    offsets = tokens(weights, text).offsets
    return tuple(tags[bisect_right(starts, start)] if end else "" for start, end in offsets)
