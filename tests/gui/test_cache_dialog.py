from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDoubleSpinBox

from tenor.core import extract_features
from tenor.core.features.cache import cache_limit, cache_size


def ask(ui):
    actions = ui.window.findChildren(QAction)
    next(each for each in actions if "&cache" in each.text()).trigger()
    return ui.dialog()


def test_the_cache_is_cleared_and_limited_from_the_menu(ui, empty_cache):
    extract_features("demo", "mrcg")
    assert cache_size() > 2e6
    ask(ui)
    ui.answer("Clear now")
    ui.settle()
    assert cache_size() < 2e5
    box = ask(ui).findChild(QDoubleSpinBox)
    box.selectAll()
    ui.type(box, "12")
    ui.answer("Set the limit")
    ui.settle()
    assert cache_limit() == 12e9
    assert ask(ui).findChild(QDoubleSpinBox).value() == 12
