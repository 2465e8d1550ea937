"""The parts of the form: a menu of ticks, and the list of feature sets."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, Qt
from PySide6.QtWidgets import QCheckBox, QLabel, QMenu, QSizePolicy, QWidget

from tenor.core.features.sets import FEATURE_SETS, TABLE_PREFIX, set_named
from tenor.core.features.spec import FeatureSet
from tenor.gui.widgets.basic import (
    DropDown,
    button,
    column,
    disable,
    holding,
    label,
    no_mnemonic,
    row,
)
from tenor.gui.widgets.dialogs import pick_file

_USUAL = ("whisper-base", "whisper-small", "mrcg", "librosa", "compare", "words", "sentence")
_LONGEST = 24


class _StayingMenu(QMenu):
    """Stays open while its entries are ticked, by the mouse or the space bar."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if action := self.actionAt(event.position().toPoint()):
            action.trigger()
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (action := self.activeAction()):
            action.trigger()
        else:
            super().keyPressEvent(event)


class Several(DropDown):
    """A drop-down list in which any number of values can be ticked."""

    changed = Signal()

    def __init__(self, name: str, options: Mapping[str, str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.addItem("")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.menu = _StayingMenu(self)
        self.ticks = {value: self.menu.addAction(title) for value, title in options.items()}
        for action in self.ticks.values():
            action.setCheckable(True)
            action.toggled.connect(self._changed)
        self._changed()

    def showPopup(self) -> None:
        self.menu.setMinimumWidth(self.width())
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def values(self) -> list[str]:
        return [value for value, action in self.ticks.items() if action.isChecked()]

    def choose(self, values: Collection[str]) -> None:
        for value, action in self.ticks.items():
            action.setChecked(value in values)

    def _changed(self) -> None:
        titles = [self.ticks[value].text() for value in self.values()]
        text = ", ".join(titles) or "None"
        self.setAccessibleDescription(text)
        self.setItemText(0, text if len(text) <= _LONGEST else f"{len(titles)} chosen")
        self.changed.emit()


class SetList(QWidget):
    """A box for each feature set. The less usual ones are folded away until they are wanted."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self.states: dict[str, QLabel] = {}
        self._lines: dict[str, QWidget] = {}
        self._unfolded = False
        self._families = {reads: column(spacing=4) for reads in ("sound", "text", "table")}
        self.more = button("", self._fold, "link")
        self.add_table = button("Add my own table\u2026", self._ask_table, "link")
        self.add_table.setToolTip("A CSV or ARFF table of features, with a row for each file")
        self._terms = label(role="muted", wrap=True)
        self._terms.hide()
        parts = (
            *(label("Sound", "heading"), self._families["sound"]),
            *(label("Words", "heading"), self._families["text"], self._families["table"]),
            *(row(self.more, None, self.add_table), self._terms),
        )
        for spec in FEATURE_SETS.values():
            self._add(spec)
        self.setLayout(column(*parts, spacing=4))
        self._show()

    def _add(self, spec: FeatureSet) -> None:
        self.boxes[spec.name] = box = QCheckBox(no_mnemonic(spec.title))
        box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        box.toggled.connect(self._toggled)
        self.states[spec.name] = state = label(role="muted")
        self._lines[spec.name] = line = holding(row((box, 1), state))
        family = self._families[spec.reads]
        if spec.reads == "table" and not family.count():
            family.addWidget(label("My tables", "heading"))
        family.addWidget(line)

    def _ask_table(self) -> None:
        if path := pick_file(self, "A table of features", "Tables (*.csv *.tsv *.arff)"):
            self.choose([*self.ticked(), f"{TABLE_PREFIX}{path}"])

    def _fold(self) -> None:
        self._unfolded = not self._unfolded
        self._show()

    def _show(self) -> None:
        hidden = 0
        for name, line in self._lines.items():
            wanted = name in _USUAL or name not in FEATURE_SETS or self.boxes[name].isChecked()
            line.setVisible(wanted or self._unfolded)
            hidden += not wanted
        self.more.setText("Fewer sets" if self._unfolded else f"{hidden} more")

    def _toggled(self) -> None:
        self._terms.setText(" ".join({set_named(name).terms for name in self.ticked()}).strip())
        self._terms.setVisible(bool(self._terms.text()))
        self.changed.emit()

    def ticked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    def choose(self, names: Collection[str]) -> None:
        for name in names:
            if name not in self.boxes:
                self._add(set_named(name))
        self._tick(names)
        self._show()

    def _tick(self, names: Collection[str]) -> None:
        """Tick just these, and signal once: with pairs of many sets, each signal is slow."""
        before = self.ticked()
        for name, box in self.boxes.items():
            with QSignalBlocker(box):
                box.setChecked(name in names)
        if self.ticked() != before:
            self._toggled()

    def show_states(self, states: Mapping[str, tuple[str, str | None]]) -> None:
        """Say beside each set what using it will take. One with an obstacle is greyed."""
        for name, (state, obstacle) in states.items():
            spec = set_named(name)
            self.states[name].setText(state)
            disable(self.boxes[name], obstacle, f"{spec.summary} {spec.terms}")
            self.states[name].setToolTip(self.boxes[name].toolTip())
        self._tick([name for name in self.ticked() if not (name in states and states[name][1])])
