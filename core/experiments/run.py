"""Run a design on a corpus: cheap cells first, around what cannot run, from where it stopped."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from tenor.core.errors import TenorError
from tenor.core.experiments.checks import obstacle
from tenor.core.experiments.cost import audio_seconds, cell_seconds
from tenor.core.experiments.crossing import crossed
from tenor.core.experiments.design import Design
from tenor.core.experiments.experiment import Experiment
from tenor.core.experiments.layout import Key, lay_out
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.results import Result, library_versions
from tenor.core.experiments.schedule import stage_of
from tenor.core.experiments.storage import Checkpoint
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import sets_in
from tenor.core.features.spec import FeatureSet, TableSet, needs_extra
from tenor.core.formats.importing import open_data
from tenor.core.learning.items import items_of
from tenor.core.learning.recipe import GRID, PICK, Cell, Recipe
from tenor.core.project.records import Corpus
from tenor.core.runtime.guard import note_features

_SECONDS_BETWEEN_CHECKPOINTS = 20


def labels_of(corpus: Corpus, recipe: Recipe) -> dict[str, str]:
    items = items_of(corpus, recipe.target, whose=recipe.labels)
    return {item.name: item.label for item in items if item.label}


def other_corpus(design: Design, resources: Resources) -> Corpus | None:
    return open_data(design.test_on, progress=resources.progress) if design.test_on else None


def with_cells(part: Recipe, cells: Sequence[Cell], also: Sequence[str] = ()) -> Recipe:
    grid = {name: [getattr(cell, name) for cell in cells] for name in GRID}
    return Recipe.from_dict(part.to_dict() | grid | {"features": [*grid["features"], *also]})


class Run:
    """Making one reads no sound. It raises `TenorError` if none of the cells can run.

    Attributes:
        outcome: what has been found so far.
        experiments: each with the number of its part.
        audio: the seconds of sound in it.
        costs: for each experiment, the seconds that each cell should take.
        resumed: it carried on from a run that was stopped.
    """

    def __init__(self, corpus: Corpus, design: Design, resources: Resources | None = None) -> None:
        self.resources = resources or Resources()
        parts, grids = lay_out(design, corpus)
        other = other_corpus(design, self.resources)
        self._corpora = {
            target: crossed(corpus, target, design.classes, other, design.test_target)
            for target in {part.target for part in parts}
        }
        began = datetime.now().isoformat(timespec="milliseconds")
        self.outcome = Outcome(design, corpus.name, began, parts, grids)
        self.corpus, self.resumed = corpus, False
        self._plan({})
        for path in self._tables():  # Noted now, so that an output over one is refused at once.
            note_features(path)

    def _plan(self, lost: dict[str, str]) -> None:
        """`lost` says why each set that could not be downloaded could not."""
        self.experiments: list[tuple[int, Experiment]] = []
        blocked: dict[Key, str] = {}
        named = sets_in(*(key.cell.features for key in self.outcome.keys if key.cell != PICK))
        absent = [spec for spec in named if not spec.installed]
        lost = lost | {
            spec.name: needs_extra([each for each in absent if each.extra == spec.extra])
            for spec in absent
        }
        for number, part in enumerate(self.outcome.parts):
            corpus, notes = self._corpora[part.target]
            keys = [key for key in self.outcome.keys if key.part == number]
            items = items_of(corpus, part.target, whose=part.labels, words=part.transcript)
            cells = []
            for key in (key for key in keys if key.cell != PICK):
                reasons = (
                    lost.get(s.name) or obstacle(s, items) for s in sets_in(key.cell.features)
                )
                if reason := next(filter(None, reasons), None):
                    blocked[key] = reason
                else:
                    cells.append(key.cell)
            try:
                if not cells:
                    raise TenorError(next(blocked[key] for key in keys if key in blocked))
                for recipe, own in _stages(part, cells):
                    experiment = Experiment(corpus, recipe, self.resources, own, notes)
                    self.experiments.append((number, experiment))
            except TenorError as error:
                self.experiments = [each for each in self.experiments if each[0] != number]
                blocked |= {key: str(error) for key in keys if key not in blocked}
        if not self.experiments:
            raise TenorError(next(iter(blocked.values())))
        self.outcome = replace(self.outcome, blocked=blocked)
        first, fitted = self.experiments[0][1], set[tuple[str, str]]()
        self.audio = audio_seconds(first.corpus, first.items)
        self.costs = [cell_seconds(each, self.audio, fitted) for _, each in self.experiments]

    @property
    def sets(self) -> list[FeatureSet]:
        return sets_in(*(spec.name for _, each in self.experiments for spec in each.sets))

    def _tables(self) -> list[Path]:
        """List the files of the user's own features. One name may stand for several."""
        return [path for s in self.sets if isinstance(s, TableSet) for path in s.source.files()]

    def _download(self) -> None:
        lost = {}
        for spec in self.sets:
            if spec.weights and spec.download_size():
                try:
                    spec.weights.fetch(self.resources.progress)
                except TenorError as error:
                    lost[spec.name] = str(error)
        if lost:
            self._plan(lost)

    def _fingerprint(self) -> str:
        """A digest of all that the numbers depend on."""
        digest = hashlib.sha256(repr((self.outcome.design, library_versions())).encode())
        paths = self._tables()
        for _, each in self.experiments:
            versions = [(spec.name, spec.version) for spec in each.sets]
            digest.update(ascii((versions, each.items)).encode())
            paths += [span.path for item in each.items for span in item.spans]
        digest.update(ascii([(str(p), _stamp(p)) for p in dict.fromkeys(paths)]).encode())
        return digest.hexdigest()[:32]

    def steps(self) -> Generator[Outcome]:
        """Yield the outcome each time that a cell grows by a fold.

        If this is stopped, the next run of the same design on the same data carries on from there.
        """
        self._download()
        checkpoint = Checkpoint(self._fingerprint())
        seen = {part.target: labels_of(self.corpus, part) for part in self.outcome.parts}
        self.outcome = replace(self.outcome, seen=seen, versions=library_versions())
        if self.resources.cache and (earlier := checkpoint.load()):
            self.resumed = True
            self.outcome = replace(self.outcome, found=earlier.found, skipped=earlier.skipped)
            for part, experiment in self.experiments:
                own = ((cell, earlier.found.get(Key(part, cell))) for cell in experiment.cells)
                experiment.results = {cell: result for cell, result in own if result}
        saved = time.monotonic()
        try:
            yield self.outcome
            for _ in self._grow():
                if time.monotonic() > saved + _SECONDS_BETWEEN_CHECKPOINTS:
                    checkpoint.save(self.outcome)
                    saved = time.monotonic()
                yield self.outcome
        finally:
            if self.outcome.finished:
                checkpoint.drop()
            elif self.outcome.found:
                checkpoint.save(self.outcome)
        if not self.outcome.done:
            raise TenorError(self.outcome.reasons()[-1])

    def _grow(self) -> Generator[None]:
        stages = {each.stage(cell) for _, each in self.experiments for cell in each.waiting()}
        fresh: set[object] = set()
        for stage in sorted(stages):
            for part, experiment in self.experiments:
                cells = [cell for cell in experiment.waiting() if experiment.stage(cell) == stage]
                if not cells:
                    continue
                # Without the cache, features are still computed only once in a run.
                needs = {(spec.name, experiment.recipe.preparation) for spec in experiment.sets}
                cache = self.resources.cache or needs <= fresh
                experiment.resources = replace(self.resources, cache=cache)
                fresh |= needs
                try:
                    for result in experiment.run(cells, self._report):
                        self._keep(part, experiment, result)
                        yield
                except TenorError as error:
                    experiment.failed |= dict.fromkeys(experiment.waiting(), str(error))
                if experiment.failed:
                    self._keep(part, experiment, None)
                    yield
                if not experiment.waiting() and len(self.experiments) > 1:
                    experiment.release()

    def _keep(self, part: int, experiment: Experiment, result: Result | None) -> None:
        old = self.outcome
        blocked = old.blocked | {Key(part, c): reason for c, reason in experiment.failed.items()}
        found = old.found | ({Key(part, result.cell): result} if result else {})
        self.outcome = replace(
            old,
            found={key: each for key, each in found.items() if key not in blocked},
            blocked=blocked,
            skipped=list(dict.fromkeys([*old.skipped, *experiment.skipped])),
        )

    def _report(self) -> None:
        """Count folds by their likely cost, so that the time left is not far out."""
        done = total = 0.0
        for (_, each), costs in zip(self.experiments, self.costs, strict=True):
            for cell, seconds in costs.items():
                # A pick fits every cell on the inner folds, and so does most of their work.
                results = filter(None, map(each.results.get, (cell, PICK)))
                shares = [result.folds_done / len(each.plan.folds) for result in results]
                done += seconds * max(shares, default=0)
                total += seconds * (cell not in each.failed)
        self.resources.progress("Cross-validating", min(done, total), total)

    def finish(self) -> Outcome:
        for _ in self.steps():
            pass
        return self.outcome


def _stamp(path: Path) -> tuple[int, ...] | None:
    """A copy can keep a file's size and date, but not the time at which its entry changed."""
    with suppress(OSError):
        found = path.stat()
        return found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return None


def _stages(part: Recipe, cells: list[Cell]) -> list[tuple[Recipe, list[Cell]]]:
    """Set the cells of slow sets apart, so that the others need not wait for their extraction.

    Every stage reads the tables and some sound, so all lose the same items and get the same folds.
    """
    if part.pick != "none":
        return [(with_cells(part, cells), cells)]
    stages = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: stage_of(cell).sets):
        stages[stage_of(cell).sets].append(cell)
    sets = sets_in(*(cell.features for own in stages.values() for cell in own))
    tables = [spec.name for spec in sets if spec.reads == "table"]
    sound = [spec.name for spec in sets if spec.reads == "sound"][:1]
    found = []
    for own in stages.values():
        hears = any(spec.reads == "sound" for spec in sets_in(*(cell.features for cell in own)))
        found.append((with_cells(part, own, tables + ([] if hears else sound)), own))
    return found
