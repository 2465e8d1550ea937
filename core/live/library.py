"""The models on offer for live use: the starters, taught ones, and any that the user opens."""

import threading
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError, TenorError
from tenor.core.features.extraction import Resources
from tenor.core.formats.names import safe_name
from tenor.core.learning.model import Model
from tenor.core.learning.model_file import SUFFIX, load_model, save_model, starter_models
from tenor.core.learning.prediction import VOICE_SAMPLE, Heard, Listener
from tenor.core.live import teaching
from tenor.core.live.conditions import hum
from tenor.core.live.correction import can_correct, corrected
from tenor.core.live.teaching import Lesson
from tenor.core.live.workers import hear
from tenor.core.project.records import Class, folded
from tenor.core.project.schemes import LEVELS, coloured
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE
from tenor.core.runtime.places import home_folder
from tenor.core.runtime.work import Progress, quiet
from tenor.core.speech.recognition import DEFAULT_RECOGNISER, Recogniser, download_size

AXES = ("valence", "arousal")

_recogniser_loaded = threading.Event()


def own_folder() -> Path:
    """Return the folder of taught and adjusted models."""
    (folder := home_folder() / "models").mkdir(exist_ok=True)
    return folder


def free_path(folder: Path, name: str, suffix: str) -> Path:
    path, number = folder / f"{safe_name(name)}{suffix}", 1
    while path.exists():
        number += 1
        path = folder / f"{safe_name(name)} {number}{suffix}"
    return path


def recogniser_download() -> dict[str, int]:
    return {"Whisper's speech recogniser": download_size(DEFAULT_RECOGNISER)}


def ready_recogniser(language: str = "", progress: Progress = quiet) -> Recogniser:
    """Download and load the recogniser now, so that the first words need not wait for it."""
    if not _recogniser_loaded.is_set():
        progress("Loading the speech recogniser", 0, 0)
        list(Recogniser(language="en", progress=progress).texts([(Sound(_tone()), [(0, 1)])]))
        _recogniser_loaded.set()
    return Recogniser(language=language, jobs=1)


def _tone() -> Floats:
    return hum(RATE) * np.float32(0.05)


@dataclass(frozen=True, eq=False)
class LiveModel:
    """A model with its file.

    Attributes:
        base: the model as it was opened. With `lesson`, it is what every refit starts from.
        examples: what has been added since, each under a key that a correction can reuse.
    """

    path: Path
    model: Model
    base: Model
    lesson: Lesson | None = None
    examples: dict[Hashable, tuple[Heard, int]] = field(default_factory=dict)

    @classmethod
    def open(cls, path: Path) -> "LiveModel":
        model, beside = load_model(path), path.with_suffix(teaching.SUFFIX)
        lesson = Lesson.load(beside) if beside.is_file() else None
        # A lesson that was left beside some other model of the same name is not this one's.
        fits = lesson and len(lesson.labels) == model.trained_on.get("items")
        return cls(path, model, model, lesson if fits else None)

    @classmethod
    def taught(cls, name: str, lesson: Lesson, model: Model) -> "LiveModel":
        """Store a newly taught model, under a name that no other has."""
        path = free_path(own_folder(), name, SUFFIX)
        lesson.save(path.with_suffix(teaching.SUFFIX))
        save_model(model, path)
        return cls(path, model, model, lesson)

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def classes(self) -> tuple[Class, ...]:
        if self.lesson:
            return self.lesson.classes
        pairs = zip(coloured(self.model.classes), self.model.colours, strict=True)
        return tuple(each._replace(colour=colour) for each, colour in pairs)

    @property
    def axis(self) -> str | None:
        """`valence` or `arousal`, if the model gives levels of one of them."""
        levels = {folded(name) for name in self.model.classes} <= set(LEVELS)
        return next((a for a in AXES if levels and a in folded(self.model.recipe.target)), None)

    @cached_property
    def listener(self) -> Listener:
        return Listener(self.model.alone, Resources(1))

    def downloads(self) -> dict[str, int]:
        """Return the bytes still to download, by what they are for."""
        sizes = {spec.title: spec.download_size() for spec in self.model.sets}
        if any(spec.reads == "text" for spec in self.model.sets):
            sizes |= recogniser_download()
        return {name: size for name, size in sizes.items() if size}

    def prepare(self, progress: Progress = quiet) -> None:
        """Download and load all that the model needs. Raise `TenorError` if it cannot run live."""
        if any(spec.reads == "table" for spec in self.model.sets):
            raise TenorError(f"{self.name} reads a table of features, so it cannot listen.")
        listener = Listener(self.model.alone, Resources(1, False, progress))
        if listener.reads_words:
            ready_recogniser(progress=progress)
        if heard := hear(listener, _tone()):
            listener.decide([heard], [heard] * VOICE_SAMPLE)

    def facts(self) -> list[str]:
        """Say how the model scored and what it was trained on."""
        score, source = self.model.alone.score, self.model.trained_on
        speakers = source.get("speakers", 0)
        voices = f" by {speakers} speakers" if speakers > 1 else ""
        added = f", and {source['added']} of yours" if source.get("added") else ""
        return [
            f"UAR {score['uar']:.0%} (chance {score['chance']:.0%}), with {score['held_out']}.",
            f"Trained on {source['name']}: {source['items']:,} items{voices}{added}. "
            f"{self.model.cell.title()}.",
            *score.get("notes", ()),
        ]

    def card(self) -> str:
        """Return the Markdown card of a starter model; others have none."""
        starter = self.path in starter_models().values()
        return self.path.with_suffix(".md").read_text("utf-8") if starter else ""

    @property
    def is_own(self) -> bool:
        """Whether it is one that was taught or adjusted here."""
        return self.path.parent == own_folder()

    def delete(self) -> None:
        try:
            for path in (self.path.with_suffix(teaching.SUFFIX), self.path):
                path.unlink(missing_ok=True)
        except OSError as error:
            raise FileError(path, f"cannot be deleted ({error.strerror})") from error

    @property
    def can_learn(self) -> bool:
        return bool(self.lesson) or can_correct(self.model)

    def learn(self, key: Hashable, samples: Floats, label: int) -> "LiveModel":
        """Refit with one more example, and store the result. Only Tenor's own copies change."""
        if not (heard := hear(self.listener, samples)):
            raise TenorError("That was too short to learn from.")
        examples = self.examples | {key: (heard, label)}
        path = self.path
        if not self.is_own or not (self.lesson or "added" in self.model.trained_on):
            path = free_path(own_folder(), f"{self.name} (adjusted)", SUFFIX)
        if lesson := self.lesson:
            for (chunks, _), number in examples.values():
                lesson = lesson.plus(number, chunks[lesson.features].mean(axis=0))
            model = lesson.train()[0]
            lesson.save(path.with_suffix(teaching.SUFFIX))
        else:
            model = corrected(self.base, list(examples.values()))
        save_model(model, path)
        return replace(self, path=path, model=model, examples=examples)


def on_offer(others: Iterable[Path] = ()) -> tuple[list[LiveModel], list[FileError]]:
    """Open the starters, `emotion` first, then the user's own. Return those that failed too."""
    starters = sorted(starter_models().values(), key=lambda path: path.stem != "emotion")
    own = sorted(p for p in own_folder().glob(f"*{SUFFIX}") if not p.name.startswith("."))
    models, errors = [], []
    for path in dict.fromkeys([*starters, *own, *filter(Path.is_file, others)]):
        try:
            models.append(LiveModel.open(path))
        except FileError as error:
            errors.append(error)
    return models, errors
