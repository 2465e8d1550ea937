"""Suggest labels from those given so far, and say which item would teach the model most."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tenor.core.annotation.board import Board, Place
from tenor.core.features.extraction import Features, Resources, Span
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.learning.calibration import softmax
from tenor.core.learning.dataset import Dataset
from tenor.core.learning.fitting import Fitter
from tenor.core.learning.fold import Study, Training
from tenor.core.learning.items import Item
from tenor.core.learning.recipe import Cell, Recipe
from tenor.core.learning.splits import Fold, Plan
from tenor.core.project.records import folded
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.work import Check, Progress, blas_threads, cores

FEWEST_LABELS = 6
MOST_WAITING = 3000
"""A refit looks at this many unlabelled items, so that it stays quick in any corpus."""

_MOST_LEARNT = 3000


class Suggestion(NamedTuple):
    """`margin` is the lead of the best class over the second: the smaller, the more to learn."""

    label: str
    confidence: float
    margin: float


def chances(dataset: Dataset, y: Ints, groups: Ints, features: str, check: Check) -> Floats:
    """Fit LDA on the items with a class number, and return the others' class probabilities."""
    plan = Plan([], groups, groups, np.arange(len(y)), "")
    study = Study(dataset, y, list(map(str, range(y.max() + 1))), plan, Recipe(features=features))
    split = Fold(np.flatnonzero(y >= 0), np.flatnonzero(y < 0))
    fitter = Fitter(Training(study, split, check))
    scores = fitter.scores(fitter.fit(Cell(features)), split.test)
    _, trial = fitter.winner([Cell(features)])
    return softmax(scores, trial.temperature)


def margins(probabilities: Floats) -> Floats:
    second, best = np.sort(probabilities, axis=1)[:, -2:].T
    return best - second


class Suggester:
    """Keeps the features that it has seen, so that a refit only fits."""

    def __init__(self, features: str) -> None:
        self.features = features
        self._seen: dict[Span, Sequence[Features] | None] = {}
        self._lock = threading.Lock()

    def suggest(self, board: Board, progress: Progress) -> dict[Place, Suggestion]:
        """Return a suggestion for each waiting slot, the most instructive first."""
        corpus, cut = board.corpus, board.is_cut
        slots = [s for key, r in corpus.recordings.items() if r.path for s in board.slots(key)]
        known = [slot for slot in slots if slot.text][-_MOST_LEARNT:]
        waiting = [s for s in slots if s.waiting and board.is_item(s, cut)][:MOST_WAITING]
        if len(known) < FEWEST_LABELS or not waiting:
            return {}
        items = [
            Item("", s.text, (Span(file, s.start, s.end),), (s.recording,), {})
            for s in known + waiting
            if (file := corpus.recordings[s.recording].file)
        ]
        dataset = self._dataset(board, items, progress)
        names = {folded(item.label): item.label for item in dataset.items if item.label}
        numbers = {key: i for i, key in enumerate(names)}
        y = np.array([numbers.get(folded(item.label), -1) for item in dataset.items])
        if len(names) < 2 or (y >= 0).all():
            return {}
        groups = np.array([item.recordings[0] for item in dataset.items])
        with blas_threads(1):
            found = chances(dataset, y, groups, self.features, lambda: progress("Learning", 0, 0))
        labels, leads = list(names.values()), margins(found)
        asked = [item for item in dataset.items if not item.label]
        return {
            (asked[i].recordings[0], *asked[i].spans[0][1:]): Suggestion(
                labels[found[i].argmax()], float(found[i].max()), float(leads[i])
            )
            for i in np.argsort(leads, kind="stable").tolist()
        }

    def _dataset(self, board: Board, items: list[Item], progress: Progress) -> Dataset:
        with self._lock:
            if new := [item for item in items if item.spans[0] not in self._seen]:
                sets, how = sound_sets(sets_in(self.features)), Recipe().preparation
                # One core is left to the window and the sound.
                resources = Resources(max(cores() - 1, 1), progress=progress)
                fresh, _ = Dataset.extract(board.corpus, new, sets, how, resources)
                self._seen |= dict.fromkeys(item.spans[0] for item in new)
                self._seen |= {
                    i.spans[0]: f for i, f in zip(fresh.items, fresh.features, strict=True)
                }
            read = [(item, own) for item in items if (own := self._seen[item.spans[0]])]
        return Dataset([item for item, _ in read], [own for _, own in read])
