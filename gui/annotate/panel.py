"""The right-hand panel: the tier, its classes and their keys, and who is labelling."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QLineEdit, QWidget

from tenor.core.annotation import editing
from tenor.core.annotation.agreement import annotators
from tenor.core.annotation.board import Board
from tenor.core.project.blind import OWN_ORIGINS
from tenor.core.project.records import Class, folded
from tenor.core.project.schemes import classes_of
from tenor.gui import theme
from tenor.gui.annotate.desk import Desk
from tenor.gui.annotate.tier_dialogs import EditTierDialog, NewTierDialog
from tenor.gui.jobs import Job
from tenor.gui.widgets.basic import (
    STRETCH,
    Choice,
    button,
    clear,
    column,
    disable,
    icon_button,
    label,
    row,
    scrolling,
)
from tenor.gui.widgets.dialogs import Dialog, form


class ClassButton(QAbstractButton):
    def __init__(self, shown: Class) -> None:
        super().__init__()
        self.shown, self.count = shown, 0
        self.setAccessibleName(shown.name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedHeight(26)

    def sizeHint(self) -> QSize:
        return QSize(120, 26)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, middle = theme.colours, Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            if self.underMouse() or self.hasFocus():
                painter.setBrush(QColor(colours.hover))
                painter.drawRoundedRect(self.rect(), 4, 4)
            painter.setBrush(QColor(self.shown.colour))
            painter.drawRoundedRect(key := QRectF(2, 2, 22, 22), 4, 4)
            painter.setPen(theme.ink_on(self.shown.colour))
            painter.drawText(key, Qt.AlignmentFlag.AlignCenter, self.shown.key)
            rest = self.rect().adjusted(32, 0, -4, 0)
            name = self.fontMetrics().elidedText(
                self.shown.name, Qt.TextElideMode.ElideRight, rest.width() - 40
            )
            painter.setPen(QColor(colours.text))
            painter.drawText(rest, middle, name)
            painter.setPen(QColor(colours.muted))
            painter.drawText(rest, middle | Qt.AlignmentFlag.AlignRight, f"{self.count:,}")


class Panel(QWidget):
    """`classes_changed` is emitted when the current tier offers other classes or keys."""

    WHY_NO_AGREEMENT = "Agreement shows other people's labels. Leave blind mode first."

    classes_changed = Signal()
    agreement_wanted = Signal()

    def __init__(self, desk: Desk, suggestions: QWidget) -> None:
        super().__init__()
        self._desk = desk
        self._job: Job | None = None
        self._shown: object = None
        self.classes: dict[str, Sequence[Class]] = {}
        self.buttons: list[ClassButton] = []
        self.tier, self.annotator = Choice("Tier"), Choice("Annotator")
        self.tier.setPlaceholderText("No tier")
        self.add = icon_button("plus", "New tier", self.new_tier)
        self.edit = icon_button("pencil-outline", "Edit this tier and its classes", self.edit_tier)
        self.first = button("Add a tier to label on", self.new_tier, "primary")
        self.name = icon_button("account-plus-outline", "New annotator", self._ask_name)
        self.blind = QCheckBox("Blind")
        self.blind.setToolTip("Hide other people's labels, imported labels and suggestions")
        self.agreement = button("Agreement\u2026", self.agreement_wanted.emit, "link")
        self.left = label(role="muted", wrap=True)
        self._keys = column(spacing=1)
        self.setLayout(
            column(
                row((self.tier, 1), self.add, self.edit, spacing=4),
                (scrolling(column(self.first, self._keys, self.left, suggestions, STRETCH)), 1),
                label("Annotator", "heading"),
                row((self.annotator, 1), self.name, spacing=4),
                row(self.blind, STRETCH, self.agreement),
                spacing=6,
            )
        )
        self._later = QTimer(self, singleShot=True, interval=150)
        self._later.timeout.connect(self._count)
        self.tier.activated.connect(lambda: desk.choose_tier(self.tier.value()))
        self.annotator.activated.connect(lambda: self._set("annotator", self.annotator.value()))
        self.blind.clicked.connect(lambda on: self._set("blind", "yes" if on else ""))

    def new_tier(self) -> None:
        NewTierDialog(self, self._desk).open()

    def edit_tier(self) -> None:
        if self._desk.tier:
            EditTierDialog(self, self._desk).open()

    def _set(self, key: str, value: str) -> None:
        self._desk.session.remember(key, value)
        self._desk.session.changed.emit()

    def _ask_name(self) -> None:
        session, name = self._desk.session, QLineEdit()
        unnamed = sum(
            count
            for uses in session.corpus.usage.values()
            for (text, _, author, origin), count in uses.items()
            if text and not author and origin in OWN_ORIGINS
        )
        mine = QCheckBox(f"The {unnamed:,} labels that have no name yet are this person's")

        def add() -> None:
            if typed := " ".join(name.text().split()):
                if mine.isChecked():
                    session.edit(editing.claim, typed)
                self._set("annotator", typed)

        dialog = Dialog(
            self, "New annotator", "Label as this person", add, form({"Name": name}), mine
        )
        mine.setVisible(bool(unnamed))
        dialog.open()

    def refresh(self) -> None:
        desk, session = self._desk, self._desk.session
        corpus = session.corpus
        state = (
            session.project,
            corpus.tiers,
            corpus.schemes,
            desk.tier,
            session.annotator,
            session.blind,
        )
        if state != self._shown:
            self._shown = state
            self.classes = {}
            self.tier.offer(list(corpus.by_tier))
            self.tier.choose(desk.tier)
            self._offer_names([])
            self.blind.setChecked(session.blind)
            self.first.setVisible(not desk.label_tiers())
            disable(
                self.edit, None if desk.tier else "Add a tier first.", self.edit.accessibleName()
            )
            disable(self.agreement, self.WHY_NO_AGREEMENT if session.blind else None)
            self._show_classes(self.classes_on(desk.tier))
        self._later.start()

    def classes_on(self, tier: str) -> Sequence[Class]:
        if tier not in self.classes:
            words = self._desk.board(tier).words
            self.classes[tier] = () if words else classes_of(self._desk.session.corpus, tier)
        return self.classes[tier]

    def _offer_names(self, names: list[str]) -> None:
        me = self._desk.session.annotator
        self.annotator.offer({"": "Unnamed"} | {name: name for name in [*names, me] if name})
        self.annotator.choose(me)

    def _show_classes(self, classes: Sequence[Class]) -> None:
        self.classes[self._desk.tier] = classes
        if list(classes) != [each.shown for each in self.buttons]:
            clear(self._keys)
            self.buttons = [ClassButton(each) for each in classes]
            for each in self.buttons:
                each.clicked.connect(partial(self._label, each.shown.name))
                self._keys.addWidget(each)
            self.classes_changed.emit()

    def _label(self, name: str, _: bool = False) -> None:
        self._desk.label(name)

    def _count(self) -> None:
        """Counting passes over the whole corpus, so it waits for a pause and runs as a job."""
        live = self._desk.board()
        corpus, tier = live.corpus, live.tier

        def work(_: object) -> tuple[Counter[str], Sequence[Class], list[str]]:
            board = Board(corpus, tier, live.annotator, live.blind)
            return (
                board.counts(),
                () if board.words else classes_of(corpus, tier),
                annotators(corpus),
            )

        def show(found: tuple[Counter[str], Sequence[Class], list[str]]) -> None:
            counts, classes, names = found
            if tier == self._desk.tier and corpus is self._desk.session.corpus:
                self._show_classes(classes)
                for each in self.buttons:
                    each.count = counts[folded(each.shown.name)]
                    each.update()
                left = f"{counts['']:,} still to label" if counts[""] else ""
                left = "T types the words of the selected segment." if live.words else left
                self.left.setText(left if tier else "")
                if not self.annotator.view().isVisible():
                    self._offer_names(names)

        session = self._desk.session
        self._job = session.jobs.start(
            "", work, done=show, failed=session.failed.emit, replaces=self._job
        )
