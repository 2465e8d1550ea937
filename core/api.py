"""The commands as Python functions. `tenor.core` exports them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from tenor.core.audio.chunks import SHORTEST_SECONDS
from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError, Skipped, TenorError
from tenor.core.experiments.checks import default_features, obstacle
from tenor.core.experiments.design import Design, load_design
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.revisit import model_in
from tenor.core.experiments.run import Run
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.features.spec import SoundSet
from tenor.core.formats.feature_files import FeatureTable
from tenor.core.formats.finder import files_under
from tenor.core.formats.importing import open_data
from tenor.core.learning.choices import BY_CHUNK
from tenor.core.learning.dataset import Dataset
from tenor.core.learning.items import items_of, targets_of, tier_named
from tenor.core.learning.model import Model, Prediction
from tenor.core.learning.model_file import load_model
from tenor.core.learning.prediction import predict_files
from tenor.core.learning.recipe import PICK, Recipe
from tenor.core.project.records import Corpus
from tenor.core.runtime.media import is_media
from tenor.core.runtime.work import Progress, quiet
from tenor.core.speech.recognition import DEFAULT_RECOGNISER, Phrase, Recogniser

Place = str | os.PathLike[str]
LONGEST_FRAMES_MINUTES = 30


def _corpus(data: Place | Corpus, progress: Progress) -> Corpus:
    return data if isinstance(data, Corpus) else open_data(data, progress=progress)


def _planned(
    data: Place | Corpus, recipe: Place | Design | None, resources: Resources, **choices: Any
) -> Run:
    design = recipe if isinstance(recipe, Design) else load_design(recipe) if recipe else Design()
    if choices.get("test_on"):
        choices["test_on"] = os.fspath(choices["test_on"])
    design = design.changed(**choices)
    return Run(_corpus(data, resources.progress), design, resources)


def evaluate(
    data: Place | Corpus,
    *,
    recipe: Place | Design | None = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Progress = quiet,
    **choices: Any,
) -> Outcome:
    """Cross-validate.

    Args:
        recipe: the name or file of one, such as `auto` or `haider2019`.
        choices: any keys of a recipe file, such as `target`, `features` and `test_on`.
    """
    return _planned(data, recipe, Resources(jobs, cache, progress, scheduler), **choices).finish()


def train(
    data: Place | Corpus,
    *,
    recipe: Place | Design | None = None,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Progress = quiet,
    **choices: Any,
) -> tuple[Model, Outcome]:
    """Cross-validate one method, or the pick of several, then fit it on every labelled item."""
    return trained(_planned(data, recipe, Resources(jobs, cache, progress, scheduler), **choices))


def trained(run: Run) -> tuple[Model, Outcome]:
    key, *others = run.outcome.keys
    if run.outcome.parts[1:] or (others and key.cell != PICK):
        raise TenorError(
            "A model is one method: give one target, split and classifier, and one feature set or "
            "fusion such as mrcg+words. Compare several with evaluate, or add --pick to train the "
            "best of them."
        )
    outcome = run.finish()
    return model_in(run.experiments[0][1], key.cell), outcome


def _recordings(places: Place | Iterable[Place]) -> list[str]:
    names: list[str] = []
    for each in [places] if isinstance(places, str | os.PathLike) else places:
        if Path(each).is_dir():
            names += [str(path) for path in files_under(Path(each)) if is_media(path)]
        else:
            names.append(os.fspath(each))
    return names


def predict(
    files: Place | Iterable[Place],
    model: Model | Place,
    *,
    voice: Place | Iterable[Place] = (),
    jobs: int | None = None,
    progress: Progress = quiet,
) -> tuple[dict[str, Prediction], list[Skipped]]:
    """Return each file's prediction, and the files that could not be read.

    A folder stands for the recordings in it.

    Args:
        voice: a fair sample of the speaker, for a model that normalises by speaker.
    """
    model = model if isinstance(model, Model) else load_model(model)
    names, sample = _recordings(files), [*map(Path, _recordings(voice))]
    if voice and not sample:
        raise TenorError("The voice sample holds no recordings.")
    found = predict_files(model, [*map(Path, names)], Resources(jobs, False, progress), sample)
    answers = list(zip(names, found, strict=True))
    return (
        {name: each for name, each in answers if isinstance(each, Prediction)},
        [Skipped(name, each.reason) for name, each in answers if isinstance(each, FileError)],
    )


def extract_features(
    data: Place | Corpus,
    features: str = "",
    *,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Progress = quiet,
    **choices: Any,
) -> FeatureTable:
    """Return a row for each item, unscaled.

    `choices` may give `target` (whose segments are the items), `chunk`, `aggregate`, `trim` and
    `level`. A linguistic set is fitted on all the items, so do not cross-validate on its output.
    """
    corpus = _corpus(data, progress)
    recipe = Recipe.from_dict(choices | {"features": features or default_features(corpus)})
    (aggregate, *more), sets = recipe.aggregate, sets_in(*recipe.features)
    if more or aggregate in BY_CHUNK:
        raise TenorError("Features are aggregated by one of mean, max or mean+std.")
    likeliest = next(iter(targets_of(corpus)), None) or next(iter(corpus.by_tier), None)
    items = items_of(corpus, tier_named(corpus, recipe.target) if recipe.target else likeliest)
    for spec in sets:
        if reason := obstacle(spec, items):
            raise TenorError(reason)
    resources = Resources(jobs, cache, progress, scheduler)
    dataset, unread = Dataset.extract(
        corpus, items, sound_sets(sets), recipe.preparation, resources
    )
    if not dataset.items:
        raise FileError(unread[0].file, unread[0].reason)
    blocks, columns = [], []
    for spec in sets:
        values, names = dataset.feature_table(spec, aggregate, progress)
        blocks.append(values)
        columns += [f"{spec.name}:{name}" for name in names] if sets[1:] else names
    skipped = [Skipped(each.file, each.reason) for each in corpus.problems] + unread
    return FeatureTable(np.hstack(blocks), columns, [item.name for item in dataset.items], skipped)


def transcribe(
    file: Place,
    model: str = DEFAULT_RECOGNISER,
    language: str = "",
    *,
    jobs: int | None = None,
    progress: Progress = quiet,
) -> list[Phrase]:
    """Return a recording's speech as timed phrases."""
    recogniser = Recogniser(model, language, jobs=jobs, progress=progress)
    sound = Sound.load(Path(file), progress)
    return recogniser.transcribe(sound, done=lambda share: progress("Transcribing", share, 1))[0]


def extract_frames(file: Place, features: str, *, progress: Progress = quiet) -> FeatureTable:
    """Return a row for each frame of one recording. Its ids number the frames from 0."""
    spec, *more = sets_in(features)
    if more or not isinstance(spec, SoundSet):
        raise TenorError("Frames come from one acoustic feature set, such as mrcg.")
    spec.require()
    if not is_media(path := Path(file)):
        raise FileError(path, "frames are taken from one recording")
    sound = Sound.load(path, progress)
    if not SHORTEST_SECONDS <= sound.seconds <= 60 * LONGEST_FRAMES_MINUTES:
        limits = f"{SHORTEST_SECONDS} s to {LONGEST_FRAMES_MINUTES} minutes"
        raise FileError(path, f"frames are taken from a recording of {limits}")
    extractor = spec.load(progress)
    values = extractor.frames(sound.read())
    return FeatureTable(values, extractor.frame_columns(), list(map(str, range(len(values)))))
