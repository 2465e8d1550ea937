"""The one table of feature sets. The window, the commands and the common tests all read it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from tenor.core.errors import TenorError
from tenor.core.features.encoders import AsRead, Joined
from tenor.core.features.preloading import preload_torch
from tenor.core.features.spec import (
    EncodedSet,
    FeatureSet,
    FrameSet,
    FrameSource,
    Reader,
    SoundSet,
    TableSet,
    TableSource,
    TextSet,
)
from tenor.core.features.words import Vocabulary
from tenor.core.pretrained.hub import HubFile
from tenor.core.runtime.work import Progress

_WEIGHTS = "model.safetensors"
_TOKENIZER = ("config.json", "tokenizer.json")
_SMILE_TERMS = "openSMILE is for research and private use only, as are models trained on it."


def _family(name: str) -> Any:
    """Import a family's module on first use, as each brings a heavy library."""
    return import_module(f"tenor.core.features.{name}")


def _trained(name: str) -> Any:
    """Import a family that needs PyTorch."""
    preload_torch()
    return _family(name)


def _whisper(
    size: str, layers: int, width: int, speed: int, revision: str, download: int
) -> SoundSet:
    weights = HubFile(f"openai/whisper-{size}", revision, _WEIGHTS, download)
    return SoundSet(
        name=f"whisper-{size}",
        title=f"Whisper {size}",
        summary=f"The time mean of each of the {layers} layers of Whisper's encoder.",
        version=1,
        size=layers * width,
        speed=speed,
        lower_columns=width * max(layers // 6, 1),
        weights=weights,
        load=lambda progress: _family("whisper").load(weights, progress),
    )


def _smile(name: str, title: str, config: str, size: int, speed: int) -> SoundSet:
    return SoundSet(
        name=name,
        title=title,
        summary=f"openSMILE's {config} functionals.",
        version=1,
        size=size,
        speed=speed,
        extra="opensmile",
        terms=_SMILE_TERMS,
        load=lambda _: _family("smile").load(config),
    )


_RESNET = HubFile(
    "microsoft/resnet-50", "34c2154c194f829b11125337b98c8f5f9965ff19", _WEIGHTS, 102_482_854
)


def _bert(name: str, model: str, revision: str, download: int, language: str = "") -> Reader:
    weights = HubFile(f"google-bert/bert-base-{model}", revision, _WEIGHTS, download, _TOKENIZER)
    return Reader(
        name, 1, 768, weights, lambda p: _family("bert").load(weights, 512, p).states, language
    )


_BERTS = (
    _bert(
        "bert-english",
        "uncased",
        "86b5e0934494bd15c9632b12f734a8a67f723594",
        440_916_400,
        "english",
    ),
    _bert("bert", "multilingual-cased", "3f076fdb1ab68d5b2880cb87a0886f315b8146f8", 716_253_135),
)
_MINILM = HubFile(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    _WEIGHTS,
    479_723_763,
    _TOKENIZER,
)

_SENTENCES = Reader(
    "minilm", 1, 384, _MINILM, lambda p: _family("bert").load(_MINILM, 128, p).sentence, speed=150
)

_COMPARE_FRAMES = FrameSource(
    name="compare-frames",
    title="ComParE frames",
    summary="ComParE's 65 frame descriptors.",
    version=1,
    size=65,
    speed=80,
    extra="opensmile",
    load=lambda _: _family("smile").load("ComParE_2016"),
)
_MEL_FRAMES = FrameSource(
    name="mel-frames",
    title="Mel frames",
    summary="128 mel bands in 80 ms windows.",
    version=1,
    size=128,
    speed=8000,
    load=lambda _: _family("mel").load(1280),
)


def _boaw(words: int) -> FrameSet:
    return FrameSet(
        name=f"boaw-{words}",
        title=f"BoAW-{words}",
        summary=f"Counts of {words} audio words among ComParE's frames, and among their deltas.",
        version=1,
        size=2 * words,
        speed=250_000 / (words + 125),
        extra="opensmile",
        terms=_SMILE_TERMS,
        source=_COMPARE_FRAMES,
        fit=lambda chunks, job: _family("boaw").Codebooks.fit(words, chunks, job),
        restore=lambda state: _family("boaw").Codebooks(**state),
    )


def _audeep(floor: int) -> FrameSet:
    return FrameSet(
        name=f"audeep-{floor}",
        title=f"auDeep-{floor}",
        summary=f"What a recurrent autoencoder keeps of the top {floor} dB of a mel spectrogram.",
        version=1,
        size=1024,
        speed=8,
        extra="deep",
        source=_MEL_FRAMES,
        fit=lambda chunks, job: _trained("audeep").AuDeep.fit(floor, chunks, job),
        restore=lambda state: _trained("audeep").AuDeep.restore(floor, state),
    )


def _life(name: str, title: str, pooling: str, speed: int) -> TextSet:
    return TextSet(
        name=name,
        title=title,
        summary=f"A network trained on the labels, over {pooling}.",
        version=1,
        size=512,
        speed=speed,
        extra="deep",
        supervised=True,
        readers=_BERTS,
        fit=lambda readings, job: _trained("life").Life.fit(name, readings, job),
        restore=lambda state: _trained("life").Life.restore(name, state),
    )


def _with_fusion(name: str, title: str, *parts: EncodedSet) -> tuple[EncodedSet, ...]:
    """Return the sets, and then one that joins them."""
    fused = replace(
        parts[0],
        name=name,
        title=title,
        summary=f"{', '.join(part.title for part in parts)}, side by side.",
        version=sum(part.version for part in parts),
        size=sum(part.size for part in parts),
        parts=parts,
        fit=lambda inputs, job: Joined({part.name: part.fit(inputs, job) for part in parts}),
        restore=lambda state: Joined.restore(parts, state),
    )
    return (*parts, fused)


_ALL = (
    _whisper("base", 6, 512, 180, "e37978b90ca9030d5170a5c07aadb050351a65bb", 290_403_936),
    _whisper("small", 12, 768, 50, "973afd24965f72e36ca33b3055d56a652f456b4d", 966_995_080),
    _whisper("tiny", 4, 384, 350, "169d4a4341b33bc18d8881c4b69c2e104e1cc0af", 151_061_672),
    SoundSet(
        name="mrcg",
        title="MRCG",
        summary="Nine statistics of a cochleagram at four resolutions, and of its deltas.",
        version=1,
        size=6912,
        speed=1800,
        load=lambda _: _family("mrcg"),
    ),
    SoundSet(
        name="librosa",
        title="LibROSA",
        summary="Mean and deviation of MFCC, chroma, mel, contrast, tonnetz and MFCC deltas.",
        version=1,
        size=546,
        speed=2000,
        load=lambda _: _family("spectral").load(),
    ),
    SoundSet(
        name="prosody",
        title="Prosody",
        summary="Pitch, loudness, pace, pauses and voice quality, in units that people can read.",
        version=1,
        size=22,
        speed=950,
        load=lambda _: _family("prosody").Prosody(),
    ),
    _smile("emobase", "emobase", "emobase", 988, 130),
    _smile("egemaps", "eGeMAPS", "eGeMAPSv02", 88, 60),
    _smile("compare", "ComParE", "ComParE_2016", 6373, 65),
    *map(_boaw, (125, 250, 500, 1000, 2000)),
    SoundSet(
        name="resnet50",
        title="ResNet50",
        summary="DeepSpectrum: a picture of the mel spectrogram, through an ImageNet network.",
        version=1,
        size=2048,
        speed=100,
        weights=_RESNET,
        load=lambda progress: _family("resnet").load(_RESNET, progress),
    ),
    *_with_fusion("audeep-fused", "auDeep-fused", *map(_audeep, (30, 45, 60, 75))),
    TextSet(
        name="words",
        title="Words",
        summary="TF-IDF of the words and word pairs in the transcript.",
        version=1,
        speed=30_000,
        fit=Vocabulary.fit,
        restore=lambda state: Vocabulary(**state),
    ),
    TextSet(
        name="sentence",
        title="Sentence",
        summary="The transcript's meaning, as a multilingual MiniLM embeds it.",
        version=1,
        size=384,
        fitted=False,
        readers=(_SENTENCES,),
        fit=lambda *_: AsRead(384),
        restore=lambda state: AsRead(**state),
    ),
    *_with_fusion(
        "life-fused",
        "LiFE-fused",
        _life("gmax", "GMax", "the maximum of BERT's states", 1100),
        _life("blatt", "BLAtt", "BERT's states, by a BiLSTM with attention", 120),
        _life("blatt-pos", "BLAtt-POS", "BERT's states and parts of speech, by a BiLSTM", 100),
    ),
)

FEATURE_SETS: dict[str, FeatureSet] = {spec.name: spec for spec in _ALL}


TABLE_PREFIX = "table:"
# A path may hold a plus sign, so a table's name runs to its extension, or to the next table.
_NAME = re.compile(
    rf"(?:^|\+)(\s*{TABLE_PREFIX}(?:(?!\+\s*{TABLE_PREFIX}).)*?\.(?:csv|tsv|arff)\s*(?=\+|$)|[^+]*)",
    re.IGNORECASE,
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
