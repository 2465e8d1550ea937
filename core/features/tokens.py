"""A text as a BERT model's tokens.

The tokenizers live in a helper process, as loading one holds the interpreter lock for up to 1.3 s.
"""

import atexit
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tenor.core.runtime.helper import Helper
from tenor.core.runtime.work import Check

_helper = Helper()
atexit.register(_helper.close)


class Tokens(NamedTuple):
    """`offsets` holds each token's start and end in the text, once that is in normal form C."""

    ids: list[int]
    offsets: list[list[int]]


def tokens(weights: Path, text: str, check: Check | None = None) -> Tokens:
    """Return all of a text's tokens, between the model's opening and closing marks."""
    file, text = weights.with_name("tokenizer.json"), unicodedata.normalize("NFC", text)
    return Tokens(*_helper.call(f"{__name__}:_encode", str(file), text, check=check))


@cache
def _tokenizer(file: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(file)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _encode(file: str, text: str) -> Tokens:
    found = _tokenizer(file).encode(text)
    return Tokens(found.ids, found.offsets)
