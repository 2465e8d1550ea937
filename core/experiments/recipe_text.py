"""A recipe's text, as people type it and paste it."""

import re
import tomllib
from contextlib import suppress
from typing import Any

from tenor.core.errors import TenorError
from tenor.core.learning.recipe import Recipe

_NUMBERS = {k: type(v) for k, v in Recipe().to_dict().items() if type(v) in (int, float)}
_BEFORE_THE_VALUE = re.compile(r"^[^\"'\n]*", re.MULTILINE)
_ADVICE = {
    "[\u201c\u201d\u201e\u2018\u2019]": 'Use straight quotes ("), not curly ones.',
    r"\\": "Write a path with / in place of \\.",
    r"^```": "Leave out the lines of backticks.",
    r"=\s*\[?\s*(?!true\b|false\b)[^\W\d]": "Put names in quotes, and true or false in lower case.",
    r"=\s*\d+,\d": "Write a decimal point, not a comma.",
    r"=\s*[\"'][^\"']*[\"']\s*,": "Put a list in square brackets.",
    r"^\w+\s*:": "Write = after a key, not a colon.",
}


def parsed(text: str) -> dict[str, Any]:
    """Return a recipe's keys and values. An error quotes its line, and says how to mend it."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    text = _BEFORE_THE_VALUE.sub(lambda found: found[0].replace("\xa0", " "), text)
    try:
        content = _tidy(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TenorError(f"this is not a recipe in TOML ({error}){_advice(text, error)}") from error
    if isinstance(tables := content.get("table"), list):
        content["table"] = [_tidy(each) if isinstance(each, dict) else each for each in tables]
    return content


def _advice(text: str, error: Exception) -> str:
    if not (place := re.search(r"at line (\d+)", str(error))):
        return ""
    line = text.split("\n")[int(place[1]) - 1].strip()[:120]
    advice = (said for pattern, said in _ADVICE.items() if re.search(pattern, line))
    return f" in `{line}`. {next(advice, '')}".rstrip()


def _tidy(content: dict[str, Any]) -> dict[str, Any]:
    """Take keys in any case, or spelt as their options are, and numbers in quotes."""
    found = {}
    for typed, value in content.items():
        if (key := typed.strip().lower().replace("-", "_")) in found:
            raise TenorError(f"{key} is given twice.")
        if key in _NUMBERS and isinstance(value, str):
            with suppress(ValueError):  # The recipe's own check then names the value.
                value = _NUMBERS[key](value)
        found[key] = value
    return found
