"""Edits to a project's recordings. Each is one step of the undo history."""

from collections.abc import Collection, Mapping
from pathlib import Path

from tenor.core.errors import TenorError
from tenor.core.project.records import ROLES, Corpus, Record, Segment, Tier, fold, tier_spelling
from tenor.core.project.store import Project


def add_corpus(project: Project, new: Corpus) -> None:
    """Add an import. Recordings are matched by path; only earlier imported values are replaced."""
    old = project.corpus
    remove: list[Record] = []
    add: list[Record] = []
    known = {each.path or each.name: each for each in old.recordings.values()}
    names = {each.name for each in old.recordings.values()}
    ids = {}
    for recording in new.recordings.values():
        if same := known.get(recording.path or recording.name):
            remove.append(same)
            ids[recording.id], name = same.id, same.name
        else:
            ids[recording.id] = project.new_id()
            name = str(recording.path) if recording.name in names else recording.name
        add.append(recording._replace(id=ids[recording.id], name=name))
    tiers = {}
    for tier in new.tiers:
        found = old.tier(tier.name)
        tiers[tier.name] = (found or tier).name
        if not found:
            add.append(tier._replace(id=project.new_id()))
    renewed = {(ids[each.recording], tiers[each.tier]) for each in new.segments if each.text}
    kept = set()
    for each in old.segments:
        if each.origin == "import" and (each.recording, each.tier) in renewed:
            remove.append(each)
        else:
            kept.add((each.recording, each.tier, each.start, each.end))
    for each in new.segments:
        place = ids[each.recording], tiers[each.tier], each.start, each.end
        if place not in kept:
            add.append(each._replace(id=project.new_id(), recording=place[0], tier=place[1]))
    touched = {each.name for each in new.recordings.values()} | {p.file for p in new.problems}
    remove += [each for each in old.problems if each.file in touched]
    add += [each._replace(id=project.new_id()) for each in new.problems]
    project.edit(f"import of {new.name}", remove, add)
    if new.synthetic:
        project.set_setting("synthetic", "yes")


def set_values(
    project: Project, recordings: Collection[int], tier: str, text: str, author: str = ""
) -> None:
    """Give whole recordings one value on a tier, which is made if it is new.

    Other annotators' labels stay, and so does an imported one under a named annotator's.
    """
    if not tier.strip():
        raise TenorError("A column needs a name.")
    corpus = project.corpus
    found = corpus.tier(tier)
    name = found.name if found else tier_spelling(tier)
    held = corpus.by_tier.get(name, {})
    remove = [
        each
        for key in recordings
        for each in held.get(key, ())
        if each.start is None
        and (name in ROLES or fold(each.author) == fold(author) or not (each.author or text))
    ]
    add: list[Record] = [] if found else [Tier(project.new_id(), name)]
    if text.strip():
        add += [
            Segment(project.new_id(), key, name, None, None, text.strip(), author, "person")
            for key in recordings
        ]
    project.edit(f"change of {name}", remove, add)


def remove_recordings(project: Project, recordings: Collection[int]) -> None:
    """Take recordings and their labels out of the project. Their files are not touched."""
    corpus, chosen = project.corpus, set(recordings)
    segments = (each for each in corpus.segments if each.recording in chosen)
    project.edit("removal of recordings", (*(corpus.recordings[key] for key in chosen), *segments))


def erase_recording(project: Project, recording: int) -> None:
    """Remove a recording's records and documents from the project file. This cannot be undone."""
    gone = project.corpus.recordings[recording]
    remove_recordings(project, [recording])
    project.edit("", [each for each in project.corpus.problems if each.file == gone.name])
    project.forget(recording)


def relink(project: Project, places: Mapping[int, Path]) -> None:
    """Point recordings at the places that their files have moved to."""
    old = [project.corpus.recordings[key] for key in places]
    new = [each._replace(path=places[each.id].absolute().as_posix(), problem="") for each in old]
    project.edit("relinking", old, new)
