"""How long a run will take, roughly."""

from collections.abc import Sequence
from contextlib import suppress
from math import log2

from tenor.core.audio.chunks import Preparation
from tenor.core.audio.decode import probe
from tenor.core.errors import FileError
from tenor.core.experiments.checks import obstacle
from tenor.core.experiments.experiment import Experiment
from tenor.core.experiments.run import Run
from tenor.core.features.extraction import cached_share
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.features.spec import TableSource
from tenor.core.features.timing import expected_seconds
from tenor.core.learning.choices import BY_CHUNK, LATE
from tenor.core.learning.items import Item, items_of, targets_of
from tenor.core.learning.recipe import Cell
from tenor.core.project.records import TRANSCRIPT, Corpus
from tenor.core.runtime.work import Progress, cores
from tenor.core.wording import counted, roughly

LONG_SECONDS = 20
"""A run that is expected to take longer is announced."""

_SAMPLE = 12
_MOST_REASONS = 3
_USUAL_FOLDS = 10
_INNER = 3.5
"""The inner folds' work, in fits of the whole fold."""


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


def _texts(items: Sequence[Item]) -> int:
    return sum(bool(item.values.get(TRANSCRIPT)) for item in items)


def _fit_seconds(experiment: Experiment, cell: Cell, rows: float) -> float:
    """One core's seconds for one fold, from timings on EmoDB."""
    recipe, sets = experiment.recipe, sets_in(cell.features)
    width = sum(spec.size or 2000 for spec in sets)
    if cell.classifier == "forest":
        depth = max(log2(rows / recipe.leaf / 1.5), 1)
        fit = 6e-9 * recipe.trees * width**0.5 * rows * depth
    elif cell.classifier == "tree":
        fit = 6e-9 * width * rows * log2(rows)
    elif cell.classifier == "bayes":
        fit = 6e-11 * width * rows**2 / len(sets) ** 2
    else:
        fit = 2e-11 * min(rows, width) ** 2 * rows * 2 + 1e-11 * width * rows**2 / 3
        fit += 1e-7 * rows**2 * (cell.classifier in ("svm", "rbf-svm", "logistic"))
    searches = (
        (recipe.pick != "none")
        + (cell.fusion in LATE)
        + (len(sets) + 1) * (cell.fusion == "weighted")
    )
    return fit * (1 + _INNER * searches)


def expected(run: Run) -> float:
    """Return seconds on this machine's cores, less downloads and whatever a stopped run kept."""
    first = run.experiments[0][1]
    spans = [span for item in first.items for span in item.spans]
    audio = audio_seconds(first.corpus, first.items)
    texts = _texts(first.items)
    seconds = 0.0
    for source in sound_sets(run.sets):
        if not isinstance(source, TableSource):
            share = cached_share(spans, source, first.recipe.preparation)
            seconds += expected_seconds([source], audio, 0, 0, share * run.resources.cache)
    fitted = set()
    for _, each in run.experiments:
        folds = len(each.plan.folds)
        rows = max(len(each.plan.folds[0].train), 2)
        # A fit that reads no labels serves every target.
        new = [s for s in each.sets if s.supervised or (s.name, each.recipe.split) not in fitted]
        fitted |= {(spec.name, each.recipe.split) for spec in new}
        share = rows / len(each.items)
        for spec in new:
            fits = folds * (1 + round(_INNER) * spec.supervised)
            seconds += expected_seconds([spec], audio * share, round(texts * share), fits, 1)
        chunks = max(audio / len(each.items) / (each.recipe.chunk or 300), 1)
        for cell in each.candidates:
            size = rows * (chunks if cell.aggregate in BY_CHUNK else 1)
            seconds += folds * _fit_seconds(each, cell, size) / cores(run.resources.jobs)
    return seconds


def described(run: Run, seconds: float | None = None) -> str:
    """Say how large a run is, and why any of it cannot run."""
    blocked = len(run.outcome.blocked)
    text = counted(len(run.outcome.keys) - blocked, "cell")
    text += f", {roughly(expected(run) if seconds is None else seconds)}."
    if blocked:
        text += f" {blocked:,} more cannot run:\n\n" + "\n\n".join(
            run.outcome.reasons()[:_MOST_REASONS]
        )
    return text


def set_states(
    corpus: Corpus, target: str | None, names: Sequence[str], how: Preparation, progress: Progress
) -> dict[str, tuple[str, str | None]]:
    """Return, for each set, a word on what using it will take, and why it cannot run if so."""
    items = items_of(corpus, target or next(iter(targets_of(corpus)), None))
    spans = [span for item in items for span in item.spans]
    audio, texts = audio_seconds(corpus, items), _texts(items)
    states = {}
    for spec in sets_in(*names):
        progress("", 0, 0)
        reason, state = obstacle(spec, items), ""
        if reason:
            state = "not installed" if reason == spec.missing() and spec.extra else "no input"
        elif size := spec.download_size():
            state = f"{size / 1e6:,.0f} MB download"
        elif spec.reads != "table":
            shares = [cached_share(spans, source, how) for source in sound_sets([spec])]
            seconds = expected_seconds([spec], audio, texts, _USUAL_FOLDS, sum(shares))
            state = "cached" if sum(shares) > 0.9 and not spec.fitted else roughly(seconds)
        states[spec.name] = state, reason
    return states
