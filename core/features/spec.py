"""What a feature set must provide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Protocol

from tenor.core.arrays import Floats
from tenor.core.errors import TenorError
from tenor.core.hub import HubFile
from tenor.core.work import Progress


class Extractor(Protocol):
    """Takes mono samples at 16 kHz, at least 0.1 s of them. Safe to call from many threads."""

    def vector(self, samples: Floats) -> Floats:
        """Return one finite value for each column."""

    def columns(self) -> list[str]: ...

    def frames(self, samples: Floats) -> Floats:
        """Return shape (frames, frame columns)."""

    def frame_columns(self) -> list[str]: ...


class TextEncoder(Protocol):
    """A linguistic set, once fitted on training transcripts."""

    def encode(self, texts: Sequence[str]) -> Floats:
        """Return shape (texts, columns)."""

    def columns(self) -> list[str]: ...

    def state(self) -> dict[str, Any]:
        """Return all that was fitted, as JSON values."""


@dataclass(frozen=True, kw_only=True)
class FeatureSet:
    """Attributes:
    name: what users type.
    version: raise it whenever the numbers change. Caches and saved models hold it.
    extra: the optional install that it needs, which is also the module that this brings.
    terms: limits on use, shown wherever the set is picked.
    """

    name: str
    title: str
    summary: str
    version: int
    extra: str | None = None
    terms: str = ""
    weights: HubFile | None = None

    def missing(self) -> str | None:
        """Say why the set cannot run in this install, if it cannot."""
        if self.extra and not find_spec(self.extra):
            return (
                f"{self.name} needs the {self.extra} extra. In Tenor's folder, run: "
                f'pip install ".[{self.extra}]"'
            )
        return None

    def require(self) -> None:
        if reason := self.missing():
            raise TenorError(reason)

    def download_size(self) -> int:
        """Return the bytes that must be downloaded before the set can run."""
        return self.weights.size if self.weights and not self.weights.on_disk() else 0


@dataclass(frozen=True, kw_only=True)
class SoundSet(FeatureSet):
    size: int
    load: Callable[[Progress], Extractor]


@dataclass(frozen=True, kw_only=True)
class TextSet(FeatureSet):
    fit: Callable[[Sequence[str]], TextEncoder]
    restore: Callable[[dict[str, Any]], TextEncoder]
