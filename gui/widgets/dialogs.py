"""Questions to the user."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QFormLayout, QMessageBox, QWidget

from tenor.core.errors import Skipped, TenorError
from tenor.gui.widgets.basic import STRETCH, Banner, Part, button, column, label, row

_MOST_LISTED = 500


def _box(parent: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def confirm(
    parent: QWidget, title: str, text: str, yes: str, then: Callable[[], Any], loses: bool = False
) -> None:
    """Ask, and call `then` if the user agrees. If that `loses` something, Enter declines."""
    box = _box(parent, title, text)
    agree = box.addButton(yes, QMessageBox.ButtonRole.AcceptRole)
    decline = box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(decline if loses else agree)
    box.accepted.connect(then)
    box.open()


def tell(parent: QWidget, title: str, text: str, details: Iterable[Skipped | str] = ()) -> None:
    lines = [each if isinstance(each, str) else f"{each.file}: {each.reason}" for each in details]
    box = _box(parent, title, "\n\n".join([text, *lines[:4]]))
    if lines[4:]:
        box.setDetailedText("\n".join(lines[:_MOST_LISTED]))
    box.open()


def after_download(parent: QWidget, sizes: Mapping[str, int], then: Callable[[], Any]) -> None:
    """Call `then`, asking first if any of these models has bytes left to download."""
    needed = [f"{name} ({size / 1e6:,.0f} MB)" for name, size in sizes.items() if size]
    if not needed:
        then()
        return
    text = (
        f"Tenor needs to download {' and '.join(needed)} from huggingface.co, once.\n\n"
        "Your recordings stay on this computer."
    )
    confirm(parent, "Download a model", text, "Download", then)


def pick_folder(parent: QWidget, title: str) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title)
    return Path(chosen) if chosen else None


def pick_files(parent: QWidget, title: str, kinds: str = "") -> list[Path]:
    return [Path(each) for each in QFileDialog.getOpenFileNames(parent, title, filter=kinds)[0]]


def pick_file(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    chosen = QFileDialog.getOpenFileName(parent, title, filter=kinds)[0]
    return Path(chosen) if chosen else None


def pick_new_file(parent: QWidget, title: str, name: str | Path, kinds: str = "") -> Path | None:
    """Ask where to save. A name typed without an extension gets the suggested name's."""
    chosen = QFileDialog.getSaveFileName(parent, title, str(name), kinds)[0]
    if chosen and not Path(chosen).suffix:
        chosen += Path(name).suffix
        if Path(chosen).exists():  # The dialog asked about another name, so ask about this one.
            return pick_new_file(parent, title, chosen, kinds)
    return Path(chosen) if chosen else None


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    """Lay out controls beside their names, which also name them for screen readers."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, widget in fields.items():
        widget.setAccessibleName(widget.accessibleName() or name)
        layout.addRow(title := label(name, "muted"), widget)
        title.setMinimumHeight(22)  # Else Qt sets it above the middle of its control.
    return layout


class Dialog(QDialog):
    """Parts over Cancel and one button. If `act` raises `TenorError`, the dialog says why."""

    def __init__(
        self, parent: QWidget, title: str, yes: str, act: Callable[[], Any], *parts: Part
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(420)
        self._act = act
        self.banner = Banner()
        self.yes = button(yes, self.accept, "primary")
        self.yes.setDefault(True)
        buttons = row(STRETCH, button("Cancel", self.reject), self.yes)
        self.setLayout(layout := column(*parts, self.banner, buttons, spacing=10))
        layout.setContentsMargins(16, 16, 16, 16)

    def accept(self) -> None:
        try:
            self._act()
        except TenorError as error:
            self.banner.show_error(str(error))
        else:
            super().accept()
