"""Facts about media that need no decoder."""

from pathlib import PurePath

RATE = 16_000
"""Every analysis runs on mono sound at this many samples a second."""

LONGEST_HOURS = 12

_SOUND = "wav flac mp3 m4a aac ogg oga opus aif aiff aifc wma amr caf au sph w64 mka"
_VIDEO = "mp4 m4v mov mkv webm avi wmv 3gp mpg mpeg mts flv ogv"
SUFFIXES = frozenset(f".{name}" for name in f"{_SOUND} {_VIDEO}".split())
GUESSED = ("mp3", "aac", "amr")
"""Containers whose length may be a guess from the bit rate of their first frames."""


def is_media(path: PurePath) -> bool:
    """Say whether a name is that of a recording. `._x.wav` and other hidden files are not."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def clock(seconds: float, decimals: int = 0) -> str:
    """Write a time as `1:02.5` or `1:01:02`."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{rest:0{decimals + 3 if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02}:{tail}" if hours else f"{minutes}:{tail}"


def may_be_misjudged(name: str) -> bool:
    """Say whether a file is of a kind whose header may only guess at its length."""
    return name.lower().rpartition(".")[2] in GUESSED
