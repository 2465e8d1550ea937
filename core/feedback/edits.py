"""What a trainer can change. Each function returns a new review."""

from dataclasses import replace

from tenor.core.errors import TenorError
from tenor.core.feedback.review import Kind, Moment, Review, in_order, time_key
from tenor.core.feedback.transcript import shared_out
from tenor.core.feedback.voices import relabelled
from tenor.core.feedback.wording import without_mark_up
from tenor.core.project.records import folded


def give_turn(review: Review, index: int, speaker: int) -> Review:
    """Say who speaks a turn. Where speakers came from the sound, the other turns learn from it."""
    turns = list(review.turns)
    turns[index] = turns[index]._replace(speaker=speaker, fixed=True)
    return replace(review, turns=in_order(relabelled(turns)))


def split_turn(review: Review, index: int, at: float) -> Review:
    """Cut in two a turn that holds both voices."""
    turn = review.turns[index]
    if not turn.start + 0.1 < at < turn.end - 0.1:
        raise TenorError("Put the cursor inside the turn, where the speaker changes.")
    halves = turn._replace(end=at), turn._replace(start=at)
    parts = [
        half._replace(
            text=text,
            sounded=tuple(
                each._replace(start=max(each.start, half.start), end=min(each.end, half.end))
                for each in turn.sounded
                if each.start < half.end and each.end > half.start
            ),
        )
        for half, text in zip(halves, shared_out(turn.text, halves), strict=True)
    ]
    return replace(
        review, turns=in_order([*review.turns[:index], *parts, *review.turns[index + 1 :]])
    )


def reword_turn(review: Review, index: int, text: str) -> Review:
    turns = list(review.turns)
    turns[index] = turns[index]._replace(text=without_mark_up(text))
    return replace(review, turns=tuple(turns))


def name_speakers(review: Review, names: list[str]) -> Review:
    names = [name.strip() for name in names]
    if not all(names) or len(set(map(folded, names))) < len(names):
        raise TenorError("Each speaker needs a name of their own.")
    return replace(review, speakers=tuple(names))


def with_results(review: Review, later: Review) -> Review:
    """Bring in words and a ribbon that were worked out while the trainer went on editing."""
    found = {(turn.start, turn.end): turn for turn in later.turns}
    turns = tuple(
        turn._replace(text=turn.text or new.text, sounded=new.sounded)
        if (new := found.get((turn.start, turn.end)))
        else turn
        for turn in review.turns
    )
    return replace(review, turns=turns, words=review.words or later.words, ribbon=later.ribbon)


def with_notes_of(review: Review, old: Review) -> Review:
    """Keep what the trainer wrote when a recording is analysed again."""
    return replace(
        review,
        title=old.title,
        person=old.person,
        date=old.date,
        synthetic=old.synthetic,
        comments=old.comments,
        added=old.added,
        dropped=old.dropped,
    )


def choose_learner(review: Review, name: str) -> Review:
    names = [folded(each) for each in review.speakers]
    if folded(name) not in names:
        raise TenorError(
            f"There is no speaker {name!r}. Choose from: {', '.join(review.speakers)}."
        )
    return replace(review, learner=names.index(folded(name)))


def judge_interruption(review: Review, key: str, counts: bool) -> Review:
    return replace(review, verdicts=review.verdicts | {key: counts})


def comment(review: Review, moment: Moment | None, text: str) -> Review:
    """Comment on a moment, which is then kept whatever else changes, or on the whole attempt."""
    key = moment.key if moment else ""
    comments = {k: v for k, v in (review.comments | {key: text.strip()}).items() if v}
    pinned = moment and text.strip() and all(each.key != key for each in review.added)
    added = (*review.added, moment) if moment and pinned else review.added
    return replace(review, comments=comments, added=added)


def drop_moment(review: Review, moment: Moment) -> Review:
    return replace(review, dropped=(*review.dropped, moment.key))


def add_moment(review: Review, start: float, end: float, kind: Kind, tag: str, note: str) -> Review:
    """Add a moment under a tag from the trainer's own rubric."""
    if not tag.strip():
        raise TenorError("A moment needs a tag, such as an item of your rubric.")
    if not 0 <= start < min(end, review.seconds):
        raise TenorError("A moment must lie inside the recording, and end after it starts.")
    key = f"trainer {len(review.added)} {time_key(start)}"
    moment = Moment(key, kind, tag.strip(), start, min(end, review.seconds))
    return comment(replace(review, added=(*review.added, moment)), moment, note)
