"""A trained model: everything needed to go from sound and words to a class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from tenor.core.features.fits import reading_of
from tenor.core.features.sets import set_named, sets_in
from tenor.core.features.spec import Encoder, FeatureSet, Reader, TextSet
from tenor.core.learning.calibration import softmax
from tenor.core.learning.choices import BY_CHUNK, LATE
from tenor.core.learning.classifiers.machines import Machine
from tenor.core.learning.dataset import Dataset, aggregated, pooled, stretched
from tenor.core.learning.fitting import Fitted
from tenor.core.learning.fusion import joined
from tenor.core.learning.recipe import Cell, Recipe
from tenor.core.learning.reduction import Reduction
from tenor.core.learning.space import Scaler, squared_distances
from tenor.core.runtime.arrays import Floats

Status = Literal["ok", "not sure", "no speech"]


@dataclass(frozen=True)
class Prediction:
    """`label` is the best guess, even when `not sure`. It is None only for `no speech`."""

    status: Status
    label: str | None
    probabilities: dict[str, float]

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label] if self.label else 0.0


NO_SPEECH = Prediction("no speech", None, {})


@dataclass(frozen=True)
class Input:
    """One feature set on its way into a classifier.

    Attributes:
        columns: those of a user's table.
        language: that of the training transcripts, for a set whose reader depends on it.
    """

    name: str
    weight: float
    scaler: Scaler
    encoder: Encoder | None = None
    columns: list[str] | None = None
    language: str = ""

    @property
    def reader(self) -> Reader | None:
        spec = set_named(self.name)
        return spec.reader_for(self.language) if isinstance(spec, TextSet) else None

    def rows(self, chunks: Mapping[str, Floats], text: str, aggregate: str, count: int) -> Floats:
        """Return an item's `count` rows, scaled and weighted."""
        if self.encoder and set_named(self.name).reads == "text":
            values = self.encoder.encode([reading_of(self.reader, text) if self.reader else text])
        else:
            values = aggregated(chunks[self.name], aggregate)
        return self.scaler.apply(stretched(values, count)) * np.float32(np.sqrt(self.weight))


@dataclass(frozen=True)
class Part:
    """One classifier. `basis` holds the training rows, for one that measures distances."""

    inputs: list[Input]
    reduction: Reduction | None
    machine: Machine
    basis: Floats | None
    temperature: float

    def scores(self, chunks: Mapping[str, Floats], text: str, aggregate: str) -> Floats:
        """Return one item's scores, shape (1, classes)."""
        count = len(next(iter(chunks.values()))) if aggregate in BY_CHUNK and chunks else 1
        blocks = [each.rows(chunks, text, aggregate, count) for each in self.inputs]
        rows = self.reduction.apply(np.hstack(blocks)) if self.reduction else np.hstack(blocks)
        if self.basis is not None:
            norms = (np.einsum("ij,ij->i", each, each) for each in (rows, self.basis))
            rows = squared_distances(rows @ self.basis.T, *norms)
        return pooled(self.machine.scores(rows), np.array([count]), aggregate)


@dataclass(frozen=True)
class Model:
    """Attributes:
    threshold: the confidence below which it answers `not sure`.
    score: its method's held-out result, as `tenor evaluate --json` gives it.
    trained_on: the corpus's `name`, its `items` and `speakers`, and whether it is `synthetic`.
    plain: for a model that normalises by speaker, its method trained without that.
    """

    classes: list[str]
    colours: list[str]
    recipe: Recipe
    cell: Cell
    parts: list[Part]
    temperature: float
    threshold: float
    score: dict[str, Any]
    trained_on: dict[str, Any]
    versions: dict[str, str]
    plain: "Model | None" = None

    @property
    def alone(self) -> "Model":
        """The model that answers where there is no fair sample of the voice."""
        return self.plain or self

    @property
    def inputs(self) -> list[Input]:
        return [each for part in self.parts for each in part.inputs]

    @property
    def sets(self) -> list[FeatureSet]:
        return sets_in(*(each.name for each in self.inputs))

    def scores(self, chunks: Mapping[str, Floats], text: str = "") -> Floats:
        """Score one item from its chunk vectors in each set, and its transcript."""
        each = [part.scores(chunks, text, self.cell.aggregate) for part in self.parts]
        if self.cell.fusion not in LATE:
            return each[0]
        chances = [softmax(s, part.temperature) for s, part in zip(each, self.parts, strict=True)]
        return joined(chances, self.cell.fusion)

    def answer(self, probabilities: Sequence[float] | Floats) -> Prediction:
        best = int(np.argmax(probabilities))
        return Prediction(
            "ok" if probabilities[best] >= self.threshold else "not sure",
            self.classes[best],
            dict(zip(self.classes, map(float, probabilities), strict=True)),
        )

    def predict(self, chunks: Mapping[str, Floats], text: str = "") -> Prediction:
        return self.answer(softmax(self.scores(chunks, text), self.temperature)[0])


def parts_of(fitted: Fitted, data: Dataset) -> list[Part]:
    """Take from a fit all that it needs to answer without its training fold."""
    parts = []
    for prepared, machine, _, temperature in fitted.members:
        inputs = [
            Input(
                name, weight, each.scaler, each.encoder, data.table_columns.get(name), data.language
            )
            for (name, weight), each in zip(prepared.inputs.sets, prepared.encoded, strict=True)
        ]
        basis = prepared.sample.values if machine.reads == "distances" else None
        machine = machine.portable(prepared.sample)
        parts.append(Part(inputs, prepared.reduction, machine, basis, temperature))
    return parts
