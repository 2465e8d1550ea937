"""The choice of microphone, which Live and Feedback share."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from tenor.core.audio.capture import Microphone, Source, input_devices
from tenor.core.errors import TenorError
from tenor.core.runtime.work import Progress
from tenor.gui.session import Session
from tenor.gui.widgets.basic import Choice, disable, icon_button, row

_SETTING = "live/device"


class Microphones(QWidget):
    """Signals:
    refreshing: the list is about to be made anew, so any open microphone must be closed.
    listed: it has been.
    chosen: the user picked another.

    Attributes:
        problem: why there is none, if there is none.
    """

    refreshing = Signal()
    listed = Signal()
    chosen = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.problem = session, ""
        self.device = Choice("Microphone")
        self.refresh = icon_button("refresh", "Refresh the list of microphones", self._refresh)
        self.setLayout(row((self.device, 1), self.refresh, spacing=4))
        self.device.currentIndexChanged.connect(self._chosen)
        self._list(refresh=False)

    def source(self) -> Callable[[Progress], Source]:
        device = self.device.value()
        return lambda _: Microphone(device)

    def _list(self, *, refresh: bool) -> None:
        try:
            devices, self.problem = input_devices(refresh=refresh), ""
        except TenorError as error:
            devices, self.problem = [], str(error)
        self.device.setPlaceholderText("" if devices else "None found")
        self.device.offer({each: each.name for each in devices})
        with QSignalBlocker(self.device):
            for each in devices:
                if each.name == self._session.settings.value(_SETTING):
                    self.device.choose(each)
        disable(self.device, self.problem)

    def _refresh(self) -> None:
        self.refreshing.emit()
        self._list(refresh=True)
        self.listed.emit()

    def _chosen(self) -> None:
        self._session.settings.setValue(_SETTING, self.device.currentText())
        self.chosen.emit()
