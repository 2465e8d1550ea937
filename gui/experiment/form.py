"""The choices of an experiment."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QLabel, QMenu, QVBoxLayout, QWidget

from tenor.core.features.sets import FEATURE_SETS, sets_in
from tenor.core.features.spec import FeatureSet, TextSet
from tenor.core.learning.choices import AGGREGATES, BALANCES, CLASSIFIERS, FUSIONS
from tenor.core.learning.recipe import Recipe
from tenor.gui.widgets.basic import (
    STRETCH,
    Choice,
    button,
    column,
    disable,
    holding,
    label,
    row,
    scrolling,
)
from tenor.gui.widgets.dialogs import form

_CHUNKS = {5.0: "5 s", 1.0: "1 s", 2.0: "2 s", 3.0: "3 s", 10.0: "10 s", 0.0: "Whole clips"}
_SPLITS = {
    "speakers": "Unseen speakers",
    "speakers:5": "Unseen speakers, 5 folds",
    "holdout:0.2": "One fifth of the speakers",
    "random:10": "Random folds (flatters)",
}
_REDUCTIONS = {
    "none": "None",
    "best:100": "Best 100",
    "best:1000": "Best 1,000",
    "pca:50": "PCA to 50",
}


class Form(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.target = Choice("Predict")
        self.sets = {name: QCheckBox(spec.title) for name, spec in FEATURE_SETS.items()}
        self.states: dict[str, QLabel] = {name: label(role="muted") for name in FEATURE_SETS}
        self.terms = label(role="muted", wrap=True)
        self.chunk, self.aggregate = Choice("Chunks", _CHUNKS), Choice("Aggregation", AGGREGATES)
        self.fusion = Choice("Fusion", {**FUSIONS, "": "None"})
        self.split = Choice("Test on", _SPLITS)
        self.balance, self.reduce = Choice("Balance", BALANCES), Choice("Reduce", _REDUCTIONS)
        self.alone = QCheckBox("Also score each set alone")
        self.alone.setChecked(True)
        self.trim, self.level = (
            QCheckBox("Trim silence at the edges"),
            QCheckBox("Even out the level"),
        )
        self.classifier_button = button("")
        self.classifier_button.setMenu(menu := QMenu(self))
        self.classifiers: dict[str, QAction] = {}
        for name, title in CLASSIFIERS.items():
            self.classifiers[name] = action = menu.addAction(title)
            action.setCheckable(True)
            action.toggled.connect(self._changed)
        method = {
            "Chunks": self.chunk,
            "Aggregate": self.aggregate,
            "Fusion": self.fusion,
            "Classifiers": self.classifier_button,
            "Test on": self.split,
        }
        extras = form({"Balance": self.balance, "Reduce": self.reduce})
        self.more = holding(column(extras, self.alone, self.trim, self.level))
        self.more.hide()
        self.more_button = button("More options", self._toggle_more, "link")
        body = column(
            form({"Predict": self.target}),
            self._family("Sound", [s for s in FEATURE_SETS.values() if not isinstance(s, TextSet)]),
            self._family("Words", [s for s in FEATURE_SETS.values() if isinstance(s, TextSet)]),
            *(self.terms, label("Method", "heading"), form(method)),
            *(self.more_button, self.more, STRETCH),
        )
        self.setLayout(column(scrolling(body)))
        for choice in self.findChildren(Choice):
            choice.currentIndexChanged.connect(self._changed)
        for box in self.findChildren(QCheckBox):
            box.toggled.connect(self._changed)

    def _family(self, title: str, specs: list[FeatureSet]) -> QVBoxLayout:
        lines = (row((self.sets[spec.name], 1), self.states[spec.name]) for spec in specs)
        return column(label(title, "heading"), *lines, spacing=5)

    def _toggle_more(self) -> None:
        self.more.setVisible(self.more.isHidden())
        self.more_button.setText("More options" if self.more.isHidden() else "Fewer options")

    def _ticked(self) -> list[str]:
        return [name for name, box in self.sets.items() if box.isChecked()]

    def _changed(self) -> None:
        chosen = [CLASSIFIERS[name] for name, each in self.classifiers.items() if each.isChecked()]
        self.classifier_button.setText(chosen[0] if len(chosen) == 1 else f"{len(chosen)} chosen")
        disable(self.fusion, None if self._ticked()[1:] else "Tick two feature sets to fuse them.")
        self.terms.setText(" ".join({FEATURE_SETS[name].terms for name in self._ticked()}).strip())
        self.terms.setVisible(bool(self.terms.text()))
        self.changed.emit()

    def offer(self, targets: list[str], columns: list[str]) -> None:
        self.target.offer(targets)
        splits = {f"groups:{name}": f"Unseen {name}" for name in columns}
        splits |= {f"column:{name}": f"As column {name} says" for name in columns}
        self.split.offer(_SPLITS | splits)

    def show_state(self, name: str, state: str, obstacle: str | None) -> None:
        """Say beside a set what using it will take. A set that cannot run is greyed."""
        self.states[name].setText(state)
        if obstacle:
            self.sets[name].setChecked(False)
        spec = FEATURE_SETS[name]
        disable(self.sets[name], obstacle, f"{spec.summary} {spec.terms}")
        self.states[name].setToolTip(self.sets[name].toolTip())

    def recipe(self) -> Recipe | None:
        """Return the choices, or None while no feature set is ticked."""
        features = names = self._ticked()
        if names[1:] and self.fusion.value():
            features = ["+".join(names), *(names if self.alone.isChecked() else ())]
        if not features:
            return None
        return Recipe(
            target=self.target.value() or "",
            features=features,
            classifier=[name for name, each in self.classifiers.items() if each.isChecked()],
            aggregate=self.aggregate.value(),
            fusion=self.fusion.value() or "concat",
            split=self.split.value(),
            balance=self.balance.value(),
            reduce=self.reduce.value(),
            chunk=self.chunk.value(),
            trim=self.trim.isChecked(),
            level=self.level.isChecked(),
        )

    def set_recipe(self, recipe: Recipe) -> None:
        wanted = {spec.name for spec in sets_in(*recipe.features)}
        for name, box in self.sets.items():
            box.setChecked(name in wanted)
        for name, action in self.classifiers.items():
            action.setChecked(name in recipe.classifier)
        fused = len(wanted) < 2 or any("+" in each for each in recipe.features)
        self.fusion.choose(recipe.fusion[0] if fused else "")
        self.aggregate.choose(recipe.aggregate[0])
        for name in ("target", "split", "balance", "reduce", "chunk"):
            getattr(self, name).choose(getattr(recipe, name))
        self.trim.setChecked(recipe.trim)
        self.level.setChecked(recipe.level)
