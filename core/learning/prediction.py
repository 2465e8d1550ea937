"""Run a saved model on recordings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tenor.core.arrays import Floats
from tenor.core.audio.recognition import Recogniser
from tenor.core.audio.sound import Sound
from tenor.core.audio.speech import Detector
from tenor.core.errors import FileError, TenorError
from tenor.core.features.extraction import Extraction, Resources, Span, frames_by_chunk
from tenor.core.features.sets import sound_sets
from tenor.core.features.spec import FrameSet, TableSource, TextSet
from tenor.core.formats.text import read_text
from tenor.core.learning.dataset import voice_normalised
from tenor.core.learning.model import NO_SPEECH, Model, Prediction
from tenor.core.learning.own_features import OwnTable
from tenor.core.work import blas_threads, cores, in_parallel

VOICE_SAMPLE = 10
"""The chunks of one voice that a model with speaker normalisation needs to hear."""

Heard = tuple[dict[str, Floats], str]
"""An item's chunk vectors in each set, and its transcript."""


class Listener:
    """Turns decoded sound into what a model reads. Files and the microphone both come this way."""

    def __init__(self, model: Model, resources: Resources) -> None:
        for spec in model.sets:
            spec.require()
        self.model = model
        self.reads_words = any(isinstance(spec, TextSet) for spec in model.sets)
        progress = resources.progress

        def downloads(stage: str, done: float, total: float) -> None:
            if stage.startswith(("Downloading", "Loading")):
                progress(stage, done, total)

        self._recogniser = Recogniser(jobs=resources.jobs, progress=downloads)
        self._downloads = downloads
        sources = sound_sets(model.sets)
        self._tables = {
            s.name: OwnTable(s, progress) for s in sources if isinstance(s, TableSource)
        }
        for each in model.inputs:
            if (table := self._tables.get(each.name)) and table.columns != each.columns:
                raise FileError(table.title, "its columns are not those that the model learnt from")
        self._extraction = Extraction(
            [spec for spec in sources if spec.name not in self._tables],
            model.recipe.preparation,
            replace(resources, progress=downloads),
        )

    def _load_readers(self) -> None:
        """Fetch the networks that read transcripts, with progress, if they are not yet here."""
        for each in self.model.inputs:
            if each.reader:
                each.reader.load(self._downloads)

    def hear(self, sound: Sound, span: Span, text: str | None = None) -> Heard:
        """Without `text`, a model that reads words gets them from the recogniser."""
        if self.reads_words and text is None:
            (phrases,) = self._recogniser.transcribe(sound, [(span.start or 0, span.end)])
            text = " ".join(phrase.text for phrase in phrases)
        features, chunks = self._extraction.of_sound(sound, span), {}
        for each, spec in zip(self.model.inputs, self.model.sets, strict=True):
            if isinstance(spec, FrameSet) and each.encoder:
                frames = frames_by_chunk(features[spec.source.name].vectors)
                chunks[spec.name] = each.encoder.encode(frames)
            elif spec.name in features:
                chunks[spec.name] = features[spec.name].vectors
        for name, table in self._tables.items():
            if span.start is not None:
                raise TenorError(f"This model reads {table.title}, so it takes only whole files.")
            file = str(span.path.absolute())
            if isinstance(rows := table.joined([file]).get(file, table.absent), str):
                raise FileError(span.path, rows)
            chunks[name] = rows
        return chunks, text or ""

    def decide(self, heard: Sequence[Heard]) -> list[Prediction]:
        """With speaker normalisation, all that was heard is taken to be one voice."""
        self._load_readers()
        if self.model.recipe.speaker_norm and heard and (names := list(heard[0][0])):
            if sum(len(chunks[names[0]]) for chunks, _ in heard) < VOICE_SAMPLE:
                raise TenorError(
                    "This model normalises by speaker, so it needs a fair sample of one voice: "
                    f"give it at least {VOICE_SAMPLE} chunks of that speaker together."
                )
            scaled = [voice_normalised([chunks[name] for chunks, _ in heard]) for name in names]
            rows = (dict(zip(names, own, strict=True)) for own in zip(*scaled, strict=True))
            heard = [(chunks, text) for chunks, (_, text) in zip(rows, heard, strict=True)]
        return [self.model.predict(*each) for each in heard]


def predict_files(
    model: Model, paths: Sequence[Path], resources: Resources
) -> list[Prediction | FileError]:
    """Predict each file, or say why it cannot be read.

    A model that reads words takes them from a `.txt` file of the same name, if there is one.
    """
    listener = Listener(model, resources)
    detectors: list[Detector] = []
    done = 0

    def report(*_: object) -> None:
        resources.progress("Predicting", done, len(paths))

    def heard(path: Path) -> Heard | FileError | None:
        try:
            typed = path.with_suffix(".txt") if path.name else path
            text = read_text(typed) if listener.reads_words and typed.is_file() else None
            if path == typed and text is not None and not sound_sets(model.sets):
                return {}, text
            sound = Sound.load(path, report)
            try:
                detector = detectors.pop()
            except IndexError:
                detector = Detector()
            speech = detector.hears_speech(sound)
            detectors.append(detector)
            found = listener.hear(sound, Span(path), text) if speech else None
            if found and not all(np.isfinite(each).all() for each in found[0].values()):
                raise FileError(path, "damaged: its samples are too large to analyse")
            return found
        except FileError as error:
            return error

    found = []
    with blas_threads(1):
        for each in in_parallel(heard, paths, cores(resources.jobs)):
            found.append(each)
            done += 1
            report()
        answers = iter(listener.decide([each for each in found if isinstance(each, tuple)]))
    return [next(answers) if isinstance(each, tuple) else each or NO_SPEECH for each in found]
