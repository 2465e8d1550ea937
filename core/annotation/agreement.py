"""How well annotators agree. Labels accepted from a model are left out: they agree too easily."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tenor.core.annotation.board import Place
from tenor.core.learning.scores import Confusion
from tenor.core.project.blind import OWN_ORIGINS
from tenor.core.project.consensus import paired, voice
from tenor.core.project.records import Corpus, folded
from tenor.core.project.schemes import classes_of, is_blank, spellings

UNNAMED = "unnamed"


class Unit(NamedTuple):
    """A stretch of sound, with each annotator's label, and the settled one if there is one."""

    place: Place
    labels: dict[str, str]
    settled: str


def annotators(corpus: Corpus, tier: str | None = None) -> list[str]:
    """List the named people who have labelled a tier, or any."""
    uses = (use for name, own in corpus.usage.items() if tier in (None, name) for use in own)
    names = {author for _, _, author, origin in uses if author and origin in OWN_ORIGINS}
    return sorted(names, key=folded)


def alpha(units: Sequence[Sequence[str]]) -> float | None:
    """Return Krippendorff's alpha for nominal labels, or None where all labels are the same."""
    pairable = [Counter(labels) for labels in units if len(labels) > 1]

    def unlike_pairs(counts: Counter[str]) -> int:
        return counts.total() ** 2 - sum(count**2 for count in counts.values())

    everything = Counter(label for counts in pairable for label in counts.elements())
    if not unlike_pairs(everything):
        return None
    observed = sum(unlike_pairs(counts) / (counts.total() - 1) for counts in pairable)
    return 1 - observed * (everything.total() - 1) / unlike_pairs(everything)


@dataclass(frozen=True)
class Agreement:
    """All the labels on a tier, paired where segments overlap by half of the longer one."""

    classes: list[str]
    voices: list[str]
    units: list[Unit]
    accepted: int

    @classmethod
    def of(cls, corpus: Corpus, tier: str) -> "Agreement":
        held = corpus.by_tier[tier]
        classes = {folded(each.name): each.name for each in classes_of(corpus, tier)}
        spelt = spellings(tier, (each.text for own in held.values() for each in own))
        units, accepted = [], 0
        for key in filter(held.__contains__, corpus.recordings):
            for group in paired(
                [e for e in held[key] if not is_blank(e.text) and e.origin != "model"]
            ):
                accepted += sum(each.origin == "accepted" for each in group)
                names = {each: classes[folded(spelt[each.text])] for each in group}
                labels = {
                    voice(each) or UNNAMED: name
                    for each, name in names.items()
                    if each.origin in ("person", "import")
                }
                settled = next((n for each, n in names.items() if each.origin == "settled"), "")
                if labels:
                    units.append(Unit((key, group[0].start, group[0].end), labels, settled))
        voices = Counter(name for unit in units for name in unit.labels)
        return cls(
            list(classes.values()), [name for name, _ in voices.most_common()], units, accepted
        )

    def shared(self, a: str, b: str) -> list[Unit]:
        return [unit for unit in self.units if a in unit.labels and b in unit.labels]

    def unpaired(self, a: str, b: str) -> list[Unit]:
        return [unit for unit in self.units if (a in unit.labels) != (b in unit.labels)]

    def disagreements(self) -> list[Unit]:
        return [unit for unit in self.units if len(set(unit.labels.values())) > 1]

    def confusion(self, a: str, b: str) -> Confusion:
        """Rows are `a`'s labels. Its accuracy is percent agreement, and its kappa is Cohen's."""
        units = self.shared(a, b)
        rows, columns = (
            np.array([self.classes.index(unit.labels[name]) for unit in units], np.intp)
            for name in (a, b)
        )
        return Confusion.of(rows, columns, len(self.classes))

    @property
    def alpha(self) -> float | None:
        """Over all the annotators."""
        return alpha([list(unit.labels.values()) for unit in self.units])
