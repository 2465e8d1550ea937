"""Reviews in a project: storing, comparing and deleting them, and the demo."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from tenor.core.audio.tape import is_tape
from tenor.core.errors import FileError
from tenor.core.feedback.measures import Conversation
from tenor.core.feedback.review import Review
from tenor.core.feedback.stored import from_json, to_json
from tenor.core.feedback.summary import MOST_EARLIER, Attempt, attempt_of
from tenor.core.project.edits import erase_recording
from tenor.core.project.records import Corpus, Recording, folded
from tenor.core.project.store import Project
from tenor.core.runtime.work import Progress, quiet

_REVIEW = "feedback"


class Entry(NamedTuple):
    """What a list shows of a review."""

    title: str
    person: str
    date: str
    mode: str


def reviewed(project: Project) -> set[int]:
    return {int(key) for key in project.documents(_REVIEW) if key.isdecimal()}


def load_review(project: Project, recording: Recording) -> Review | None:
    data = project.document(_REVIEW, str(recording.id))
    review = from_json(data, recording.name) if data else None
    # The id of a recording that was removed may since have gone to another.
    return review if review and review.recording == recording.name else None


def save_review(project: Project, recording: Recording, review: Review) -> None:
    data = to_json(replace(review, recording=recording.name))
    project.put_document(_REVIEW, str(recording.id), data)


def entry_of(review: Review) -> Entry:
    return Entry(review.title, review.person, review.date, review.mode)


def entries(
    project: Project, recordings: Iterable[Recording], progress: Progress = quiet
) -> dict[int, Entry]:
    """Read these recordings' reviews, by their ids. Any thread may call this."""
    found, known = {}, reviewed(project)
    for recording in (each for each in recordings if each.id in known):
        progress("Reading earlier attempts", 0, 0)
        with suppress(FileError):  # It says so when it is opened itself.
            if review := load_review(project, recording):
                found[recording.id] = entry_of(review)
    return found


def earlier_attempts(
    project: Project, corpus: Corpus, recording: int, review: Review, progress: Progress = quiet
) -> list[Attempt]:
    """Return the same person's last few attempts before this, in the same mode, oldest first."""
    others = corpus.recordings.values() if review.person else ()
    before = sorted(
        (other.date, key)
        for key, other in entries(project, others, progress).items()
        if (folded(other.person), other.mode) == (folded(review.person), review.mode)
        and key != recording
        and (other.date, key) < (review.date, recording)
    )
    reviews = (load_review(project, corpus.recordings[key]) for _, key in before[-MOST_EARLIER:])
    return [attempt_of(Conversation(each)) for each in reviews if each]


def add_recording(project: Project, path: Path | None, name: str, seconds: float) -> Recording:
    """Link a file, or find it if it is linked. With no `path`, the entry only holds a review."""
    recordings = project.corpus.recordings.values()
    place = path.absolute().as_posix() if path else None
    if same := next((each for each in recordings if place and each.path == place), None):
        return same
    names, free, number = {each.name for each in recordings}, name, 1
    while free in names:
        number += 1
        free = f"{Path(name).stem} ({number}){Path(name).suffix}"
    made = Recording(project.new_id(), free, place, seconds)
    project.edit(f"addition of {free}", add=[made])
    return made


def is_own_media(project: Project, recording: Recording) -> bool:
    return bool(recording.file and is_tape(project.path, recording.file))


def erase_copies(project: Project, recording: Recording) -> None:
    """Take a recording out of the cache and the stored runs. It is slow; any thread may call it."""
    from tenor.core.experiments.storage import History
    from tenor.core.features.cache import forget

    if recording.file:
        forget([recording.file])
    History(project).erase(recording)


def delete_recording(project: Project, recording: Recording) -> None:
    """Remove the rest for good, after `erase_copies`. A file that was only linked stays."""
    if (file := recording.file) and is_own_media(project, recording):
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            raise FileError(file, f"cannot be deleted ({error.strerror})") from error
    erase_recording(project, recording.id)


def add_demo(project: Project) -> list[Recording]:
    """Copy the demo's two attempts beside a project, already analysed. Earlier comments stay."""
    made = []
    for source in sorted(Path(str(files("tenor.resources") / "consultation")).glob("*.opus")):
        media = project.path.with_name(source.name)
        if not media.exists():
            shutil.copyfile(source, media)
        review = from_json(source.with_suffix(".json").read_bytes(), source)
        made.append(recording := add_recording(project, media, media.name, review.seconds))
        if not load_review(project, recording):
            save_review(project, recording, review)
    project.done.clear()
    return made
