"""The dialogs that cut and transcribe recordings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from tenor.core.annotation import assistance
from tenor.core.annotation.assistance import Found, Method
from tenor.core.errors import Skipped
from tenor.core.project.records import Recording
from tenor.core.runtime.work import Progress
from tenor.core.speech.recognition import LANGUAGES, RECOGNISERS, Recogniser, download_size
from tenor.core.wording import counted
from tenor.gui.annotate.desk import Desk
from tenor.gui.annotate.tier_dialogs import NewTierDialog
from tenor.gui.widgets.basic import Choice, label
from tenor.gui.widgets.dialogs import Dialog, after_download, form, tell


def _seconds(value: float, low: float, high: float, step: float) -> QDoubleSpinBox:
    return QDoubleSpinBox(
        suffix=" s", decimals=2, minimum=low, maximum=high, singleStep=step, value=value
    )


class Helpers:
    def __init__(self, parent: QWidget, desk: Desk) -> None:
        self._parent, self._desk = parent, desk

    def _scope(self) -> Choice:
        desk = self._desk
        options = {(desk.recording,): "This recording"}
        if len(desk.order) > 1:
            options[tuple(desk.order)] = f"All {len(desk.order):,} in the list"  # type: ignore[index]
        return Choice("Recordings", options)

    def _recordings(self, scope: Choice) -> list[Recording]:
        known = self._desk.session.corpus.recordings
        return [known[key] for key in scope.value() if key in known and known[key].path]

    def cut(self) -> None:
        desk = self._desk
        if not desk.label_tiers():
            asking = NewTierDialog(self._parent, desk)
            asking.accepted.connect(lambda: self.cut() if desk.label_tiers() else None)
            asking.open()
            return
        scope, tier = self._scope(), Choice("Tier", list(desk.session.corpus.by_tier))
        tier.choose(desk.label_tiers()[0] if desk.board().shared else desk.tier)
        if not desk.session.corpus.by_tier[tier.value()]:
            scope.setCurrentIndex(scope.count() - 1)
        how = Choice("Cut", {True: "At pauses in the speech", False: "Into fixed chunks"})
        pause, longest, chunk = (
            _seconds(0.3, 0.05, 5, 0.05),
            _seconds(10, 1, 300, 1),
            _seconds(5, 0.25, 300, 1),
        )
        fields = {"Recordings": scope, "Onto tier": tier, "Cut": how}
        layout = form(
            fields | {"Shortest pause": pause, "Longest segment": longest, "Chunk": chunk}
        )

        def show_rows() -> None:
            for each in (pause, longest, chunk):
                layout.setRowVisible(each, how.value() != (each is chunk))

        def start() -> None:
            method = assistance.into_chunks(chunk.value())
            if how.value():
                method = assistance.at_pauses(pause.value(), longest.value())
            desk.choose_tier(tier.value())
            store = assistance.store_cuts, tier.value()
            self._run("Cutting", "segment", self._recordings(scope), lambda _: method, *store)

        note = label("Segments that you made or labelled stay as they are.", "muted")
        dialog = Dialog(self._parent, "Cut recordings", "Cut", start, layout, note)
        how.currentIndexChanged.connect(show_rows)
        show_rows()
        dialog.open()

    def transcribe(self) -> None:
        desk, session = self._desk, self._desk.session
        scope = self._scope()
        titles = {name: name.replace("whisper-", "Whisper ") for name in RECOGNISERS}
        model = Choice("Model", titles)
        by_name = dict(sorted(LANGUAGES.items(), key=lambda each: each[1]))
        language = Choice("Language", {"": "Detect it", **by_name})
        language.choose(session.setting("language"))
        pieces = Choice("Pieces", {False: "Whole recordings"})
        if desk.tier and not desk.board().words and desk.board().is_cut:
            pieces.offer(
                {False: "Whole recordings (quicker)", True: f"Each segment of {desk.tier}"}
            )

        def start() -> None:
            recordings, name, code = self._recordings(scope), model.value(), language.value()
            slots = {r.id: desk.board().slots(r.id) for r in recordings if pieces.value()}
            spans = {key: [slot.span for slot in own if slot.span] for key, own in slots.items()}
            session.remember("language", code)

            def method(progress: Progress) -> Method:
                jobs = 1 if len(recordings) > 1 else None
                return assistance.by_recogniser(
                    Recogniser(name, code, jobs=jobs, progress=progress), spans
                )

            run = partial(
                self._run,
                "Transcribing",
                "phrase",
                recordings,
                method,
                assistance.store_words,
                name,
            )
            after_download(
                self._parent, {f"{titles[name]} for recognition": download_size(name)}, run
            )

        fields = form({"Recordings": scope, "Language": language, "Model": model, "Pieces": pieces})
        text = (
            "The words go on the tier 'recognised'. A typed transcript, and your corrections, stay."
        )
        Dialog(
            self._parent, "Transcribe", "Transcribe", start, fields, label(text, "muted", wrap=True)
        ).open()

    def _run(
        self,
        stage: str,
        noun: str,
        recordings: list[Recording],
        method: Callable[[Progress], Method],
        store: Callable[..., Any],
        name: str,
    ) -> None:
        desk, session = self._desk, self._desk.session
        results: list[Found] = []
        # Short clips arrive faster than the window could store and show them one by one.
        waiting: list[Found] = []
        later = QTimer(self._parent, singleShot=True, interval=250)

        def arrived(found: Found) -> None:
            waiting.append(found)
            if not later.isActive():
                later.start()

        def keep() -> None:
            fresh, waiting[:] = waiting[:], []
            if fresh:
                results.extend(fresh)
                session.edit(store, name, fresh, batch=results)
            if any(each.recording.id == desk.recording for each in fresh) and desk.slot is None:
                desk.open(desk.recording)

        def done(_: object) -> None:
            keep()
            counts = [len(each.phrases) for each in results if each.phrases]
            found = f"{counted(sum(counts), noun)} in {counted(len(counts), 'recording')}"
            session.said.emit(f"{stage} found {found}.")
            # A file that the list already marks as unreadable is no reason to interrupt.
            empty = [e for e in results if not (e.phrases or (e.problem and e.recording.problem))]
            causes = [Skipped(e.recording.name, e.problem or "no speech was found") for e in empty]
            if causes:
                tell(self._parent, stage, f"{stage} found nothing in these recordings.", causes)

        job = session.jobs.start(
            stage,
            lambda progress: assistance.work_through(recordings, method(progress), stage, progress),
            stepped=arrived,
            done=done,
            failed=desk.timeline.banner.show_error,
        )
        later.timeout.connect(keep)
        job.ended.connect(keep)
        job.ended.connect(later.deleteLater)
