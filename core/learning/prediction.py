"""Run a saved model on recordings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError, TenorError
from tenor.core.features.extraction import Extraction, Resources, Span, frames_by_chunk
from tenor.core.features.sets import sound_sets
from tenor.core.features.spec import FrameSet, TableSource, TextSet
from tenor.core.formats.text import read_text
from tenor.core.learning.dataset import voice_scaler
from tenor.core.learning.model import NO_SPEECH, Model, Prediction
from tenor.core.learning.own_features import OwnTable
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.work import Preparing, blas_threads, cores, in_parallel
from tenor.core.speech.detection import Detector
from tenor.core.speech.recognition import Recogniser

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
            if isinstance(stage, Preparing):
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

    def decide(self, heard: Sequence[Heard], voice: Sequence[Heard] = ()) -> list[Prediction]:
        """Answer each item by itself. Speaker normalisation measures it against `voice`."""
        self._load_readers()
        if self.model.recipe.speaker_norm and heard and (names := list(heard[0][0])):
            if sum(len(chunks[names[0]]) for chunks, _ in voice) < VOICE_SAMPLE:
                raise TenorError(
                    "This model normalises by speaker, so it needs a fair sample of the voice: "
                    f"at least {VOICE_SAMPLE} chunks, in a usual mix of moods. Give it with "
                    "--voice, or train the model again, and it will also answer without one."
                )
            scalers = {name: voice_scaler([chunks[name] for chunks, _ in voice]) for name in names}
            heard = [({n: scalers[n].apply(own[n]) for n in names}, text) for own, text in heard]
        return [self.model.predict(*each) for each in heard]


def predict_files(
    model: Model, paths: Sequence[Path], resources: Resources, voice: Sequence[Path] = ()
) -> list[Prediction | FileError]:
    """Predict each file, or say why it cannot be read. No answer depends on the other files.

    A model that reads words takes them from a `.txt` file of the same name, if there is one.

    Args:
        voice: recordings that stand for the speaker, for a model that normalises by speaker.
    """
    if voice and not model.recipe.speaker_norm:
        raise TenorError("This model does not normalise by speaker, so it takes no voice sample.")
    model = model if voice else model.alone
    listener = Listener(model, resources)
    files = list(dict.fromkeys([*voice, *paths]))
    detectors: list[Detector] = []
    done = 0

    def report(*_: object) -> None:
        resources.progress("Predicting", done, len(files))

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

    with blas_threads(1):
        by_file = {}
        for path, each in zip(files, in_parallel(heard, files, cores(resources.jobs)), strict=True):
            if isinstance(each, FileError) and path in voice:
                raise each
            by_file[path] = each
            done += 1
            report()
        found, sample = ([by_file[path] for path in own] for own in (paths, voice))
        usable = ([each for each in own if isinstance(each, tuple)] for own in (found, sample))
        answers = iter(listener.decide(*usable))
    return [next(answers) if isinstance(each, tuple) else each or NO_SPEECH for each in found]
