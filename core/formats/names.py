"""Names for tiers and files that are safe and differ from each other."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from tenor.core.project.records import folded

_LONGEST_BYTES = 200
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def distinct(names: Sequence[str], key: Callable[[str], str] = folded) -> list[str]:
    """Turn the later of two equal names into `name (2)`."""
    taken = set(map(key, names))
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[key(name)] += 1
        new = name
        if seen[key(name)] > 1:
            while key(new := f"{name} ({seen[key(name)]})") in taken:
                seen[key(name)] += 1
            taken.add(key(new))
        result.append(new)
    return result


def safe_name(name: str) -> str:
    """Make one part of a path that Windows, macOS and Linux all accept, and that is not hidden."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)
    name = name.encode(errors="ignore")[:_LONGEST_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or _DEVICES.match(name) else name
