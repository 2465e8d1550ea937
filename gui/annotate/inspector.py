"""The current segment's words, note and flag."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from tenor.core.annotation.board import Slot
from tenor.core.project.consensus import voice
from tenor.core.project.records import WORDS
from tenor.core.runtime.media import clock
from tenor.gui.annotate.desk import Desk
from tenor.gui.widgets.basic import Elided, column, disable, on_key, row


class Inspector(QWidget):
    """What is typed is stored on Enter, or as soon as the focus or the segment moves on."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._slot: Slot | None = None
        self._tier = ""
        self.where = Elided(role="muted")
        self.words = Elided()
        self.text, self.note = QLineEdit(), QLineEdit(placeholderText="Note (N)")
        self.text.setAccessibleName("Label or words")
        self.note.setAccessibleName("Note")
        self.unsure = QCheckBox("Unsure")
        fields = row((self.text, 3), (self.note, 2), self.unsure)
        self.setLayout(column(self.words, self.where, fields, spacing=4))
        for field in (self.text, self.note):
            field.editingFinished.connect(self.commit)
            field.returnPressed.connect(desk.timeline.canvas.setFocus)
            on_key(field, "Esc", self._abandon)
        self.unsure.clicked.connect(desk.toggle_unsure)
        desk.typing_wanted.connect(self.start_typing)

    def start_typing(self) -> None:
        self.text.setFocus()

    def _abandon(self) -> None:
        self.text.setModified(False)
        self.note.setModified(False)
        self.refresh()
        self._desk.timeline.canvas.setFocus()

    def commit(self) -> None:
        slot, desk, tier = self._slot, self._desk, self._tier
        text, note = (f.text() if f.isModified() else None for f in (self.text, self.note))
        self.text.setModified(False)
        self.note.setModified(False)
        if slot and text is not None:
            desk.write(desk.board(tier).find(slot.place), text, tier)
        if slot and note is not None:
            desk.remark(desk.board(tier).find(slot.place), tier, note=note)

    def refresh(self) -> None:
        desk, slot = self._desk, self._desk.slot
        if self.text.isModified() or self.note.isModified():
            if slot and self._slot and (slot.place, desk.tier) == (self._slot.place, self._tier):
                return
            self.commit()
        self._slot, self._tier = slot, desk.tier
        own, board = slot.own if slot else None, desk.board()
        self.text.setPlaceholderText("Words (T)" if board.words else "Label (T)")
        self.text.setText(slot.text if slot else "")
        self.note.setText(own.note if own else "")
        self.unsure.setChecked(bool(own and own.unsure))
        for control in (self.text, self.note, self.unsure):
            disable(control, None if slot else "Select a segment first.")
        where = "No segment is selected. Click one, or drag over the sound and press Enter."
        if slot:
            span = slot.span
            where = "The whole recording"
            if span:
                where = f"{clock(span[0], 2)} to {clock(span[1], 2)}, {span[1] - span[0]:.2f} s"
            for each in () if board.blind or board.words else slot.group:
                if each is not own and each.text and each.origin != "model":
                    where += f" \u00b7 {voice(each) or 'unnamed'}: {each.text}"
                    where += f" ({each.note})" if each.note else ""
            where += " \u00b7 accepted from a suggestion" * bool(own and own.origin == "accepted")
        self.where.setText(where)
        # On the timeline, a short segment has room for only a word or two.
        tiers = [t for t in WORDS if t in board.corpus.by_tier and not board.words]
        said = (desk.board(tier).words_at(slot) for tier in tiers if slot)
        self.words.setText(next(filter(None, said), "")[:600])
        self.words.setVisible(bool(tiers))
