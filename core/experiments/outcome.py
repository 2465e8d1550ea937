"""What a run has found so far. It is never altered, so any thread may read it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tenor.core.errors import Skipped
from tenor.core.experiments.comparison import Standing, standings
from tenor.core.experiments.design import Design
from tenor.core.experiments.layout import Grid, Key, part_title
from tenor.core.experiments.results import Result
from tenor.core.features.sets import sets_in
from tenor.core.learning.recipe import PICK, Recipe
from tenor.core.wording import joined

_MOST_NAMED = 4


@dataclass(frozen=True, eq=False)
class Outcome:
    """Attributes:
    corpus: its name.
    began: the local time, in ISO form.
    blocked: why each cell that cannot run cannot.
    seen: for each target, the label that each item had.
    """

    design: Design
    corpus: str
    began: str
    parts: list[Recipe]
    grids: list[Grid]
    found: dict[Key, Result] = field(default_factory=dict)
    blocked: dict[Key, str] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    seen: dict[str, dict[str, str]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    @cached_property
    def keys(self) -> list[Key]:
        """Every cell, in the order of the tables."""
        placed = (key for grid in self.grids for row in grid.keys for key in row)
        return list(dict.fromkeys(key for key in placed if key))

    @cached_property
    def done(self) -> dict[Key, Result]:
        return {k: self.found[k] for k in self.keys if k in self.found and self.found[k].finished}

    @property
    def results(self) -> list[Result]:
        """The finished results. The honest score of picking a winner comes first."""
        return list(self.done.values())

    @property
    def finished(self) -> bool:
        return all(key in self.done or key in self.blocked for key in self.keys)

    @property
    def title(self) -> str:
        cells = list(dict.fromkeys(key.cell for key in self.keys if key.cell != PICK))
        if self.design.title or not cells[1:]:
            return self.design.title or cells[0].title()
        names = [spec.title for spec in sets_in(*(cell.features for cell in cells))]
        named = joined(names) if len(names) <= _MOST_NAMED else f"{len(names)} feature sets"
        return f"{len(cells)} methods with {named}"

    def recipe(self) -> Design:
        """The design, with the targets and features that were left to the data filled in."""
        design = self.design
        if not any("target" in table.choices for table in design.tables):
            targets = list(dict.fromkeys(part.target for part in self.parts))
            design = design.changed(target=targets if targets[1:] else targets[0])
        if not design.feature_names():
            design = design.changed(features=self.keys[-1].cell.features)
        return design

    def title_of(self, key: Key) -> str:
        where = part_title(self.parts, key.part)
        return key.cell.title() + (f" ({where})" if where else "")

    def score(self, key: Key) -> float:
        return self.found[key].score(self.design.metric)

    def rivals(self, part: int) -> dict[Key, Result]:
        return {k: r for k, r in self.done.items() if k.part == part and k.cell != PICK}

    @cached_property
    def standings(self) -> dict[Key, Standing]:
        """Each finished cell against the leader of its part, part by part, the best first."""
        ranked = (standings(self.rivals(i), self.design.metric) for i in range(len(self.parts)))
        return {key: standing for each in ranked for key, standing in each.items()}

    def ready(self) -> "Outcome":
        """Work out the intervals and comparisons now, so that showing them takes no time."""
        _ = self.standings, [result.interval for result in self.results]
        _ = [result.confusion for result in self.found.values()]
        return self

    def headline(self, part: int | None = None) -> Key | None:
        """The result to quote: the honest pick or else the leader, and by speaker if possible."""
        keys = [key for key in self.done if part in (None, key.part)]
        fair = [key for key in keys if not self.parts[key.part].split.startswith("random")] or keys
        first = [key for key in fair if key.part == fair[0].part]
        return max(first, key=lambda key: (key.cell == PICK, self.score(key)), default=None)

    def notes(self) -> list[str]:
        return list(dict.fromkeys(n for each in self.found.values() for n in each.setup.notes))

    def reasons(self) -> list[str]:
        """Say, once for each cause, why cells did not run."""
        return list(dict.fromkeys(self.blocked.values()))

    def summary(self, key: Key) -> dict[str, Any]:
        versus = None
        if standing := self.standings.get(key):
            versus = {
                "metric": self.design.metric,
                "verdict": standing.verdict,
                "gap": standing.gap.size,
                "gap_interval": standing.gap.interval and list(standing.gap.interval),
                "p": standing.gap.p,
                "p_holm": standing.p,
            }
        return self.found[key].summary() | {"versus_leader": versus}

    def to_dict(self) -> dict[str, Any]:
        def place(key: Key) -> dict[str, str]:
            part = self.parts[key.part]
            return key.cell._asdict() | {"target": part.target, "split": part.split}

        return {
            "results": [
                self.summary(key) | {"predictions": result.predictions()}
                for key, result in self.done.items()
            ],
            "skipped": [{"file": each.file, "reason": each.reason} for each in self.skipped],
            "not_run": [place(key) | {"reason": reason} for key, reason in self.blocked.items()],
            "recipe": self.recipe().to_dict(),
            "versions": self.versions,
        }
