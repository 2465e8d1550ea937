"""Edits to a project's recordings. Each is one step of the undo history.

A page may still show a recording that was just removed, so one that has gone is passed over.
"""

from collections.abc import Collection, Mapping
from pathlib import Path

from tenor.core.errors import TenorError
from tenor.core.project.records import ROLES, Corpus, Record, Segment, Tier, folded, tier_spelling
from tenor.core.project.store import Project
from tenor.core.project.versions import left_out


def set_values(
    project: Project, recordings: Collection[int], tier: str, text: str, author: str = ""
) -> None:
    """Give whole recordings one value on a tier, which is made if it is new.

    Other annotators' labels stay, and so does an imported one under a named annotator's.
    """
    if not tier.strip():
        raise TenorError("A column needs a name.")
    corpus = project.corpus
    recordings = [key for key in recordings if key in corpus.recordings]
    found = corpus.tier(tier)
    name = found.name if found else tier_spelling(tier)
    held = corpus.by_tier.get(name, {})
    remove = [
        each
        for key in recordings
        for each in held.get(key, ())
        if each.start is None
        and (name in ROLES or folded(each.author) == folded(author) or not (each.author or text))
    ]
    add: list[Record] = [] if found else [Tier(project.new_id(), name)]
    if text.strip():
        add += [
            Segment(project.new_id(), key, name, None, None, text.strip(), author, "person")
            for key in recordings
        ]
    project.edit(f"change of {name}", remove, add)


def _all_about(corpus: Corpus, recordings: set[int]) -> list[Record]:
    return [
        *(corpus.recordings[key] for key in recordings),
        *(each for each in corpus.segments if each.recording in recordings),
        *(each for each in corpus.removals if each.recording in recordings),
    ]


def remove_recordings(project: Project, recordings: Collection[int]) -> None:
    """Take recordings and their labels out of the project. Their files are not touched."""
    corpus = project.corpus
    chosen = corpus.recordings.keys() & recordings
    marks = [mark for key in chosen for mark in left_out(corpus.recordings[key])]
    project.edit("removal of recordings", _all_about(corpus, chosen), marks, as_given=True)


def erase_recording(project: Project, recording: int) -> None:
    """Remove a recording's records and documents from the project file. This cannot be undone."""
    corpus = project.corpus
    problems = [each for each in corpus.problems if each.file == corpus.recordings[recording].name]
    project.edit("", [*_all_about(corpus, {recording}), *problems], as_given=True)
    project.forget(recording)


def relink(project: Project, places: Mapping[int, Path]) -> None:
    """Point recordings at the places that their files have moved to."""
    old = [project.corpus.recordings[key] for key in places if key in project.corpus.recordings]
    new = [each._replace(path=places[each.id].absolute().as_posix(), problem="") for each in old]
    project.edit("relinking", old, new)
