"""The one model of how long an experiment takes, for the time announced and the progress shown."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from tenor.core.audio.decode import probe
from tenor.core.errors import FileError
from tenor.core.experiments.experiment import Experiment
from tenor.core.experiments.schedule import fit_seconds, scaling_seconds
from tenor.core.features.sets import sets_in
from tenor.core.features.timing import expected_seconds
from tenor.core.learning.choices import BY_CHUNK
from tenor.core.learning.items import Item
from tenor.core.learning.recipe import Cell
from tenor.core.project.records import TRANSCRIPT, Corpus
from tenor.core.runtime.work import cores

_SAMPLE = 12


def audio_seconds(corpus: Corpus, items: Sequence[Item]) -> float:
    """Where the lengths of recordings are unknown, a few of them stand for the rest."""
    total, unknown = 0.0, []
    for item in items:
        for span, key in zip(item.spans, item.recordings, strict=False):
            seconds = (span.end or corpus.recordings[key].seconds) - (span.start or 0)
            total += seconds
            unknown += [span.path] * (not seconds)
    sample = unknown[:: len(unknown) // _SAMPLE + 1]
    for path in sample:
        with suppress(FileError):
            total += probe(path) * len(unknown) / len(sample)
    return total


def texts_in(items: Sequence[Item]) -> int:
    return sum(bool(item.values.get(TRANSCRIPT)) for item in items)


def cell_seconds(
    experiment: Experiment, audio: float, fitted: set[tuple[str, str]]
) -> dict[Cell, float]:
    """Return the seconds of each cell's folds on this machine, with its share of its sets' work.

    Args:
        audio: the seconds of sound in its items.
        fitted: the sets and splits that earlier experiments fit. Its own are added.
    """
    recipe, plan, items = experiment.recipe, experiment.plan, experiment.items
    first, folds = plan.folds[0], len(plan.folds)
    rows = max(len(first.train), 2)
    inner = first.inner or plan.inner(first.train, experiment.y, recipe.seed)
    shares = [len(each.train) / rows for each in inner]
    chunks = max(audio / len(items) / (recipe.chunk or 300), 1)
    side_by_side = cores(experiment.resources.jobs)
    users = Counter(s.name for cell in experiment.candidates for s in sets_in(cell.features))
    part = rows / len(items)
    texts, sets = round(texts_in(items) * part), {}
    for spec in experiment.sets:
        sets[spec.name] = folds * scaling_seconds(spec.name, rows) / side_by_side
        # A fit that reads no labels serves every target.
        if spec.supervised or (spec.name, recipe.split) not in fitted:
            fits = folds * (1 + round(sum(shares)) * spec.supervised)
            sets[spec.name] += expected_seconds([spec], audio * part, texts, fits, 1)
            fitted.add((spec.name, recipe.split))
    found = {}
    for cell in experiment.candidates:
        size = rows * (chunks if cell.aggregate in BY_CHUNK else 1)
        found[cell] = folds * fit_seconds(cell, recipe, size, shares) / side_by_side
        found[cell] += sum(sets[spec.name] / users[spec.name] for spec in sets_in(cell.features))
    return found
