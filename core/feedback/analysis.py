"""From a recording, turn files or both, to a review: first the timing, then the words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np

from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError, TenorError
from tenor.core.feedback import voices
from tenor.core.feedback.dialogue import Dialogue
from tenor.core.feedback.imported import read_turns, shared_stem
from tenor.core.feedback.review import (
    CONTOUR_STEP,
    LONGEST_HOURS,
    Mode,
    Review,
    Source,
    Turn,
    in_order,
    union,
)
from tenor.core.feedback.ribbon import with_ribbon
from tenor.core.feedback.transcript import with_words
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import Progress, blas_threads, cores, in_parallel, quiet
from tenor.core.speech.detection import Detector, Stretch
from tenor.core.speech.recognition import Recogniser

_LEAST_SPEECH = 3.0
_FIRST_YEAR = 2001
"""A device whose clock was never set states an earlier one."""
_CLINICIAN = re.compile(r"\b(?:doctor|dr|gp|clinician|nurse|student|trainee|therapist|agent)\b")
_PATIENT = re.compile(r"\b(?:patient|client|caller|actor)\b")


class OneVoice(FileError):
    """A consultation seems to hold a single voice."""

    def __init__(self, file: object, *, heard: bool) -> None:
        found = "only one voice could be made out" if heard else "it names only one speaker"
        super().__init__(file, f"{found}, and a consultation needs two")
        self.heard = heard


@dataclass(frozen=True)
class Choices:
    """Attributes:
    two_voices: part the sound in two, even where it seems to be one voice.
    words: recognise the words, where the turns bring none.
    model: a saved or starter model for the ribbon; empty leaves it off.
    """

    mode: Mode = "consultation"
    two_voices: bool = False
    words: bool = True
    language: str = ""
    model: str = ""
    jobs: int | None = None


def load_sound(path: Path, progress: Progress = quiet) -> Sound:
    from tenor.core.audio.decode import probe

    def within_limit(seconds: float) -> None:
        if seconds > LONGEST_HOURS * 3600:
            raise FileError(path, f"longer than the limit for feedback of {LONGEST_HOURS} hours")

    def reached(stage: str, seconds: float, total: float) -> None:
        within_limit(seconds)
        progress(stage, seconds, total)

    within_limit(probe(path))
    return Sound.load(path, reached)


def _recorded(file: Path, is_media: bool) -> datetime:
    """Return the local time in a phone's or camera's tag. Copying resets the file's own time."""
    from tenor.core.audio.decode import opened

    if is_media:
        with opened(file) as container, suppress(KeyError, ValueError, OverflowError, OSError):
            stated = datetime.fromisoformat(container.metadata["creation_time"])
            if stated.year >= _FIRST_YEAR:
                return stated.astimezone().replace(tzinfo=None)
    return datetime.fromtimestamp(file.stat().st_mtime)


def _with_delivery(review: Review, sound: Sound, jobs: int | None, progress: Progress) -> Review:
    from tenor.core.features.prosody import Prosody

    step = round(CONTOUR_STEP * RATE)
    pitch, loudness = np.zeros((2, len(sound) // step + 1))
    spans = [
        (at, min(at + 300, last))
        for turn in review.turns
        for last in [min(round(turn.end / CONTOUR_STEP), len(sound) // step)]
        for at in range(round(turn.start / CONTOUR_STEP), last, 300)
    ]

    def track(span: tuple[int, int]) -> None:
        frames = Prosody().frames(sound.read(span[0] * step, span[1] * step))[5::10]
        pitch[slice(*span)], loudness[slice(*span)] = frames.T[:2]

    with blas_threads(1):
        for done, _ in enumerate(in_parallel(track, spans, cores(jobs)), 1):
            progress("Measuring pitch and loudness", done, len(spans))
    tones = (12 * np.log2(np.maximum(pitch, 1) / 100)).round(1).tolist()
    return replace(
        review,
        pitch=tuple(tone if hertz else None for tone, hertz in zip(tones, pitch, strict=True)),
        loudness=tuple(np.nan_to_num(loudness).round(1).tolist()),
    )


def _with_roles(review: Review) -> Review:
    """Guess whom the feedback is for: by name, or who asks more, or who speaks first."""
    c = Dialogue(review)

    def likeness(who: int) -> tuple[float, ...]:
        if review.mode == "monologue":
            return (review.talk_seconds(who),)
        name = review.speakers[who].lower().replace("_", " ")
        named = bool(_CLINICIAN.search(name)) - bool(_PATIENT.search(name))
        asked = sum(each.turn.speaker == who for each in c.questions)
        return named, asked, who == review.turns[0].speaker

    return replace(review, learner=max(range(len(review.speakers)), key=likeness))


def _speech(media: Path, sound: Sound, progress: Progress) -> list[Stretch]:
    found = Detector().stretches(
        sound, reached=lambda at: progress("Finding speech", at, sound.seconds)
    )
    if not found:
        raise FileError(media, "no speech was found in it, only silence, noise or music")
    if sum(end - start for start, end in found) < _LEAST_SPEECH:
        raise FileError(media, "it holds too little speech to give feedback on")
    return found


def _heard_turns(
    media: Path, sound: Sound, choices: Choices, progress: Progress
) -> tuple[Source, list[Turn], list[Sound]]:
    """Return how the turns were found, the turns, and each speaker's clearest sound."""
    from tenor.core.feedback.channels import separate_channels

    if choices.mode == "monologue":
        return "sound", [Turn(0, *each) for each in _speech(media, sound, progress)], [sound]
    if apart := separate_channels(media, choices.jobs, progress):
        turns = [Turn(who, *each) for who, (_, own) in enumerate(apart) for each in own]
        return "channels", turns, [own for own, _ in apart]
    stretches = _speech(media, sound, progress)
    turns, distinct = voices.two_voices(sound, stretches, choices.jobs, progress)
    if not (distinct or choices.two_voices):
        raise OneVoice(media, heard=True)
    return "sound", turns, [sound, sound]


def stages(
    media: Path | None,
    sound: Sound | None,
    turn_files: Sequence[Path],
    choices: Choices,
    progress: Progress = quiet,
) -> Iterator[Review]:
    """Yield the review as it grows: turns and timing, then words, then the ribbon."""
    first = media or next(iter(turn_files), None)
    if first is None:
        raise TenorError("Feedback needs a recording, turn files, or both.")
    if choices.model and sound is None:
        raise TenorError("A model needs the recording's sound, and only turns were given.")
    source: Source = "imported"
    if media and sound is not None and not turn_files:
        source, found, sounds = _heard_turns(media, sound, choices, progress)
        turns = in_order(found)
        names = tuple(f"Speaker {i + 1}" for i in range(len(sounds)))
        speech = union([(turn.start, turn.end) for turn in turns])
    else:
        names, turns = read_turns(turn_files, media, None if sound is None else sound.seconds)
        if len(names) < 2 and choices.mode == "consultation":
            raise OneVoice(turn_files[0], heard=False)
        sounds = [] if sound is None else [sound] * len(names)
        speech = _speech(first, sound, progress) if sound is not None else []
    review = Review(
        title=first.stem if media or len(turn_files) == 1 else shared_stem(turn_files),
        mode=choices.mode,
        source=source,
        seconds=max(turn.end for turn in turns) if sound is None else sound.seconds,
        speakers=names,
        turns=turns,
        date=_recorded(first, media is not None).isoformat(timespec="seconds"),
        words="typed" if any(turn.text for turn in turns) else "",
        language=choices.language,
        speech=tuple(speech),
    )
    if sound is not None:
        review = _with_delivery(review, sound, choices.jobs, progress)
    yield (review := _with_roles(review))
    if sounds and choices.words and not review.words:
        yield (review := _with_roles(recognised(review, sounds, choices.jobs, progress)))
    if sound is not None and choices.model:
        yield with_ribbon(review, sound, choices.model, choices.jobs, progress)


def recognised(
    review: Review, sounds: Sequence[Sound], jobs: int | None, progress: Progress
) -> Review:
    recogniser = Recogniser(language=review.language, jobs=jobs, progress=progress)
    turns = with_words(review.turns, sounds, recogniser, progress)
    return replace(review, turns=tuple(turns), words="recognised")


def analyse(
    media: Path | None,
    sound: Sound | None,
    turn_files: Sequence[Path] = (),
    choices: Choices | None = None,
    progress: Progress = quiet,
) -> Review:
    *_, review = stages(media, sound, turn_files, choices or Choices(), progress)
    return review
