"""Measure the feature sets: their speed, their scores on MOSI, and chance on shuffled labels.

    python benchmarks/feature_sets.py speed [SET...]
    python benchmarks/feature_sets.py mosi [SET...]
    python benchmarks/feature_sets.py shuffled [SET...]

TENOR_TEST_DATA names the folder that holds `emodb/` and `mosi-text/`.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from common import DATA, ROOT
from timing.job import rows_of, table_of

from tenor.core import evaluate
from tenor.core.audio.sound import Sound
from tenor.core.features.sets import FEATURE_SETS, sets_in, sound_sets
from tenor.core.features.spec import (
    EncodedSet,
    FeatureSet,
    FitContext,
    FrameSet,
    FrameSource,
    Reading,
    TextSet,
)
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import blas_threads, quiet

Row = dict[str, str]


def mosi_rows() -> list[Row]:
    rows = rows_of(DATA / "mosi-text" / "segments.csv")
    kept = ("video", "label", "transcript")
    return [{key: row[key] for key in kept} for row in rows if row["label"] != "neutral"]


def scored(rows: Sequence[Row], spec: FeatureSet, split: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        table = table_of(rows, Path(folder, "labels.csv"))
        return evaluate(table, target="label", features=spec.name, split=split).results[0].summary()


def report(name: str, result: dict[str, Any]) -> None:
    low, high = result["uar_interval"]
    print(
        f"{name:14} UAR {100 * result['uar']:.1f} ({100 * low:.1f} to {100 * high:.1f}), "
        f"chance {100 / len(result['classes']):.1f}",
        flush=True,
    )


def mosi(specs: Sequence[FeatureSet]) -> None:
    """Positive against negative, with vlogs held out in 10 groups."""
    for spec in specs or [s for s in FEATURE_SETS.values() if s.reads == "text"]:
        report(spec.name, scored(mosi_rows(), spec, "groups:video:10"))


def shuffled(specs: Sequence[FeatureSet]) -> None:
    """MOSI's texts, and every fourth EmoDB clip, with their labels shuffled, in two groups."""
    clips = [
        {
            "file": str(DATA / "emodb" / row["file"]),
            "speaker": row["speaker"],
            "label": row["emotion"],
        }
        for row in rows_of(DATA / "emodb" / "labels.csv")[::4]
    ]
    for spec in specs or [s for s in FEATURE_SETS.values() if s.fitted]:
        rows, split = (
            (mosi_rows(), "groups:video:2") if spec.reads == "text" else (clips, "speakers:2")
        )
        labels = np.random.default_rng(0).permutation([row["label"] for row in rows])
        rows = [row | {"label": label} for row, label in zip(rows, labels, strict=True)]
        report(spec.name, scored(rows, spec, split))


def rate(name: str, amount: float, unit: str, work: Callable[[], Any]) -> Any:
    began = time.process_time()
    result = work()
    print(f"{name:16} {amount / (time.process_time() - began):8.0f} {unit} a second", flush=True)
    return result


def speed(specs: Sequence[FeatureSet]) -> None:
    """Processor time on one core, with no cache: the `speed` that each set declares."""
    specs = specs or list(FEATURE_SETS.values())
    stories = [Sound.load(path).read() for path in sorted(ROOT.glob("resources/demo/*.opus"))[:16]]
    joined = np.concatenate(stories)
    chunks = np.split(joined[: len(joined) // (5 * RATE) * 5 * RATE], len(joined) // (5 * RATE))
    texts = [row["transcript"] for row in mosi_rows()[:500]]
    inputs: dict[str, list[Any]] = {}
    for source in sound_sets(specs):
        extractor = source.load(quiet)
        run = extractor.frames if isinstance(source, FrameSource) else extractor.vector
        run(chunks[0])
        work = partial(list, map(run, chunks))
        inputs[source.name] = rate(source.name, 5 * len(chunks), "s of audio", work)
    readers = {s.name: s.readers[0] for s in specs if isinstance(s, TextSet) and s.readers}
    for reader in dict.fromkeys(readers.values()):
        work = partial(list, map(Reading, texts, map(reader.load(quiet), texts), repeat(reader)))
        inputs[reader.name] = rate(reader.name, len(texts), "sentences", work)
    for spec in specs:
        if isinstance(spec, EncodedSet) and spec.fitted and not spec.parts:
            if isinstance(spec, FrameSet):
                given, amount, unit = inputs[spec.source.name], 5 * len(chunks), "s of audio"
            else:
                given = inputs[readers[spec.name].name] if spec.name in readers else texts
                amount, unit = len(texts), "sentences"
            fitted(spec, [given[0][:20] if isinstance(spec, FrameSet) else given[0]] * 2)
            rate(spec.name, amount, f"{unit}, fitted and applied,", partial(fitted, spec, given))


def fitted(spec: EncodedSet, inputs: Sequence[Any]) -> None:
    spec.fit(inputs, FitContext(np.arange(len(inputs)) % 2)).encode(inputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "mosi", "shuffled"])
    parser.add_argument("sets", nargs="*")
    arguments = parser.parse_args()
    specs = sets_in(*arguments.sets)
    if arguments.what == "speed":
        with blas_threads(1):
            speed(specs)
    else:
        (mosi if arguments.what == "mosi" else shuffled)(specs)


if __name__ == "__main__":
    main()
