import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QTabBar,
    QTableView,
    QWidget,
)

from tenor.core.pretrained.hub import HubFile
from tenor.gui.window import PAGES

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit)


def controls(page):
    """List the visible controls, without the parts that Qt builds them from."""
    found = [each for each in page.findChildren(QWidget) if isinstance(each, CONTROLS)]
    inner = (QAbstractSpinBox, QComboBox, QLineEdit, QTabBar, QTableView)
    return [
        c
        for c in found
        if c.isVisible() and not isinstance(c, QHeaderView) and not isinstance(c.parent(), inner)
    ]


@pytest.mark.parametrize("name", PAGES)
def test_every_page_fits_1280_by_720_and_every_control_has_a_name_and_a_tab_stop(ui, name):
    ui.open_demo()
    found = controls(ui.page(name))
    assert (ui.window.width(), ui.window.height()) == (1280, 720)
    assert ui.window.minimumSizeHint().width() <= 1280
    assert len(found) > 2
    for each in found:
        title = each.accessibleName() or (isinstance(each, QAbstractButton) and each.text())
        assert title, f"{type(each).__name__} in {type(each.parent()).__name__}"
        assert each.focusPolicy() & Qt.FocusPolicy.TabFocus, title
        assert each.isEnabled() or each.toolTip(), f"{title} does not say why it is disabled"


@pytest.mark.parametrize("name", PAGES)
def test_tab_goes_round_every_control_of_a_page(ui, name):
    ui.open_demo()
    page = ui.page(name)
    wanted = {each for each in controls(page) if each.isEnabled()}
    for _ in range(3 * len(wanted) + 20):
        ui.press("Tab")
        wanted.discard(QApplication.focusWidget())
    assert not [each.accessibleName() or each.text() for each in wanted]


def test_the_window_asks_before_a_download_and_states_its_size(ui, emodb, monkeypatch):
    ui.open_folder(emodb)
    monkeypatch.setattr(HubFile, "on_disk", lambda _: None)
    monkeypatch.setattr(HubFile, "fetch", lambda *_: pytest.fail("It did not wait for a yes."))
    ui.click(ui.window.page("Data").run)
    assert "Whisper base (290 MB)" in ui.dialog().text()
    ui.answer("Cancel")
    ui.settle()
    assert ui.window.page("Experiment").result() is None
