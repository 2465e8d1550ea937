"""The choices of an experiment: a recipe, or the user's own."""

from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from tenor.core.errors import TenorError
from tenor.core.experiments.design import (
    Design,
    known_recipes,
    load_design,
    recipe_folder,
    save_design,
)
from tenor.core.features.sets import sets_in
from tenor.core.learning.choices import AGGREGATES, BALANCES, FUSIONS, LAYERS, titles
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.learning.recipe import OPTIONS, Recipe
from tenor.core.learning.splits import Split
from tenor.core.project.consensus import MAJORITY, SETTLED
from tenor.gui.experiment.controls import SetList, Several
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import (
    STRETCH,
    Choice,
    Number,
    button,
    column,
    holding,
    icon_button,
    label,
    row,
    scrolling,
)

_CHUNKS = {5.0: "5 s", 1.0: "1 s", 2.0: "2 s", 3.0: "3 s", 10.0: "10 s", 0.0: "Whole clips"}
_RANDOM = "random:10"
_SPLITS = {
    "speakers": "Unseen speakers",
    "speakers:each": "Each speaker in turn",
    "speakers:5": "Unseen speakers, 5 folds",
    "holdout:0.2": "One fifth of the speakers",
    "partitions:dev": "The dev partition",
    "partitions:test": "The test partition",
    _RANDOM: "Random folds (flatters)",
}
_REDUCTIONS = {
    "none": "None",
    "best:100": "Best 100",
    "best:1000": "Best 1,000",
    "pca:50": "PCA to 50",
}
_KINDS = "Recipes (*.toml)"


class Form(QWidget):
    """Attributes:
    crossing: the design's fields that name another corpus to test on and rename classes.
    """

    changed = Signal()
    failed = Signal(str)
    said = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.crossing: dict[str, Any] = {}
        self._loaded: Design | None = None
        self._opened: dict[str, str] = {}
        self._targets: list[str] = []
        self._columns: list[str] = []
        self._suggested = False
        self.recipes, self.target = Choice("Recipe"), Choice("Predict")
        self.recipe_menu = icon_button("dots-horizontal", "Open or save a recipe")
        self.recipe_menu.setMenu(menu := QMenu(self))
        self.recipe_menu.setPopupMode(self.recipe_menu.ToolButtonPopupMode.InstantPopup)
        menu.addAction("Open a recipe\u2026", lambda: self._try(self._open))
        menu.addAction("Save as a recipe\u2026", lambda: self._try(self._save))
        self.about = label(role="muted", wrap=True)
        self.cross = button("", role="link")
        self.custom = self._custom()
        chooser = holding(row((self.recipes, 1), self.recipe_menu, spacing=4))
        top = dialogs.form({"Recipe": chooser, "Predict": self.target})
        body = column(top, self.about, self.custom, self.cross, STRETCH)
        self.setLayout(column(scrolling(body)))
        self._list_recipes()
        self.recipes.currentIndexChanged.connect(lambda: self._try(self._load))
        for choice in (self.target, *self.custom.findChildren(Choice)):
            choice.currentIndexChanged.connect(self._changed)
        self.sets.changed.connect(self._changed)
        for each in self.findChildren(Several):
            each.changed.connect(self._changed)
        for box in self.more.findChildren(QCheckBox):
            box.toggled.connect(self._changed)
        for number in self.numbers.values():
            number.valueChanged.connect(self._changed)
        self._changed()

    def _custom(self) -> QWidget:
        self.sets = SetList()
        self.chunk, self.split = Choice("Chunks", _CHUNKS), Choice("Test on", _SPLITS)
        self.aggregate, self.fusion = (
            Several("Aggregation", titles(AGGREGATES)),
            Several("Fusion", titles(FUSIONS)),
        )
        self.classifier = Several("Classifiers", titles(CLASSIFIERS))
        self.layers, self.labels = (
            Several("Whisper's layers", titles(LAYERS)),
            Choice("Whose labels"),
        )
        self.balance, self.reduce = (
            Choice("Balance", titles(BALANCES)),
            Choice("Reduce", _REDUCTIONS),
        )
        titled = {name: option for name, option in OPTIONS.items() if option.title}
        self.numbers = {name: Number(*each.bounds) for name, each in titled.items() if each.bounds}
        self.alone = QCheckBox("Also score each set alone")
        self.alone.setChecked(True)
        self.pairs = QCheckBox("Also fuse each pair of sets")
        self.pick = QCheckBox("Also score picking the winner")
        self.random = QCheckBox("Show random folds beside")
        self.switches = {name: QCheckBox(o.title) for name, o in titled.items() if not o.bounds}
        method = {
            "Chunks": self.chunk,
            "Aggregate": self.aggregate,
            "Fusion": self.fusion,
            "Classifiers": self.classifier,
            "Test on": self.split,
        }
        extras = {
            "Balance": self.balance,
            "Reduce": self.reduce,
            "Whisper": self.layers,
            "Labels": self.labels,
            **{titled[name].title: number for name, number in self.numbers.items()},
        }
        boxes = self.alone, self.pairs, self.pick, self.random, *self.switches.values()
        self._method, self._extras = dialogs.form(method), dialogs.form(extras)
        self.more = holding(column(*boxes, self._extras, spacing=6))
        self.more.hide()
        self.more_button = button("More options", self._toggle_more, "link")
        parts = label("Method", "heading"), self._method, self.more_button, self.more
        return holding(column(self.sets, *parts, spacing=6))

    def _toggle_more(self) -> None:
        self.more.setVisible(self.more.isHidden())
        self.more_button.setText("More options" if self.more.isHidden() else "Fewer options")

    def _try(self, act: Callable[[], None]) -> None:
        try:
            act()
        except TenorError as error:
            if not self._loaded:
                self.recipes.choose("")
            self.failed.emit(str(error))

    def _list_recipes(self) -> None:
        built_in = {"atmaja2020": "Atmaja 2020", "haider2019": "Haider 2019", "auto": "Auto"}
        known = {str(path): built_in.get(name, name) for name, path in known_recipes().items()}
        self.recipes.offer({"": "Custom"} | known | self._opened)

    def choose_recipe(self, path: Path) -> None:
        if path not in known_recipes().values():
            self._opened[str(path)] = path.stem
        self._list_recipes()
        self.recipes.choose("")
        self.recipes.choose(str(path))

    def _load(self) -> None:
        self._loaded = None
        self._loaded = load_design(path) if (path := self.recipes.value()) else None
        self._offer_targets()
        self.target.choose("")
        self._changed()

    def _open(self) -> None:
        if path := dialogs.pick_file(self, "Open a recipe", f"{_KINDS};;All files (*)"):
            self.choose_recipe(path)

    def _save(self) -> None:
        design = self.design()
        name = recipe_folder() / "My recipe.toml"
        if path := dialogs.pick_new_file(self, "Save the recipe", name, _KINDS):
            save_design(design.changed(title=path.stem), path)
            self._opened[str(path)] = path.stem
            self._list_recipes()
            self.said.emit(f"Saved {path}")

    def _changed(self) -> None:
        crossed = self.crossing.get("test_on")
        self._offer_splits()
        self._show_what_applies(bool(crossed))
        self.custom.setVisible(not self._loaded)
        self.about.setVisible(bool(self._loaded))
        if design := self._loaded:
            sets_used = ", ".join(spec.title for spec in sets_in(*design.feature_names()))
            terms = {spec.terms for spec in sets_in(*design.feature_names())}
            lines = design.about, f"Features: {sets_used or 'the default'}.", *sorted(terms)
            self.about.setText("\n\n".join(filter(None, lines)))
        text = "Another corpus, or other classes\u2026"
        if self.crossing:
            text = (
                f"Testing on {Path(crossed).name[:22]}\u2026"
                if crossed
                else "Classes renamed\u2026"
            )
        self.cross.setText(text.replace("&", "&&"))
        self.changed.emit()

    def _show_what_applies(self, crossed: bool) -> None:
        """An option that would change nothing is not shown."""
        sets, classifiers = sets_in(*self.sets.ticked()), self.classifier.values()
        several = max(len(sets), len(classifiers), len(self.aggregate.values())) > 1
        for box, applies in (
            (self.alone, len(sets) > 1),
            (self.pairs, len(sets) > 2),
            (self.pick, several or self.pick.isChecked()),
            (self.random, not crossed),
            (self.switches["score_suggested"], self._suggested),
        ):
            box.setVisible(applies)
        self._method.setRowVisible(self.fusion, len(sets) > 1)
        self._method.setRowVisible(self.split, not crossed)
        self._extras.setRowVisible(self.layers, any(spec.lower_columns for spec in sets))
        self._extras.setRowVisible(self.labels, self.labels.count() > 2)
        for name, number in self.numbers.items():
            self._extras.setRowVisible(number, OPTIONS[name].classifier in ("", *classifiers))

    def _offer_splits(self) -> None:
        columns = [name for name in self._columns if name != self.target.value()]
        splits = {f"groups:{name}": f"Unseen {name}" for name in columns}
        splits |= {f"column:{name}": f"As column {name} says" for name in columns}
        if list(_SPLITS | splits) != self.split.values:
            self.split.offer(_SPLITS | splits)

    def set_crossing(self, crossing: dict[str, Any]) -> None:
        self.crossing = {name: value for name, value in crossing.items() if value}
        self._changed()

    def offer(
        self, targets: list[str], columns: list[str], annotators: list[str], suggested: bool
    ) -> None:
        """`suggested` says whether any label was accepted from a model."""
        self._targets, self._columns, self._suggested = targets, columns, suggested
        self._offer_targets()
        self._offer_splits()
        whose = {MAJORITY: "The majority's", SETTLED: "Settled ones"}
        self.labels.offer(whose | {name: name for name in annotators})
        self._show_what_applies(bool(self.crossing.get("test_on")))

    def _offer_targets(self) -> None:
        """A recipe's own targets come first, where the project has them."""
        options = {name: name for name in self._targets}
        if design := self._loaded:
            wanted = {
                r.target for t in design.tables for r in design.recipes(t, design.usual_targets)
            }
            own = [name for name in self._targets if name.lower() in map(str.lower, wanted)]
            if own and (design.usual_targets or len(own) == len(wanted)):
                options = {"": " and ".join(own)} | options
        self.target.offer(options)

    def _features(self) -> list[str]:
        names = self.sets.ticked()
        if not names:
            raise TenorError("Tick at least one feature set.")
        if not (names[1:] and self.fusion.values()):
            return names
        pairs = map("+".join, combinations(names, 2)) if self.pairs.isChecked() else ()
        alone = names if self.alone.isChecked() else ()
        return list(dict.fromkeys([*alone, *pairs, "+".join(names)]))

    def design(self) -> Design:
        """Return the choices. Raise `TenorError` if they do not make an experiment."""
        target = {"target": self.target.value()} if self.target.value() else {}
        if self._loaded:
            return self._loaded.changed(**target, **self.crossing)
        splits = dict.fromkeys([self.split.value(), *[_RANDOM] * self.random.isChecked()])
        choices = {
            "features": self._features(),
            "fusion": self.fusion.values() or ["concat"],
            "pick": "best" if self.pick.isChecked() else "none",
            "split": list(splits) if len(splits) > 1 else self.split.value(),
            "labels": self.labels.value() or MAJORITY,
        }
        choices |= {n: getattr(self, n).values() for n in ("classifier", "aggregate", "layers")}
        choices |= {n: getattr(self, n).value() for n in ("balance", "reduce", "chunk")}
        choices |= {name: box.isChecked() for name, box in self.switches.items()}
        choices |= {name: number.value() for name, number in self.numbers.items()}
        plain = Recipe().to_dict()
        differing = {name: value for name, value in choices.items() if value != plain[name]}
        return Design(choices=target | differing, **self.crossing)

    def set_design(self, design: Design) -> None:
        """Show a design that this form made."""
        first, *others = design.recipes(design.tables[0])
        self.set_recipe(first)
        sizes = {len(sets_in(each)) for each in first.features}
        self.alone.setChecked(1 in sizes)
        self.pairs.setChecked(2 in sizes and max(sizes) > 2)
        self.random.setChecked(any(Split.parse(each.split).kind == "random" for each in others))
        self.set_crossing({n: getattr(design, n) for n in ("test_on", "test_target", "classes")})

    def set_recipe(self, recipe: Recipe) -> None:
        self.recipes.choose("")
        sizes = [len(sets_in(each)) for each in recipe.features]
        names = [spec.name for spec in sets_in(*recipe.features)]
        self.sets.choose(names)
        fused = len(names) < 2 or max(sizes) > 1
        self.fusion.choose(recipe.fusion if fused else ())
        self.pick.setChecked(recipe.pick != "none")
        for name in ("classifier", "aggregate", "layers", "target", "split", "balance", "reduce"):
            getattr(self, name).choose(getattr(recipe, name))
        self.chunk.choose(recipe.chunk)
        self.labels.choose(recipe.labels)
        for name, box in self.switches.items():
            box.setChecked(getattr(recipe, name))
        for name, number in self.numbers.items():
            number.setValue(getattr(recipe, name))
