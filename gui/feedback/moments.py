"""The moments to replay, each with the trainer's comment."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QWidget,
)

from tenor.core.feedback import edits
from tenor.core.feedback.findings import Findings
from tenor.core.feedback.review import KINDS, Moment
from tenor.core.runtime.media import clock
from tenor.gui import theme
from tenor.gui.feedback.desk import Desk
from tenor.gui.widgets.basic import (
    STRETCH,
    Elided,
    button,
    clear,
    column,
    icon_button,
    label,
    row,
    scrolling,
    tip,
)

Play = Callable[[float, float], None]
_ICONS = {
    "strength": "thumb-up-outline",
    "try": "lightbulb-outline",
    "listen": "ear-hearing",
}
_MOST_LETTERS = 170


def _comment_box(desk: Desk, moment: Moment | None, name: str) -> QLineEdit:
    box = QLineEdit()
    box.setPlaceholderText(name)
    box.setAccessibleName(name)
    # Stored as it is typed, so that no comment is lost to a closed window.
    box.textEdited.connect(lambda text: desk.comment(moment, text))
    return box


class MomentCard(QFrame):
    def __init__(self, desk: Desk, number: int, moment: Moment, said: str, play: Play) -> None:
        super().__init__()
        self.moment = moment
        self.play = icon_button(
            "play", f"Play moment {number}", partial(play, moment.start, moment.end)
        )
        self.drop = icon_button(
            "close", f"Drop moment {number}", lambda: desk.edit(edits.drop_moment, moment)
        )
        self.comment = _comment_box(desk, moment, f"Comment on moment {number}")
        title = Elided(f"{number}. {moment.title}")
        title.setStyleSheet("font-weight: 600")
        kind = Elided(f"{KINDS[moment.kind]} \u00b7 {clock(moment.start)}", "muted")
        shown = said if len(said) < _MOST_LETTERS else f"{said[:_MOST_LETTERS]}\u2026"
        why, words = label(moment.why, wrap=True), label(shown, "muted", wrap=True)
        words.setToolTip(tip(said))
        mark = label()
        mark.setPixmap(theme.icon(_ICONS[moment.kind], "accent").pixmap(14))
        heading = column(title, row(mark, (kind, 1), spacing=4), spacing=0)
        head = row(self.play, (heading, 1), self.drop)
        self.setLayout(layout := column(head, why, words, self.comment, spacing=5))
        layout.setContentsMargins(0, 0, 4, 0)
        for each in (why, words):
            each.setMinimumWidth(60)
            each.setVisible(bool(each.text()))


class MomentsPanel(QWidget):
    def __init__(self, desk: Desk, play: Play, add: Callable[[], None]) -> None:
        super().__init__()
        self._desk, self._play = desk, play
        self._shown: list[tuple[Moment, str]] = []
        self.cards: list[MomentCard] = []
        self._list = column(spacing=16)
        self.to_confirm = button("", role="link")
        self.overall = _comment_box(desk, None, "Comment on the whole attempt")
        self.add = button("Add a moment\u2026", add, icon="plus")
        body = scrolling(column(self._list, STRETCH))
        self.setLayout(layout := column(self.to_confirm, (body, 1), self.overall, self.add))
        layout.setContentsMargins(0, 8, 0, 0)

    def _lay_out(self, shown: list[tuple[Moment, str]]) -> None:
        """Make the cards anew. Whoever is typing a comment as the words arrive can type on."""
        typing = next((each for each in self.cards if each.comment.hasFocus()), None)
        clear(self._list)
        self._shown = shown
        self.cards = [
            MomentCard(self._desk, number, moment, said, self._play)
            for number, (moment, said) in enumerate(shown, 1)
        ]
        before: QWidget = self.to_confirm
        for card in self.cards:
            self._list.addWidget(card)
            card.show()
            card.play.setEnabled(bool(self._desk.recording and self._desk.recording.path))
            for each in (card.play, card.drop, card.comment):
                QWidget.setTabOrder(before, before := each)
            if typing and card.moment.key == typing.moment.key:
                card.comment.setText(typing.comment.text())
                card.comment.setCursorPosition(typing.comment.cursorPosition())
                card.comment.setFocus()

    def show_comments(self, comments: dict[str, str]) -> None:
        for key, box in [("", self.overall), *((e.moment.key, e.comment) for e in self.cards)]:
            if box.text().strip() != (text := comments.get(key, "")):
                box.setText(text)

    def show_moments(self, found: Findings) -> None:
        shown = list(zip(found.moments, found.quotes, strict=True))
        if shown != self._shown:
            self._lay_out(shown)
        waiting = sum(each.counts is None for each in found.conversation.interruptions)
        self.to_confirm.setText(f"Confirm {waiting} possible interruption{'s' * (waiting > 1)}")
        self.to_confirm.setVisible(bool(waiting))
