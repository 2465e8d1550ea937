"""The one table of feature sets. The window, the commands and the common tests all read it."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from tenor.core.errors import TenorError
from tenor.core.features.spec import FeatureSet, SoundSet, TextSet
from tenor.core.features.words import Vocabulary
from tenor.core.hub import HubFile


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


def sets_in(*fusions: str) -> list[FeatureSet]:
    """Return the distinct sets named by strings such as `mrcg+words`, in order."""
    names = [name.strip().lower() for fusion in fusions for name in fusion.split("+")]
    for name in names:
        if name not in FEATURE_SETS:
            raise TenorError(
                f"There is no feature set {name!r}. Choose from: {', '.join(FEATURE_SETS)}."
            )
    return [FEATURE_SETS[name] for name in dict.fromkeys(names)]


def sound_sets(specs: Iterable[FeatureSet]) -> list[SoundSet]:
    return [spec for spec in specs if isinstance(spec, SoundSet)]


def fusion_title(fusion: str) -> str:
    return " + ".join(spec.title for spec in sets_in(fusion))
