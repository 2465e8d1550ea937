"""Cut and transcribe many recordings. Each one's result is handed over as soon as it is ready."""

from collections.abc import Callable, Generator, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tenor.core.audio.chunks import chunk_borders
from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError
from tenor.core.project.records import FREE_TEXT, RECOGNISED, Record, Recording, Segment, Tier
from tenor.core.project.store import Project
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import Progress, cores, in_parallel
from tenor.core.speech.detection import own_detector
from tenor.core.speech.recognition import Phrase, Recogniser

Method = Callable[[Recording, Sound, Callable[[float], None]], list[Phrase]]
"""Takes a recording, its sound, and a function to tell the share that is done."""


class Found(NamedTuple):
    recording: Recording
    phrases: list[Phrase]
    problem: str = ""


def at_pauses(pause: float, longest: float) -> Method:
    def cut(_: Recording, sound: Sound, done: Callable[[float], None]) -> list[Phrase]:
        stretches = own_detector().stretches(
            sound, pause=pause, longest=longest, reached=lambda at: done(at / sound.seconds)
        )
        return [Phrase(start, end, "") for start, end in stretches]

    return cut


def into_chunks(seconds: float) -> Method:
    return lambda _, sound, __: [
        Phrase(a / RATE, b / RATE, "") for a, b in chunk_borders(0, len(sound), seconds)
    ]


def by_recogniser(
    recogniser: Recogniser, spans: dict[int, list[tuple[float, float]]] | None = None
) -> Method:
    """With `spans`, each segment of a recording gets its own words, and nothing else does."""

    def transcribe(
        recording: Recording, sound: Sound, done: Callable[[float], None]
    ) -> list[Phrase]:
        if not (own := (spans or {}).get(recording.id)):
            return recogniser.transcribe(sound, done=done)[0]
        found = zip(own, recogniser.transcribe(sound, own, done), strict=True)
        return [Phrase(*span, " ".join(p.text for p in heard)) for span, heard in found if heard]

    return transcribe


def work_through(
    recordings: Sequence[Recording], method: Method, stage: str, progress: Progress
) -> Generator[Found]:
    """A recording that cannot be read is handed over with its problem, and the rest go on."""
    weights = np.array([each.seconds or 1 for each in recordings])
    shares = np.zeros(len(recordings))

    def work(i: int) -> Found:
        def done(share: float) -> None:
            shares[i] = share
            progress(stage, float(shares @ weights), float(weights.sum()))

        try:
            sound = Sound.load(Path(recordings[i].path or ""), lambda *_: done(0))
        except FileError as error:
            found = Found(recordings[i], [], error.reason)
        else:
            found = Found(recordings[i], method(recordings[i], sound, done))
        done(1)
        return found

    return in_parallel(work, range(len(recordings)), cores())


def _clear_of(phrases: list[Phrase], kept: Sequence[Segment]) -> list[Phrase]:
    timed = np.array([(e.start, e.end) for e in kept if e.start is not None]).reshape(-1, 2)
    return [p for p in phrases if not ((timed[:, 0] < p.end) & (timed[:, 1] > p.start)).any()]


def _storable(project: Project, results: Iterable[Found]) -> list[Found]:
    known = project.corpus.recordings
    return [each for each in results if each.recording.id in known and not each.problem]


def store_cuts(project: Project, tier: str, results: Iterable[Found], batch: object = None) -> None:
    """Add cuts where the tier has no label or note. Earlier bare cuts give way to them."""
    if (by_recording := project.corpus.by_tier.get(tier)) is None:
        return
    bare, cuts = [], []
    for recording, phrases, _ in _storable(project, results):
        held = by_recording.get(recording.id, [])
        bare += [each for each in held if each.origin == "import" and not each.text]
        kept = [each for each in held if each.origin != "import" or each.text]
        cuts += [
            Segment(project.new_id(), recording.id, tier, *p) for p in _clear_of(phrases, kept)
        ]
    project.edit("cutting", bare, cuts, batch=batch)


def store_words(
    project: Project, model: str, results: Iterable[Found], batch: object = None
) -> None:
    """Replace recordings' recognised words, except those that someone has corrected."""
    if not (results := _storable(project, results)):
        return
    corpus = project.corpus
    tier = corpus.tier(RECOGNISED) or Tier(project.new_id(), RECOGNISED, FREE_TEXT)
    old = []
    new: list[Record] = [] if tier in corpus.tiers else [tier]
    for recording, phrases, _ in results:
        held = corpus.by_tier.get(tier.name, {}).get(recording.id, [])
        old += [each for each in held if each.origin == "import"]
        new += [
            Segment(project.new_id(), recording.id, tier.name, *p, model)
            for p in _clear_of(phrases, [each for each in held if each.origin != "import"])
        ]
    project.edit("transcription", old, new, batch=batch)
