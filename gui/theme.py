"""Light and dark colours, the style sheet, and icons."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from tenor.core.reports.drawing import Ink, mixed, readable_on

MODES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


@dataclass(frozen=True)
class Colours:
    window: str
    card: str
    raised: str
    hover: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    wrong: str
    good: str


DARK = Colours(
    "#14171B", "#1D2127", "#2B313A", "#363E49", "#3A424E", "#E7EAEE", "#98A2B0",
    "#4C9AFF", "#0B1220", "#F08A3C", "#3ECF9A",
)  # fmt: skip
LIGHT = Colours(
    "#EAEDF1", "#FFFFFF", "#E6EAEF", "#D8DEE6", "#C9D0D9", "#1A1F26", "#5A6573",
    "#1765D1", "#FFFFFF", "#B84A00", "#087F5B",
)  # fmt: skip

colours = LIGHT
"""The colours in use. Read them as `theme.colours` when painting, as they can change."""

# Icons keep these objects and read them at each paint, so they follow a change of theme.
_INKS = {name: QColor() for name in ("text", "muted", "accent", "on_accent", "line")}

_SHEET = """
QMainWindow {{ background: {window}; }}
QDialog {{ background: {card}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QDialog QPushButton:default {{ border-color: {accent}; }}
QDialog QListView, QDialog QTableView {{ border: 1px solid {line}; border-radius: 4px; }}
QFrame#card {{ background: {card}; border-radius: 8px; }}
QScrollArea, QScrollArea > QWidget > QWidget#body {{ background: transparent; border: none; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="heading"] {{ color: {muted}; font-size: 11px; font-weight: 600; }}
QLabel[role="title"] {{ font-size: 15px; font-weight: 600; }}
QLabel[role="figure"] {{ font-size: 24px; font-weight: 600; }}
QLabel[role="error"] {{ color: {wrong}; }}
QFrame#banner {{ background: {raised}; border-left: 3px solid {accent}; border-radius: 4px; }}
QFrame#banner[error="true"] {{ border-left-color: {wrong}; }}
QPushButton, QToolButton, QComboBox {{
    background: {raised}; border: 1px solid transparent; border-radius: 5px; padding: 4px 10px; }}
QToolButton {{ padding: 4px; }}
QPushButton:hover, QToolButton:hover, QComboBox:hover {{ background: {hover}; }}
QPushButton:checked, QToolButton:checked {{ background: {hover}; border-color: {accent}; }}
QPushButton:focus, QToolButton:focus, QComboBox:focus {{ border-color: {accent}; outline: none; }}
QPushButton[role="primary"] {{
    background: {accent}; color: {on_accent}; font-weight: 600; padding: 7px 14px; }}
QPushButton[role="primary"]:focus {{ border-color: {text}; }}
QPushButton[role="link"] {{
    background: transparent; color: {accent}; padding: 2px 0; text-align: left; }}
QPushButton:disabled, QComboBox:disabled {{ color: {muted}; }}
QPushButton[role="primary"]:disabled {{ background: {raised}; color: {muted}; }}
QPushButton::menu-indicator, QComboBox::down-arrow {{
    image: url("{icons}/down.svg"); width: 10px; subcontrol-position: right center; right: 6px; }}
QToolButton::menu-indicator {{ image: none; }}
QComboBox {{ padding-right: 4px; combobox-popup: 0; }}
QComboBox::drop-down {{ border: none; width: 20px; }}
QComboBox QAbstractItemView {{ background: {card}; border: 1px solid {line}; }}
QToolButton#rail {{ background: transparent; color: {muted}; padding: 7px 0; font-size: 11px; }}
QToolButton#rail:hover {{ color: {text}; }}
QToolButton#rail:checked {{ background: {card}; color: {text}; border-color: transparent; }}
QToolButton#rail:focus {{ border-color: {accent}; }}
QLineEdit, QPlainTextEdit, QAbstractSpinBox {{
    background: {window}; border: 1px solid {line}; border-radius: 5px; padding: 4px; }}
QLineEdit:focus, QPlainTextEdit:focus, QAbstractSpinBox:focus {{ border-color: {accent}; }}
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: none; width: 20px; }}
QAbstractSpinBox::up-arrow {{ image: url("{icons}/up.svg"); width: 10px; }}
QAbstractSpinBox::down-arrow {{ image: url("{icons}/down.svg"); width: 10px; }}
QCheckBox:disabled {{ color: {muted}; }}
QCheckBox::indicator, QTableView::indicator {{
    width: 13px; height: 13px; border: 1px solid {muted}; border-radius: 3px; }}
QCheckBox::indicator:checked, QTableView::indicator:checked {{
    background: {accent}; border-color: {accent}; image: url("{icons}/tick.svg"); }}
QCheckBox::indicator:disabled {{ border-color: {line}; }}
QAbstractItemView {{
    background: {card}; border: none; gridline-color: {raised};
    selection-background-color: {hover}; selection-color: {text}; }}
QListView::item {{ padding: 3px; }}
QHeaderView::section, QTableCornerButton::section {{
    background: {card}; color: {muted}; border: none; border-bottom: 1px solid {line};
    padding: 4px 6px; }}
QTabWidget::pane {{ border: none; }}
QTabBar::tab {{ background: transparent; color: {muted}; padding: 5px 9px; }}
QTabBar::tab:selected {{ color: {accent}; border-bottom: 2px solid {accent}; }}
QProgressBar {{ background: {line}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QSplitter::handle, QMenuBar, QStatusBar {{ background: transparent; }}
QMenuBar::item:selected {{ background: {hover}; }}
QStatusBar::item {{ border: none; }}
QToolTip {{ background: {card}; color: {text}; border: 1px solid {line}; padding: 4px; }}
"""


def apply(window: QWidget, mode: str) -> None:
    """Colour a window and its dialogs.

    The style sheet is the window's. Under one for the whole application, Qt would style a widget
    again each time that its page, still being built, wraps it in another.
    """
    global colours
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if mode == "dark" or (mode == "system" and system_is_dark) else LIGHT
    for name, ink in _INKS.items():
        ink.setRgb(QColor(getattr(colours, name)).rgb())
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.window))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText), colours.text),
        ((role.Base,), colours.card),
        ((role.AlternateBase,), colours.window),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
        ((role.PlaceholderText,), colours.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.muted))
    QApplication.setPalette(palette)
    icons = Path(str(files("tenor.resources") / "icons")).as_posix()
    window.setStyleSheet(_SHEET.format(**asdict(colours), icons=icons))


def icon(name: str, ink: str = "text", on: str | None = None) -> QIcon:
    """Return a Material Design icon, such as `play`, in a colour of the theme."""
    inks = {"color": _INKS[ink], "color_on": _INKS[on or ink], "color_disabled": _INKS["line"]}
    return qtawesome.icon(f"mdi6.{name}", **inks)


def ink() -> Ink:
    """Return the theme's colours for a figure."""
    return Ink(colours.card, *(getattr(colours, name) for name in Ink._fields[1:]))


def blend(under: str | QColor, over: str | QColor, share: float) -> QColor:
    return QColor(mixed(QColor(under).name(), QColor(over).name(), share))


def ink_on(background: str | QColor) -> QColor:
    """Return the text colour that reads best on a background."""
    return QColor(readable_on(QColor(background).name()))
