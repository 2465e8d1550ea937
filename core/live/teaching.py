"""Teach a model one voice, from a few takes of each class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError, TenorError
from tenor.core.experiments.results import Result
from tenor.core.features.extraction import Extraction, Resources, Span
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.learning.classifiers.machines import Linear
from tenor.core.learning.model import Model
from tenor.core.learning.space import Scaler
from tenor.core.live import voices
from tenor.core.live.linear import (
    Trained,
    discriminant,
    held_out_result,
    linear_model,
    recipe_for,
    scores_of,
)
from tenor.core.project.records import Class
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.packing import pack, unpack
from tenor.core.runtime.work import Preparing, Progress, quiet

FEWEST_TAKES = 2
UNPROMPTED = -1
SUFFIX = ".tenorlesson"
_VERSION = 1
_RIDGE = 0.3
_ONE_VOICE = "It holds for this voice, microphone and sitting only."


class Example(NamedTuple):
    """A class's number, and the number of the sentence that was read, or `UNPROMPTED`."""

    label: int
    sentence: int
    samples: Floats


@dataclass(frozen=True)
class Lesson:
    """All that a taught model is fitted on. It holds features, and no sound."""

    target: str
    classes: tuple[Class, ...]
    features: str
    vectors: Floats
    labels: Ints
    sentences: Ints

    @classmethod
    def of(
        cls,
        target: str,
        classes: Sequence[Class],
        examples: Sequence[Example],
        features: str = voices.FEATURES,
        progress: Progress = quiet,
    ) -> "Lesson":
        (spec,) = sound_sets(sets_in(features))
        how = recipe_for(target, features, "speakers").preparation

        def downloads(stage: str, done: float, total: float) -> None:
            if isinstance(stage, Preparing):
                progress(stage, done, total)

        extraction = Extraction([spec], how, Resources(1, False, downloads))
        vectors = []
        for done, example in enumerate(examples):
            progress("Learning your voice", done, len(examples))
            chunks = extraction.of_sound(Sound(example.samples), Span(Path("take")))
            vectors.append(chunks[spec.name].vectors.mean(axis=0))
        labels, sentences = (np.array([each[i] for each in examples], np.int64) for i in (0, 1))
        return cls(target, tuple(classes), features, np.array(vectors), labels, sentences)

    def plus(self, label: int, vector: Floats) -> "Lesson":
        """Add an example of free speech. It is learnt from, but never tested."""
        return replace(
            self,
            vectors=np.vstack([self.vectors, vector]),
            labels=np.append(self.labels, label),
            sentences=np.append(self.sentences, UNPROMPTED),
        )

    def _fit(self, chosen: np.ndarray) -> Trained:
        values, y = self.vectors[chosen].astype(np.float32), self.labels[chosen]
        known = voices.known_variation() if self.features == voices.FEATURES else None
        if known:
            scaler = Scaler(values.mean(axis=0), known.gain)
            values = known.damped(scaler.apply(values))
        else:
            scaler = Scaler.standardise(values, len(values))
        machine = discriminant(values, y, _RIDGE * float(values.var(axis=0).sum()) / len(y) + 1e-9)
        # Damping is symmetric, so it can be moved from the rows into the weights.
        weights = known.damped(machine.weights.T).T if known else machine.weights
        return scaler, Linear(weights, machine.bias)

    def train(self) -> tuple[Model, Result]:
        """Hold out each sentence in turn for the score, then fit on everything."""
        prompted = self.sentences != UNPROMPTED
        if len(self.classes) < 2:
            raise TenorError("A model needs two classes or more.")
        for label, each in enumerate(self.classes):
            if len(np.unique(self.sentences[prompted & (self.labels == label)])) < FEWEST_TAKES:
                raise TenorError(f"Record at least {FEWEST_TAKES} sentences for {each.name}.")
        scores = np.zeros((len(self.labels), len(self.classes)))
        sentences, folds = np.unique(self.sentences[prompted], return_inverse=True)
        for sentence in sentences:
            out = self.sentences == sentence
            scores[out] = scores_of(self._fit(~out), self.vectors[out])
        result = held_out_result(
            recipe_for(self.target, self.features, "column:sentence"),
            [each.name for each in self.classes],
            self.labels[prompted],
            folds,
            scores[prompted],
            f"{len(sentences)} sentences held out in turn",
            [_ONE_VOICE],
        )
        source = {"name": "your voice", "items": len(self.labels), "speakers": 1}
        colours = [each.colour for each in self.classes]
        trained = self._fit(np.ones(len(self.labels), bool))
        return linear_model(trained, result, colours, source | {"synthetic": False}), result

    def save(self, path: Path) -> None:
        pack(path, "lesson", _VERSION, vars(self))

    @classmethod
    def load(cls, path: Path) -> "Lesson":
        content = unpack(path, "lesson", _VERSION)
        try:
            content["classes"] = tuple(Class(*each) for each in content["classes"])
            return cls(**content)
        except (KeyError, TypeError) as error:
            raise FileError(path, "the lesson is damaged") from error
