"""An annotator's edits. None of them alters or removes another annotator's label."""

from collections.abc import Iterable
from typing import Any

from tenor.core.annotation.board import Board, Slot
from tenor.core.errors import TenorError
from tenor.core.project.blind import is_own
from tenor.core.project.records import STORY, Origin, Segment, folded
from tenor.core.project.schemes import is_blank
from tenor.core.project.store import Project
from tenor.core.project.versions import pinned

SHORTEST = 0.01


def _editable(board: Board, slot: Slot) -> list[Segment]:
    """Return the segments whose edges this annotator may move."""
    return [
        each
        for each in slot.group
        if board.shared
        or is_own(each, board.annotator)
        or each.origin == "model"
        or (is_blank(each.text) and not each.note and not each.unsure)
        or (each.origin == "import" and not board.blind)
    ]


def _mine(project: Project, board: Board, slot: Slot, **changes: Any) -> Segment:
    base = slot.own or Segment(
        project.new_id(),
        slot.recording,
        board.tier,
        slot.start,
        slot.end,
        "",
        board.annotator,
        "person",
    )
    return base._replace(**changes)


def _replaced(board: Board, slot: Slot) -> list[Segment]:
    """Return what the annotator's own segment takes the place of: itself, and bare cuts."""
    return [e for e in _editable(board, slot) if board.shared or e is slot.own or not e.text]


def _with_story(board: Board, slot: Slot) -> list[Slot]:
    """A label on a whole chunk file is a label on its whole story."""
    stories = board.corpus.by_tier.get(STORY, {})
    if slot.span or board.shared or slot.recording not in stories:
        return [slot]
    story = folded(stories[slot.recording][0].text)
    same = (board.slots(key)[0] for key, own in stories.items() if folded(own[0].text) == story)
    # Chunks that carry different labels are items of their own.
    slots = [each for each in same if not each.span]
    return slots if len({folded(each.text) for each in slots}) == 1 else [slot]


def label(project: Project, board: Board, slot: Slot, text: str, origin: Origin = "person") -> None:
    """Give a slot the annotator's label or words. Empty text takes it away."""
    remove, add = [], []
    for each in _with_story(board, slot):
        remove += _replaced(board, each)
        if not text and not board.blind:
            remove += [s for s in each.group if s.origin == "import" and s not in remove]
        mine = _mine(project, board, each, text=text.strip(), origin=origin)
        if each.span or mine.text or mine.note or mine.unsure:
            add.append(mine)
    project.edit("label" if text else "clearing of a label", remove, add)


def remark(project: Project, board: Board, slot: Slot, **changes: Any) -> None:
    """Set the annotator's `note` or `unsure` flag on a slot."""
    if board.shared:
        changes["text"] = slot.text
    project.edit("note", _replaced(board, slot), [_mine(project, board, slot, **changes)])


def add(project: Project, board: Board, recording: int, start: float, end: float) -> None:
    if end - start < SHORTEST:
        raise TenorError(
            "Select a stretch of sound first: drag over it, or hold Shift and an arrow."
        )
    if not board.find((recording, start, end)):
        project.edit("new segment", add=[_mine(project, board, Slot(recording, start, end))])


def _reshaped(project: Project, board: Board, slot: Slot) -> tuple[list[Segment], list[Segment]]:
    """Return the segments that a change of edges removes, and those that it starts from."""
    if not slot.span:
        raise TenorError("This label covers the whole recording. Select a segment first.")
    editable = _editable(board, slot)
    return editable, editable or [_mine(project, board, slot)]


def move(project: Project, board: Board, slot: Slot, start: float, end: float) -> None:
    if end - start < SHORTEST and slot.start != slot.end:
        raise TenorError("A segment must end after it starts.")
    old, moving = _reshaped(project, board, slot)
    project.edit("move of an edge", old, [each._replace(start=start, end=end) for each in moving])


def split(project: Project, board: Board, slot: Slot, at: float) -> None:
    """Both halves keep a label. Words are shared out in proportion to time."""
    old, whole = _reshaped(project, board, slot)
    if not all((s.start or 0) + SHORTEST <= at <= (s.end or 0) - SHORTEST for s in whole):
        raise TenorError("Put the cursor inside the segment to split it.")
    halves = []
    for each in whole:
        first = second = each.text
        if board.words:
            words, start = each.text.split(), each.start or 0
            cut = round(len(words) * (at - start) / ((each.end or 0) - start))
            first, second = " ".join(words[:cut]), " ".join(words[cut:])
        halves.append(each._replace(end=at, text=first))
        halves.append(each._replace(id=project.new_id(), start=at, text=second))
    project.edit("split", old, halves)


def _joined(texts: Iterable[str], separator: str) -> str:
    return separator.join(dict.fromkeys(filter(None, texts)))


def merge(project: Project, board: Board, first: Slot, second: Slot) -> tuple[float, float]:
    """Join two slots, and return the new span."""
    (old, a), (older, b) = (_reshaped(project, board, slot) for slot in (first, second))
    start = min(first.start or 0, second.start or 0)
    end = max(first.end or 0, second.end or 0)
    voices: dict[object, list[Segment]] = {}
    for each in (*a, *b):
        key = None if board.shared else is_own(each, board.annotator) or (each.origin, each.author)
        if each.origin != "model":
            voices.setdefault(key, []).append(each)
    merged = []
    for own in voices.values():
        said = [each for each in own if each.text] or own
        if not board.words and len({folded(each.text) for each in said}) > 1:
            raise TenorError("These segments have different labels. Make them agree, then merge.")
        merged.append(
            min(said, key=lambda each: each.origin == "accepted")._replace(
                start=start,
                end=end,
                text=" ".join(each.text for each in said).strip() if board.words else said[0].text,
                note=_joined((each.note for each in own), "; "),
                unsure=any(each.unsure for each in own),
            )
        )
    merged = merged or [_mine(project, board, Slot(first.recording, start, end))]
    project.edit("merge", [*old, *older], merged)
    return start, end


def delete(project: Project, board: Board, slot: Slot) -> None:
    settled = [each for each in slot.group if each.origin == "settled" and not board.blind]
    if slot.group and not (gone := settled or _editable(board, slot)):
        raise TenorError("This segment holds only other annotators' labels, which stay.")
    project.edit("deletion", gone if slot.group else ())


def settle(project: Project, board: Board, slot: Slot, text: str) -> None:
    """Record the label that the annotators have agreed on. What each of them said stays."""
    old = [each for each in slot.group if each.origin == "settled"]
    new = _mine(project, board, slot._replace(own=None), text=text, origin="settled")
    project.edit("settling", old, [new])


def claim(project: Project, name: str) -> None:
    """Put a name to the labels that were made before anyone was named."""
    corpus = project.corpus
    nameless = [e for e in corpus.segments if is_own(e, "") and (e.text or e.note)]
    named = [pinned(e, corpus.recordings[e.recording])._replace(author=name) for e in nameless]
    project.edit("naming of labels", nameless, named, as_given=True)
