"""Show what an import or a merge would replace, and let the user choose."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from tenor.core.project.blind import hidden
from tenor.core.project.proposal import Applied, Difference, Proposal
from tenor.core.project.records import Recording, Segment
from tenor.core.runtime.media import clock
from tenor.core.wording import counted
from tenor.gui.session import Session
from tenor.gui.widgets.basic import STRETCH, Part, button, label, on_key, row, tip
from tenor.gui.widgets.dialogs import Dialog

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_MOST_SHOWN = 6
_MOST_MEASURED = 300
"""Up to this many rows are each as tall as their text. The rest show it in their tool tips."""


def review(
    parent: QWidget,
    session: Session,
    proposal: Proposal,
    other: str,
    then: Callable[[Applied], Any],
    *,
    ask: bool = False,
) -> None:
    """Apply a proposal, after asking about its differences.

    Args:
        other: the name of what is imported or merged.
        ask: ask even if it only adds.
    """

    def apply(taken: set[int] | None = None) -> None:
        if session.project is project:
            session.long_edit(proposal.apply, taken, then=then)

    project = session.project
    if proposal.differences or ask:
        DifferencesDialog(parent, session, proposal, other, apply).open()
    else:
        apply()


class _Rows(QAbstractTableModel):
    def __init__(self, session: Session, differences: list[Difference], other: str) -> None:
        super().__init__()
        self._differences = differences
        self._viewer = session.annotator if session.blind else None
        self._headers = "Recording", "Tier", "In your project", f"In {other}", "Why"
        self.taken = {i for i, each in enumerate(differences) if each.advised}

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._differences)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        shown = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._headers[section] if shown else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.CheckStateRole and not index.column():
            return Qt.CheckState.Checked if index.row() in self.taken else Qt.CheckState.Unchecked
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text = self._cells(self._differences[index.row()])[index.column()]
        return text if role == Role.DisplayRole else tip(text)

    def _cells(self, each: Difference) -> tuple[str, ...]:
        if not each.tier:
            return each.recording.name, "", "nothing", "the recording", each.why
        authors = dict.fromkeys(s.author for s in (*each.old, *each.new) if s.author)
        tier = f"{each.tier} ({', '.join(authors)})" if authors else each.tier
        return each.recording.name, tier, self._said(each.old), self._said(each.new), each.why

    def _said(self, segments: Sequence[Segment]) -> str:
        def one(each: Segment) -> str:
            seen = each if self._viewer is None else hidden(each, self._viewer)
            text = seen.text or ("hidden" if each.text else "no label")
            text += " (unsure)" * seen.unsure + f" ({seen.note})" * bool(seen.note)
            if each.start is None or each.end is None:
                return text
            return f"{clock(each.start, 2)}-{clock(each.end, 2)} {text}"

        more = f"\nand {len(segments) - _MOST_SHOWN:,} more" * (len(segments) > _MOST_SHOWN)
        return "\n".join(map(one, segments[:_MOST_SHOWN])) + more or "nothing"

    def take(self, rows: set[int]) -> None:
        self.taken = rows
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, 0))


class DifferencesDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        proposal: Proposal,
        other: str,
        then: Callable[[set[int]], Any],
    ) -> None:
        self.rows = rows = _Rows(session, proposal.differences, other)
        self.table = table = QTableView()
        table.setModel(rows)
        table.setAccessibleName("Differences")
        table.setTabKeyNavigation(False)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.verticalHeader().hide()
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for column, width in ((0, 190), (1, 130), (4, 180)):
            table.setColumnWidth(column, width)
        for column in (2, 3):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        table.clicked.connect(self._clicked)
        on_key(table, "Space", self._tick_selected)
        count = len(proposal.differences)
        self._tally = label("", "muted")
        ticks = row(
            button("Tick all", lambda: rows.take(set(range(count)))),
            button("Tick none", lambda: rows.take(set())),
            STRETCH,
            self._tally,
        )
        parts: list[Part] = [label(_summary(proposal, other), wrap=True)]
        parts += [(table, 1), ticks] if count else []
        title = proposal.title[0].upper() + proposal.title[1:]
        super().__init__(parent, title, "Apply", lambda: then(rows.taken), *parts)
        rows.dataChanged.connect(self._count)
        self._count()
        if count:
            self.resize(960, min(260 + 30 * count, 560))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        QTimer.singleShot(0, self, self._fit_rows)

    def _fit_rows(self) -> None:
        for i in range(min(self.rows.rowCount(), _MOST_MEASURED)):
            self.table.setRowHeight(i, min(self.table.sizeHintForRow(i) + 10, 160))

    def _clicked(self, index: QModelIndex) -> None:
        if not index.column():
            self.rows.take(self.rows.taken ^ {index.row()})

    def _tick_selected(self) -> None:
        chosen = {each.row() for each in self.table.selectionModel().selectedIndexes()}
        taken = self.rows.taken
        self.rows.take(taken - chosen if chosen <= taken else taken | chosen)

    def _count(self) -> None:
        self._tally.setText(f"{len(self.rows.taken):,} of {self.rows.rowCount():,} ticked")


def _summary(proposal: Proposal, other: str) -> str:
    news = (proposal.adds(Recording), "recording"), (proposal.adds(Segment), "label")
    adds = " and ".join(counted(*each) for each in news if each[0])
    text = f"This adds {adds}. " * bool(adds)
    if count := len(proposal.differences):
        text += (
            f"Your project differs from {other} in {counted(count, 'place')}. "
            "Where you tick, yours is replaced; elsewhere it stays."
        )
    return text
