"""Small parts, made the same way on every page. Text given to them is never read as mark-up."""

import html
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QIcon,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPixmap,
    QShortcut,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from tenor.gui import theme

STRETCH = None
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or layout, alone or with its stretch; or `STRETCH`, for empty room."""


def tip(text: str) -> str:
    """Make text safe for a tool tip, which would otherwise guess whether it is HTML."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def key_names(text: str) -> str:
    """Name the keys in a text as this system's keyboards do. On a Mac, Qt's Ctrl is Cmd."""
    if sys.platform.startswith("darwin"):
        for key, name in (("Ctrl", "Cmd"), ("Alt", "Option"), ("Backspace", "Delete")):
            text = text.replace(key, name)
    return text


def no_mnemonic(text: str) -> str:
    """Keep an ampersand in a button or a menu."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """`role` is one of muted, heading, title, figure and error."""
    made = QLabel(text.upper() if role == "heading" else text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setWordWrap(wrap)
    return made


class Elided(QLabel):
    """One line that is cut short where there is no room, and shown whole in its tool tip."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def button(
    text: str, act: Callable[[], Any] | None = None, role: str = "", icon: str = ""
) -> QPushButton:
    """`role` is primary or link."""
    made = QPushButton(no_mnemonic(text))
    made.setProperty("role", role)
    made.setAutoDefault(False)
    if icon:
        made.setIcon(theme.icon(icon, {"primary": "on_accent", "link": "accent"}.get(role, "text")))
    if act:
        made.clicked.connect(lambda: act())
    return made


def icon_button(icon: str, name: str, act: Callable[[], Any] | None = None) -> QToolButton:
    made = QToolButton()
    made.setIcon(theme.icon(icon))
    made.setIconSize(QSize(18, 18))
    made.setToolTip(tip(name))
    made.setAccessibleName(name)
    if act:
        made.clicked.connect(lambda: act())
    return made


def on_key(widget: QWidget, key: str, act: Callable[[], Any]) -> None:
    """Act on a key while the widget itself has the focus."""
    QShortcut(QKeySequence(key), widget, act).setContext(Qt.ShortcutContext.WidgetShortcut)


def disable(widget: QWidget, why: str | None, otherwise: str = "") -> None:
    """Disable a control and say why, or with no reason, enable it."""
    widget.setEnabled(not why)
    widget.setToolTip(tip(why or otherwise))


def dot(colour: str) -> QIcon:
    image = QPixmap(32, 32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(6, 6, 20, 20)
    return QIcon(image)


class DropDown(QComboBox):
    """The wheel passes over it, to scroll the panel that it is on."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Number(QSpinBox):
    """A whole number, which the wheel passes over too."""

    def __init__(self, least: int, most: int) -> None:
        super().__init__(minimum=least, maximum=min(most, 2**31 - 1))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Choice(DropDown):
    """A drop-down list of values, each shown by its title."""

    def __init__(self, name: str, options: Mapping[Any, str] | Iterable[str] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)
        self.values: list[Any] = []
        self.offer(options)

    def offer(self, options: Mapping[Any, str] | Iterable[str]) -> None:
        """Replace the options without a signal, keeping the value if it is still among them."""
        titles = options if isinstance(options, Mapping) else {each: each for each in options}
        value = self.value()
        with QSignalBlocker(self):
            self.clear()
            self.values = list(titles)
            self.addItems(list(titles.values()))
            self.choose(value)
        widest = max(map(self.fontMetrics().horizontalAdvance, titles.values()), default=0)
        self.view().setMinimumWidth(min(widest + 40, 600))

    def value(self) -> Any:
        return self.values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def choose(self, value: Any) -> None:
        if value in self.values:
            self.setCurrentIndex(self.values.index(value))


def _filled(layout: QBoxLayout, parts: Iterable[Part], spacing: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for each in parts:
        part, stretch = each if isinstance(each, tuple) else (each, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)


def row(*parts: Part, spacing: int = 8) -> QHBoxLayout:
    _filled(layout := QHBoxLayout(), parts, spacing)
    return layout


def column(*parts: Part, spacing: int = 8) -> QVBoxLayout:
    _filled(layout := QVBoxLayout(), parts, spacing)
    return layout


def holding(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def card(*parts: Part, width: int = 0) -> QFrame:
    """A rounded panel with its parts in a column."""
    made = QFrame()
    made.setObjectName("card")
    made.setLayout(layout := column(*parts))
    layout.setContentsMargins(12, 12, 12, 12)
    if width:
        made.setFixedWidth(width)
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    body = holding(layout)
    body.setObjectName("body")
    area = QScrollArea()
    area.setWidget(body)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


class Banner(QFrame):
    """A message beside its cause. It takes no room while it has none."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._label = label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._label.setMinimumWidth(60)
        self.setLayout(layout := row((self._label, 1)))
        layout.setContentsMargins(10, 6, 8, 6)
        self.hide()

    def text(self) -> str:
        return self._label.text()

    def show_note(self, text: str, *, error: bool = False) -> None:
        self._label.setText(text)
        self.setProperty("error", error)
        self.style().polish(self)
        self.setVisible(bool(text))

    def show_error(self, text: str) -> None:
        self.show_note(text, error=True)

    def clear(self) -> None:
        self.show_note("")


def empty_state(title: str, advice: str, *buttons: QWidget) -> QFrame:
    """A card that says what to do next."""
    texts = label(title, "title"), label(advice, "muted", wrap=True)
    for each in texts:
        each.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return card(STRETCH, *texts, row(STRETCH, *buttons, STRETCH), STRETCH)
