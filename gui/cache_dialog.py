"""The feature cache: its size, its limit, and clearing it."""

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from tenor.core.features.cache import cache_limit, cache_size, clear_cache, set_cache_limit
from tenor.gui.jobs import Work
from tenor.gui.session import Session
from tenor.gui.widgets.basic import STRETCH, button, label, row
from tenor.gui.widgets.dialogs import Dialog, form


def ask_about_cache(parent: QWidget, session: Session) -> None:
    def start(title: str, work: Work, outcome: str) -> None:
        session.jobs.start(title, work, done=session.saying(outcome), failed=session.failed.emit)

    def keep() -> None:
        size = round(limit.value() * 1e9)
        outcome = f"The feature cache keeps up to {_worded(size)}."
        start("Trimming the cache", lambda _: set_cache_limit(size), outcome)

    def clear() -> None:
        start("Clearing the cache", lambda _: clear_cache(), "The feature cache is empty.")
        dialog.reject()

    limit = QDoubleSpinBox(suffix=" GB", decimals=1, maximum=10_000)
    limit.setValue(cache_limit() / 1e9)
    text = (
        f"Cached features take {_worded(cache_size())}. They are computed again when needed. "
        "Clearing them leaves projects and downloaded models as they are."
    )
    parts = label(text, wrap=True), row(button("Clear now", clear), STRETCH), form({"Limit": limit})
    dialog = Dialog(parent, "Feature cache", "Set the limit", keep, *parts)
    dialog.open()


def _worded(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
