"""What a feature set must provide."""

import glob
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from tenor.core.errors import TenorError
from tenor.core.pretrained.hub import HubFile
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.places import install_command
from tenor.core.runtime.work import Progress, quiet
from tenor.core.wording import joined

Reads = Literal["sound", "text", "table"]
State = dict[str, Any]
"""All that was fitted, as JSON values and arrays."""

_MODULES = {"opensmile": ("opensmile",), "deep": ("torch", "HanTa")}


class Extractor(Protocol):
    """Takes mono samples at 16 kHz, at least 0.1 s of them. Safe to call from many threads."""

    def vector(self, samples: Floats) -> Floats:
        """Return one finite value for each column."""

    def columns(self) -> list[str]: ...

    def frames(self, samples: Floats) -> Floats:
        """Return shape (frames, frame columns)."""

    def frame_columns(self) -> list[str]: ...


@dataclass(frozen=True)
class FitContext:
    """What a fit is given besides its inputs.

    Attributes:
        labels: each input's class, from 0 with no gap. Only a supervised set gets them.
        progress: call it several times a second; it raises if the run was cancelled.
    """

    labels: Ints | None = None
    seed: int = 0
    progress: Progress = quiet


class Encoder(Protocol):
    """A set, once fitted. Its inputs are transcripts, `Reading`s or the frames of chunks."""

    def encode(self, inputs: Sequence[Any], progress: Progress = quiet) -> Floats:
        """Return shape (inputs, columns). A row depends on its own input alone."""

    def columns(self) -> list[str]: ...

    def state(self) -> State: ...


@dataclass(frozen=True)
class Reader:
    """A frozen network over text. `load` gives the function from a transcript to its states.

    Attributes:
        language: the one that it reads; empty if it reads any.
        speed: sentences a second, on one core.
    """

    name: str
    version: int
    width: int
    weights: HubFile
    load: Callable[[Progress], Callable[[str], Floats]]
    language: str = ""
    speed: float = 60


class Reading(NamedTuple):
    """A transcript, and what a reader made of it: shape (tokens, width)."""

    text: str
    states: Floats
    reader: Reader


@dataclass(frozen=True, kw_only=True)
class FeatureSet:
    """Attributes:
    name: what users type.
    version: raise it whenever the numbers change. Caches and saved models hold it.
    size: its columns; 0 where the data decide.
    extra: the optional install that it needs.
    terms: limits on use, shown wherever the set is picked.
    fitted: it learns from the training items, so it is made anew in each fold.
    supervised: it also learns from their labels.
    speed: the seconds of sound, or the sentences, that one core extracts or fits in a second.
    lower_columns: how many of its first columns `layers = "upper"` leaves out.
    """

    reads: ClassVar[Reads]
    name: str
    title: str
    summary: str
    version: int
    size: int = 0
    extra: str | None = None
    terms: str = ""
    weights: HubFile | None = None
    fitted: bool = False
    supervised: bool = False
    speed: float = 200
    lower_columns: int = 0

    @property
    def installed(self) -> bool:
        return not self.extra or all(map(find_spec, _MODULES.get(self.extra, (self.extra,))))

    def missing(self) -> str | None:
        """Say why the set cannot run in this install, if it cannot."""
        return None if self.installed else needs_extra([self])

    def require(self) -> None:
        if reason := self.missing():
            raise TenorError(reason)

    def download_size(self) -> int:
        """Return the bytes that must be downloaded before the set can run."""
        return self.weights.size if self.weights and not self.weights.on_disk() else 0


@dataclass(frozen=True, kw_only=True)
class SoundSet(FeatureSet):
    """A vector for each chunk of sound, with nothing fitted."""

    reads: ClassVar[Reads] = "sound"
    load: Callable[[Progress], Extractor]


@dataclass(frozen=True, kw_only=True)
class FrameSource(SoundSet):
    """The frames that a `FrameSet` learns from, `size` values each. Users never pick one."""


@dataclass(frozen=True, kw_only=True)
class TableSource(SoundSet):
    """The rows of a `TableSet`. They are looked up, where other sets are computed."""

    path: Path

    def files(self) -> list[Path]:
        """Return the table or, for a name such as `ComParE.*.csv`, its parts."""
        if "*" in self.path.name and not self.path.is_file():
            pattern = "*".join(map(glob.escape, re.split(r"\*+", self.path.name)))
            return sorted(self.path.parent.glob(pattern))
        return [self.path] * self.path.is_file()


@dataclass(frozen=True, kw_only=True)
class TableSet(FeatureSet):
    """The user's own table of features."""

    reads: ClassVar[Reads] = "table"
    source: TableSource

    def missing(self) -> str | None:
        source = self.source
        return None if source.files() else f"{source.path}: the feature table was not found"


@dataclass(frozen=True, kw_only=True)
class EncodedSet(FeatureSet):
    """A set whose rows come from an `Encoder`.

    Attributes:
        parts: the sets that it joins side by side. Their fits are reused.
    """

    fit: Callable[[Sequence[Any], FitContext], Encoder]
    restore: Callable[[State], Encoder]
    parts: tuple["EncodedSet", ...] = ()
    fitted: bool = True


@dataclass(frozen=True, kw_only=True)
class FrameSet(EncodedSet):
    """A vector for each chunk, learnt from the frames of the training chunks."""

    reads: ClassVar[Reads] = "sound"
    source: FrameSource


@dataclass(frozen=True, kw_only=True)
class TextSet(EncodedSet):
    """A vector for each transcript.

    Attributes:
        readers: with any, its encoder takes `Reading`s, from the first that knows the language.
    """

    reads: ClassVar[Reads] = "text"
    readers: tuple[Reader, ...] = ()

    def reader_for(self, language: str) -> Reader | None:
        return next((each for each in self.readers if each.language in (language, "")), None)

    def download_size(self) -> int:
        """The transcripts decide which reader is needed: this is the largest, until one is here."""
        files = [each.weights for each in self.readers]
        return 0 if any(each.on_disk() for each in files) else max([0, *(f.size for f in files)])


def needs_extra(specs: Sequence[FeatureSet]) -> str:
    """Say how to install the one extra that some sets lack."""
    names, extra = joined(spec.name for spec in specs), str(specs[0].extra)
    return (
        f"{names} need{'s' * (len(specs) == 1)} the {extra} extra. In Tenor's folder, run: "
        f"{install_command(extra)}"
    )
