"""The one table of feature sets. The window, the commands and the common tests all read it."""

import re
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from tenor.core.errors import TenorError
from tenor.core.features.spec import FeatureSet, FrameSet, SoundSet, TableSet, TableSource, TextSet
from tenor.core.features.words import Vocabulary
from tenor.core.hub import HubFile
from tenor.core.work import Progress


def _family(name: str) -> Any:
    """Import a family's module on first use, as each brings a heavy library."""
    return import_module(f"tenor.core.features.{name}")


def _whisper(size: str, layers: int, width: int, revision: str, download: int) -> SoundSet:
    weights = HubFile(f"openai/whisper-{size}", revision, "model.safetensors", download)
    return SoundSet(
        name=f"whisper-{size}",
        title=f"Whisper {size}",
        summary=f"The time mean of each of the {layers} layers of Whisper's encoder.",
        version=1,
        size=layers * width,
        weights=weights,
        load=lambda progress: _family("whisper").load(weights, progress),
    )


def _smile(name: str, title: str, config: str, size: int) -> SoundSet:
    return SoundSet(
        name=name,
        title=title,
        summary=f"openSMILE's {config} functionals.",
        version=1,
        size=size,
        extra="opensmile",
        terms="openSMILE is for research and private use only, as are models trained on it.",
        load=lambda _: _family("smile").load(config),
    )


_ALL = (
    _whisper("base", 6, 512, "e37978b90ca9030d5170a5c07aadb050351a65bb", 290_403_936),
    _whisper("small", 12, 768, "973afd24965f72e36ca33b3055d56a652f456b4d", 966_995_080),
    _whisper("tiny", 4, 384, "169d4a4341b33bc18d8881c4b69c2e104e1cc0af", 151_061_672),
    SoundSet(
        name="mrcg",
        title="MRCG",
        summary="Nine statistics of a cochleagram at four resolutions, and of its deltas.",
        version=1,
        size=6912,
        load=lambda _: _family("mrcg"),
    ),
    SoundSet(
        name="librosa",
        title="LibROSA",
        summary="Mean and deviation of MFCC, chroma, mel, contrast, tonnetz and MFCC deltas.",
        version=1,
        size=546,
        load=lambda _: _family("spectral").load(),
    ),
    _smile("emobase", "emobase", "emobase", 988),
    _smile("egemaps", "eGeMAPS", "eGeMAPSv02", 88),
    _smile("compare", "ComParE", "ComParE_2016", 6373),
    TextSet(
        name="words",
        title="Words",
        summary="TF-IDF of the words and word pairs in the transcript.",
        version=1,
        fit=Vocabulary.fit,
        restore=lambda state: Vocabulary(**state),
    ),
)

FEATURE_SETS: dict[str, FeatureSet] = {spec.name: spec for spec in _ALL}


TABLE_PREFIX = "table:"
# A path may hold a plus sign, so a table's name runs to its extension.
_NAME = re.compile(
    rf"(?:^|\+)(\s*{TABLE_PREFIX}.*?\.(?:csv|tsv|arff)\s*(?=\+|$)|[^+]*)", re.IGNORECASE
)


def _table(path: str) -> TableSet:
    if not path:
        raise TenorError("Name the table of features, as in table:features.csv.")
    file = Path(path).expanduser()
    about: dict[str, Any] = {
        "name": TABLE_PREFIX + path,
        "title": file.name,
        "summary": "Your own table of features, joined by file name.",
        "version": 1,
    }

    def load(_: Progress) -> NoReturn:
        raise TenorError(f"The features of {file.name} cannot be computed from sound.")

    return TableSet(**about, source=TableSource(**about, path=file, load=load))


def set_named(name: str) -> FeatureSet:
    """Return a listed set in any case, or the user's table for `table:PATH`."""
    name = name.strip()
    if name.lower().startswith(TABLE_PREFIX):
        return _table(name[len(TABLE_PREFIX) :].strip())
    if name.lower() not in FEATURE_SETS:
        raise TenorError(
            f"There is no feature set {name.lower()!r}. Choose from: {', '.join(FEATURE_SETS)}, "
            f"or {TABLE_PREFIX}PATH for a table of your own."
        )
    return FEATURE_SETS[name.lower()]


def sets_in(*fusions: str) -> list[FeatureSet]:
    """Return the distinct sets named by strings such as `mrcg+words`, in order."""
    specs = (set_named(name) for fusion in fusions for name in _NAME.findall(fusion))
    return list({spec.name: spec for spec in specs}.values())


def sound_sets(specs: Iterable[FeatureSet]) -> list[SoundSet]:
    """Return what `Dataset.extract` must fetch for these sets: all but the linguistic ones."""
    needed = (spec.source if isinstance(spec, FrameSet | TableSet) else spec for spec in specs)
    return list({spec.name: spec for spec in needed if isinstance(spec, SoundSet)}.values())


def fusion_title(fusion: str) -> str:
    return " + ".join(spec.title for spec in sets_in(fusion))
