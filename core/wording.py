"""Small turns of phrase that messages share."""

from collections.abc import Iterable


def joined(names: Iterable[str], word: str = "and") -> str:
    """Write `a, b and c`, each name once."""
    *first, last = dict.fromkeys(names)
    return f"{', '.join(first)} {word} {last}" if first else last


def counted(number: int, noun: str = "label") -> str:
    """Write `1 label` or `1,200 labels`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def roughly(seconds: float) -> str:
    """Write a length of time that is only an estimate."""
    if seconds < 55:
        return f"about {max(round(seconds), 1) if seconds < 10 else 5 * round(seconds / 5)} s"
    if seconds < 5400:
        return f"about {round(seconds / 60)} min"
    return f"about {seconds / 3600:.1f} h"
