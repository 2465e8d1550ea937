"""Make a tier, and edit its name and classes."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from tenor.core.annotation import tiers
from tenor.core.errors import TenorError
from tenor.core.project.records import FREE_TEXT, Class, tier_spelling
from tenor.core.project.schemes import classes_of, coloured
from tenor.gui.annotate.desk import Desk
from tenor.gui.widgets.basic import STRETCH, Choice, button, dot, holding, key_names, label, row
from tenor.gui.widgets.dialogs import Dialog, form

_KEPT = Qt.ItemDataRole.UserRole


class NewTierDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        self._desk = desk
        corpus = desk.session.corpus
        offered = {
            name: f"{name}: {', '.join(each.name for each in classes)}"[:80]
            for name, classes in tiers.schemes_on_offer(corpus).items()
        }
        self.scheme = Choice("Holds", {**offered, "": "Classes of my own", FREE_TEXT: "Words"})
        advice = label("A tier is a row under the sound, which holds segments and their labels.")
        self.name, self.classes = QLineEdit(), QLineEdit(placeholderText="calm, tense, amused")
        self._form = form({"Holds": self.scheme, "Classes": self.classes, "Name": self.name})
        super().__init__(parent, "New tier", "Add", self._add, advice, self._form)
        self.setMinimumWidth(600)
        self.scheme.currentIndexChanged.connect(self._scheme_chosen)
        self.scheme.choose(next((name for name in offered if not corpus.tier(name)), ""))
        self._scheme_chosen()

    def _scheme_chosen(self) -> None:
        scheme = self.scheme.value()
        self._form.setRowVisible(self.classes, not scheme)
        if not self.name.isModified():
            self.name.setText({"": "label", FREE_TEXT: "transcript"}.get(scheme, scheme))

    def _add(self) -> None:
        session = self._desk.session
        scheme = self.scheme.value() or self.classes.text().replace(";", ",").split(",")
        tiers.add_tier(session.editable(), self.name.text(), scheme)
        self._desk.tier = session.corpus.tiers[-1].name
        session.changed.emit()


class EditTierDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        self._desk, self._words = desk, desk.board().words
        self.name = QLineEdit(desk.tier)
        self.table = table = QTableWidget(0, 3)
        table.setAccessibleName("Classes")
        table.setHorizontalHeaderLabels(["Class", "Key", "Colour"])
        table.verticalHeader().hide()
        table.setTabKeyNavigation(False)
        table.setEditTriggers(table.EditTrigger.AllEditTriggers & ~table.EditTrigger.CurrentChanged)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.setMinimumHeight(260)
        table.itemActivated.connect(self._pick_colour)
        for each in () if self._words else classes_of(desk.session.corpus, desk.tier):
            self._append(each.name, each)
        advice = "Renaming a class changes every label. To merge two, give them the same name."
        classes = (
            table,
            holding(row(button("Add a class", self._add), button("Drop it", self._drop), STRETCH)),
            label(advice, "muted", wrap=True),
        )
        remove = row(button("Remove this tier and its labels", self._remove, "link"), STRETCH)
        parts = form({"Name": self.name}), *(() if self._words else classes), remove
        super().__init__(parent, f"Edit {desk.tier}", "Apply", self._apply, *parts)

    def _append(self, old: str, new: Class) -> None:
        self.table.insertRow(line := self.table.rowCount())
        name, colour = QTableWidgetItem(new.name), QTableWidgetItem(dot(new.colour), new.colour)
        name.setData(_KEPT, old)
        colour.setFlags(colour.flags() & ~Qt.ItemFlag.ItemIsEditable)
        for i, item in enumerate((name, QTableWidgetItem(new.key), colour)):
            self.table.setItem(line, i, item)

    def _rows(self) -> list[tuple[str, Class]]:
        lines = (
            [self.table.item(line, i) for i in range(3)] for line in range(self.table.rowCount())
        )
        return [
            (name.data(_KEPT), Class(name.text(), colour.text(), key.text().strip().upper()))
            for name, key, colour in lines
            if name and key and colour
        ]

    def _add(self) -> None:
        used = {each for _, new in self._rows() for each in new}
        fresh = coloured([""] * 12)
        colour = next((each.colour for each in fresh if each.colour not in used), fresh[0].colour)
        key = next((each.key for each in fresh if each.key not in used), "")
        self._append("", Class("", colour, key))
        self.table.setCurrentCell(self.table.rowCount() - 1, 0)
        self.table.edit(self.table.currentIndex())

    def _drop(self) -> None:
        self.table.removeRow(self.table.currentRow())

    def _pick_colour(self, item: QTableWidgetItem) -> None:
        if (
            item.column() == 2
            and (new := QColorDialog.getColor(QColor(item.text()), self)).isValid()
        ):
            item.setText(new.name())
            item.setIcon(dot(new.name()))

    def _apply(self) -> None:
        desk, rows = self._desk, None if self._words else self._rows()
        for _, each in rows or ():
            if each.key in desk.reserved_keys or len(each.key) > 1:
                taken = " ".join(sorted(desk.reserved_keys))
                raise TenorError(f"A key is one digit or letter. These are in use already: {taken}")
        tiers.edit_tier(desk.session.editable(), desk.tier, self.name.text(), rows)
        desk.tier, desk.suggestions = tier_spelling(self.name.text()), {}
        desk.session.changed.emit()

    def _remove(self) -> None:
        said = self._desk.session.saying(key_names("The tier was removed. Ctrl+Z brings it back."))
        self._desk.session.long_edit(tiers.remove_tier, self._desk.tier, then=said)
        self.reject()
