"""A corpus as the Data page lists and counts it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tenor.core.errors import Skipped
from tenor.core.learning.items import items_of, targets_of
from tenor.core.project.consensus import verdicts
from tenor.core.project.records import SPEAKER, TRANSCRIPT, Corpus, Recording, Segment, fold
from tenor.core.project.schemes import MOST_CLASSES, classes_of, natural, spellings

NOT_FOUND = "the file was not found"


class Count(NamedTuple):
    name: str
    items: int
    colour: str = ""


@dataclass(frozen=True)
class Overview:
    """Attributes:
    values: for each tier, and each recording in order, the distinct values that it holds.
    colours: for each tier that can be a target, its classes' colours by their folded names.
    """

    corpus: Corpus
    recordings: list[Recording]
    values: dict[str, list[tuple[str, ...]]]
    colours: dict[str, dict[str, str]]
    target: str
    classes: list[Count]
    speakers: list[Count]
    problems: list[Skipped]

    @classmethod
    def of(cls, corpus: Corpus, target: str = "") -> "Overview":
        recordings = list(corpus.recordings.values())
        targets = targets_of(corpus)
        target = target if target in targets else next(iter(targets), "")
        items = items_of(corpus, target or None)
        colours = {t: {fold(c.name): c.colour for c in classes_of(corpus, t)} for t in targets}
        labels = Counter(item.label for item in items)
        order = {key: i for i, key in enumerate(colours.get(target, ()))}
        classes = [
            Count(name, labels[name], colours[target].get(fold(name), ""))
            for name in sorted(labels.keys() - {""}, key=lambda name: order.get(fold(name), 0))
        ]
        typed = [name for item in items for name in item.values.get(SPEAKER, ())]
        spelt = spellings(SPEAKER, typed)
        speakers = Counter(spelt[name] for name in typed)
        problems = [Skipped(each.file, each.reason) for each in corpus.problems]
        for each in recordings:
            if reason := NOT_FOUND if each.file and not each.file.is_file() else each.problem:
                problems.append(Skipped(each.name, reason))
        tiers = sorted(corpus.by_tier, key=lambda tier: (tier != target, tier == TRANSCRIPT))
        return cls(
            corpus,
            recordings,
            {t: _column(t, [corpus.by_tier[t].get(r.id, ()) for r in recordings]) for t in tiers},
            colours,
            target,
            classes + [Count("unlabelled", labels[""])] * bool(labels[""]),
            [Count(name, speakers[name]) for name in sorted(speakers, key=natural)],
            problems,
        )

    def filters(self) -> dict[str, list[str]]:
        """Return the values of each tier that has few enough to choose from."""
        found = {tier: set().union(*column) for tier, column in self.values.items()}
        return {
            tier: sorted(values, key=natural)
            for tier, values in found.items()
            if tier != TRANSCRIPT and 1 < len(values) <= (500 if tier == SPEAKER else MOST_CLASSES)
        }

    def matching(self, search: str, chosen: Mapping[str, str]) -> list[int]:
        """List the rows that hold the searched text and each chosen value; "" chooses blanks."""
        rows: Sequence[int] = range(len(self.recordings))
        for tier, value in chosen.items():
            column = self.values[tier]
            rows = [i for i in rows if (value in column[i] if value else not column[i])]
        if wanted := fold(search):
            words = self.values.get(TRANSCRIPT) or [()] * len(self.recordings)
            rows = [
                i for i in rows if wanted in fold(" ".join([self.recordings[i].name, *words[i]]))
            ]
        return list(rows)


def _column(tier: str, held: list[Sequence[Segment]]) -> list[tuple[str, ...]]:
    texts = [
        [own[0].text]
        if len(own) == 1 and own[0].origin != "model"
        else [each.segment.text for each in verdicts(own)]
        for own in held
    ]
    if tier == TRANSCRIPT:
        return [tuple(filter(None, own)) for own in texts]
    spelt = spellings(tier, (text for own in texts for text in own))
    return [tuple(dict.fromkeys(spelt[text] for text in own if spelt[text])) for own in texts]
