"""One label for each stretch of sound, from what imports and annotators have said of it."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tenor.core.project.records import Corpus, Origin, Segment, folded
from tenor.core.project.schemes import is_blank

MAJORITY, SETTLED, IMPORTED = "majority", "settled", "imported"


class Verdict(NamedTuple):
    """Attributes:
    segment: holds the span, and the label unless there is none.
    suggested: the label rests only on a model's suggestion that someone accepted.
    disputed: the annotators are evenly split, so there is no label.
    """

    segment: Segment
    suggested: bool = False
    disputed: bool = False


def overlap(a: Segment, b: Segment) -> float:
    """Return the share of the longer segment that the two have in common."""
    if a.start is None or a.end is None or b.start is None or b.end is None:
        return float(a.start is None and b.start is None)
    if (a.start, a.end) == (b.start, b.end):
        return 1.0
    shared = min(a.end, b.end) - max(a.start, b.start)
    return shared / max(a.end - a.start, b.end - b.start) if shared > 0 else 0.0


def mostly_shared(a: tuple[float, float], b: tuple[float, float]) -> bool:
    """Say whether two spans have half of the shorter one in common."""
    return min(a[1], b[1]) - max(a[0], b[0]) >= min(a[1] - a[0], b[1] - b[0]) / 2


def start_of(segment: Segment) -> float:
    return segment.start or 0.0


def starting_near(ordered: list[Segment], time: float, reach: float) -> list[Segment]:
    """Of segments in order of `start_of`, list those that start within `reach` of a time."""
    first = bisect_left(ordered, time - reach, key=start_of)
    return ordered[first : bisect_right(ordered, time + reach, key=start_of)]


def rivals(ordered: list[Segment], segment: Segment) -> list[Segment]:
    """Of segments in order of `start_of`, list those that overlap one by half."""
    # They start within one length of it.
    start = start_of(segment)
    near = starting_near(ordered, start, (segment.end or 0) - start)
    return [each for each in near if overlap(each, segment) >= 0.5]


def _voice(author: str, origin: Origin) -> str:
    if origin == "settled":
        return SETTLED
    if origin == "model":
        return f"model {author}"
    return author or (IMPORTED if origin == "import" else "")


def voice(segment: Segment) -> str:
    """Name whose opinion a segment is."""
    return _voice(segment.author, segment.origin)


def voices_on(corpus: Corpus, tier: str) -> set[str]:
    """Name those whose labels a tier holds. A model's suggestions are not labels."""
    return {_voice(*use[2:]) for use in corpus.usage[tier] if use[3] != "model"}


def paired(segments: Sequence[Segment]) -> list[list[Segment]]:
    """Group one tier's segments of one recording: those of different voices that overlap by half.

    The groups are in order of time.
    """
    if len(segments) == 1:
        return [list(segments)]
    groups: list[list[Segment]] = []
    live: list[list[Segment]] = []
    ordered = sorted(segments, key=lambda each: (each.start is not None, each.start, each.id))
    if len({(each.author, each.origin) for each in ordered}) == 1:
        return [[each] for each in ordered]
    for segment in ordered:
        live = [group for group in live if (group[0].end or 0) >= (segment.start or 0)]
        free = live and [group for group in live if voice(segment) not in map(voice, group)]
        best = max(free, key=lambda group: overlap(group[0], segment)) if free else None
        if best and overlap(best[0], segment) >= 0.5:
            best.append(segment)
        else:
            groups.append([segment])
            live.append(groups[-1])
    return groups


def verdict(group: Sequence[Segment], whose: str = MAJORITY) -> Verdict:
    """Decide a group's label. A model's suggestion that nobody accepted is never one.

    Args:
        whose: an annotator's name; `imported`; `settled`, for labels that were settled or that
            all agree on; or `majority`, where a settled label comes first, then the annotators'
            vote, then an import.
    """
    said = [each for each in group if each.origin != "model" and not is_blank(each.text)]
    if whose not in (MAJORITY, SETTLED):
        said = [each for each in said if folded(voice(each)) == folded(whose)]
    for origins in (("settled",), ("person",), ("accepted",), ("import",)):
        if voters := [each for each in said if each.origin in origins]:
            break
    else:
        return Verdict(group[0]._replace(text=""))
    winner = voters[0]
    if len(voters) > 1:
        (label, most), *others = Counter(folded(each.text) for each in voters).most_common()
        if others and (whose == SETTLED or others[0][1] == most):
            return Verdict(winner._replace(text=""), disputed=True)
        winner = next(each for each in voters if folded(each.text) == label)
    return Verdict(winner, suggested=winner.origin == "accepted")


def verdicts(segments: Iterable[Segment], whose: str = MAJORITY) -> list[Verdict]:
    """Decide each stretch of one tier of one recording, in order of time."""
    return [verdict(group, whose) for group in paired(list(segments))]
