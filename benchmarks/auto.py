"""Auto's honest score and time, `weighted` fusion against its best set, and shuffled labels.

python benchmarks/auto.py [DATA_FOLDER]
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from tenor.core import evaluate, open_data
from tenor.core.project.records import Corpus

FUSIONS = (
    "whisper-small+mrcg", "whisper-base+whisper-small", "whisper-base+mrcg+librosa",
    "mrcg+librosa", "whisper-base+words",
)  # fmt: skip
CLASSICAL = (
    "compare+mrcg", "emobase+compare", "egemaps+mrcg", "emobase+mrcg",
    "emobase+egemaps+compare+mrcg",
)  # fmt: skip


def shuffled(corpus: Corpus) -> Corpus:
    labels = [each for each in corpus.segments if each.tier == "emotion"]
    texts = np.random.default_rng(0).permutation([each.text for each in labels]).tolist()
    others = [each for each in corpus.segments if each.tier != "emotion"]
    mixed = [each._replace(text=text) for each, text in zip(labels, texts, strict=True)]
    return replace(corpus, segments=others + mixed)


def auto(corpus: Corpus, name: str) -> None:
    began, used = time.perf_counter(), time.process_time()
    outcome = evaluate(corpus, recipe="auto")
    seconds = f"{time.perf_counter() - began:.1f} s, {time.process_time() - used:.1f} s of CPU"
    honest, *cells = outcome.results
    best = max(cells, key=lambda result: result.uar)
    print(f"Auto on {name}: UAR {honest.uar:.1%} {np.round(honest.interval, 3)}, in {seconds}")
    print(f"  chance {honest.confusion.chance:.1%}; best cell {best.uar:.1%}, {best.cell.title()}")
    for cell, folds in honest.chosen().most_common():
        print(f"  {folds} folds chose {cell.title()}")


def weighted(corpus: Corpus, fusions: tuple[str, ...], chunk: float = 5) -> None:
    sets = list(dict.fromkeys(name for fusion in fusions for name in fusion.split("+")))
    for classifier in ("lda", "svm"):
        found = evaluate(
            corpus,
            features=[*sets, *fusions],
            fusion="weighted",
            classifier=classifier,
            chunk=chunk,
        )
        uars = {result.cell.features: result.uar for result in found.results}
        for fusion in fusions:
            gain = 100 * (uars[fusion] - max(uars[name] for name in fusion.split("+")))
            print(f"  weighted {fusion}, {classifier}: {uars[fusion]:.1%}, {gain:+.2f} on its best")


if __name__ == "__main__":
    data = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[2] / "shared" / "data")
    for name in ("emodb", "nemo"):
        corpus = open_data(data / name)
        # This run fills the cache, so that Auto is timed without extraction.
        evaluate(corpus, features=["whisper-small", "mrcg", "librosa", "sentence"])
        auto(corpus, name)
        weighted(corpus, FUSIONS)
    weighted(open_data(data / "emodb"), CLASSICAL, chunk=0)
    auto(shuffled(open_data(data / "emodb")), "emodb with shuffled labels")
