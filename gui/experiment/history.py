"""The runs kept in the project: open one, or set two side by side."""

from tenor.core.experiments.storage import History, Past
from tenor.core.reports.sheets import side_by_side
from tenor.gui.experiment.tab import Tab, TextTable
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.widgets.basic import button, column, disable, key_names, label, row
from tenor.gui.widgets.dialogs import confirm


def _when(past: Past) -> str:
    return past.began[:19].replace("T", " ")


class HistoryTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._past: list[Past] = []
        self._job: Job | None = None
        self.runs, self.pair = TextTable("Past runs"), TextTable("Two runs side by side")
        self.advice = label(role="muted", wrap=True)
        self.open, self.delete = button("Open", self._open), button("Delete", self._delete)
        self.compare = button("Side by side", self._compare)
        self.back = button("Back to the list", self._show_list)
        buttons = row((self.advice, 1), self.open, self.compare, self.delete, self.back)
        self.setLayout(layout := column(buttons, (self.runs, 1), (self.pair, 1)))
        layout.setContentsMargins(0, 8, 0, 0)
        self._show([])
        self.runs.activated.connect(self._open)
        self.runs.selectionModel().selectionChanged.connect(lambda: self._show_list())

    def subject(self) -> object:
        return self.session.project

    def _history(self) -> History:
        assert self.session.project
        return History(self.session.project)

    def refresh(self) -> None:
        if self.session.project:
            self.later(self._history().runs, self._show)
        else:
            self._show([])

    def _show(self, past: list[Past]) -> None:
        self._past = past
        rows = [[_when(each), *each[1:]] for each in self._past]
        self.runs.show_rows(["When", "Run", "Target", "Headline", "Cells"], rows, wide=[1])
        self._show_list()

    def _chosen(self) -> list[Past]:
        return [self._past[y] for y in self.runs.chosen_rows()]

    def _show_list(self, *, pair: bool = False) -> None:
        count = len(self._chosen())
        for each in (self.runs, self.open, self.compare, self.delete):
            each.setVisible(not pair)
        for each in (self.pair, self.back):
            each.setVisible(pair)
        advice = (
            key_names("Select two, with Ctrl or Shift, to compare them.")
            if self._past
            else "Each run is kept here."
        )
        self.advice.setText(
            "Changes are in points, with 95% intervals and p-values." if pair else advice
        )
        disable(self.open, None if count == 1 else "Select one run.")
        disable(self.compare, None if count == 2 else "Select two runs.")
        disable(self.delete, None if count else "Select the runs to delete.")

    def _open(self) -> None:
        if chosen := self._chosen():
            history = self._history()
            self._job = self.session.jobs.start(
                "Opening the run",
                lambda _: history.load(chosen[0].began).ready(),
                done=self.opened.emit,
                failed=self.advice.setText,
                replaces=self._job,
            )

    def _compare(self) -> None:
        history, (later, earlier) = self._history(), self._chosen()

        def show(rows: list[list[str]]) -> None:
            self.pair.show_rows(["", _when(earlier), _when(later), "Change"], rows, wide=[0, 1, 2])
            self._show_list(pair=True)

        self._job = self.session.jobs.start(
            "Comparing the runs",
            lambda _: side_by_side(history.load(earlier.began), history.load(later.began)),
            done=show,
            failed=self.advice.setText,
            replaces=self._job,
        )

    def _delete(self) -> None:
        history, chosen = self._history(), self._chosen()

        def drop() -> None:
            self._job = self.session.jobs.start(
                "Deleting",
                lambda _: history.drop(*(each.began for each in chosen)),
                done=lambda _: self.refresh(),
                failed=self.advice.setText,
            )

        text = "Delete the selected runs from the history? This cannot be undone."
        confirm(self, "Delete runs", text, "Delete", drop, loses=True)
