"""Reviews in a project: storing, comparing and deleting them, and the demo."""

import re
import shutil
from dataclasses import replace
from datetime import datetime
from importlib.resources import files
from pathlib import Path

from tenor.core.bench.storage import History
from tenor.core.errors import FileError
from tenor.core.feedback.measures import Conversation
from tenor.core.feedback.review import Review
from tenor.core.feedback.stored import from_json, to_json
from tenor.core.feedback.summary import Attempt, attempt_of
from tenor.core.project.edits import erase_recording
from tenor.core.project.records import Recording, fold
from tenor.core.project.store import Project

_REVIEW = "feedback"
_OWN_NAME = re.compile(r"(?:Practice|Live) \d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d.*\.wav")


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


def drop_orphans(project: Project) -> None:
    """Drop the reviews of recordings that were removed, once Undo cannot bring those back."""
    kept = {r.id for c in (*project.done, *project.undone) for r in (*c.remove, *c.add)}
    for key in reviewed(project) - kept - set(project.corpus.recordings):
        project.drop_document(_REVIEW, str(key))


def earlier_attempts(project: Project, recording: Recording, review: Review) -> list[Attempt]:
    """Return the same person's earlier attempts in the same mode, oldest first."""
    found = []
    for key in reviewed(project) & set(project.corpus.recordings) if review.person else ():
        try:
            other = load_review(project, project.corpus.recordings[key])
        except FileError:  # It says so when it is opened itself.
            continue
        same = other and (fold(other.person), other.mode) == (fold(review.person), review.mode)
        if (
            other
            and same
            and key != recording.id
            and (other.date, key) < (review.date, recording.id)
        ):
            found.append((other.date, key, attempt_of(Conversation(other))))
    return [attempt for *_, attempt in sorted(found)]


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


def tape_path(project: Project) -> Path:
    """Return where to keep a recording that starts now."""
    folder = project.path.with_name(f"{project.path.stem} recordings")
    return folder / f"Practice {datetime.now():%Y-%m-%d %H.%M.%S}.wav"


def is_own_media(project: Project, recording: Recording) -> bool:
    """Say whether Tenor recorded a file, here or on the Live page, by its place and its name."""
    file = recording.file
    return bool(
        file
        and file.parent.parent == project.path.parent
        and file.parent.name.endswith(" recordings")
        and _OWN_NAME.fullmatch(file.name)
    )


def delete_recording(project: Project, recording: Recording) -> None:
    """Remove for good all that Tenor holds of a recording. A file that was linked stays."""
    from tenor.core.features.cache import forget

    if file := recording.file:
        forget([file])
        if is_own_media(project, recording):
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                raise FileError(file, f"cannot be deleted ({error.strerror})") from error
    History(project).erase(recording)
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
