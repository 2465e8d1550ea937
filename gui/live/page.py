"""Listen, and show what a model hears."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut

from tenor.core.audio.capture import PlayedSound, Source
from tenor.core.audio.sound import Sound
from tenor.core.live.library import LiveModel, recogniser_download
from tenor.core.live.workers import Caption, Reading
from tenor.core.runtime.media import SUFFIXES, clock
from tenor.core.runtime.work import Progress
from tenor.gui import theme
from tenor.gui.live.controls import Controls
from tenor.gui.live.microphones import Microphones
from tenor.gui.live.recorder import Recorder
from tenor.gui.live.rig import Rig
from tenor.gui.live.shelf import Shelf
from tenor.gui.live.stage import Stage
from tenor.gui.live.teach import TeachDialog
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import disable, key_names, row
from tenor.gui.widgets.page import Page

_KEPT = "Only Record keeps the sound."
_OVERRUN = "The computer was too busy, and the microphone lost some sound."


class LivePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.microphones = Microphones(session)
        self.controls, self.stage, self.rig = Controls(self.microphones), Stage(), Rig(session)
        self.shelf = Shelf(self, session, self.controls)
        self.recorder = Recorder(session, self.rig)
        self.setLayout(row(self.controls.panel(), (self.stage.housed(), 1), spacing=10))
        self._axes: dict[str, LiveModel] = {}
        self._warning = ""
        self._drawn = 0.0
        self._record_at_start = False
        self._connect()
        self._show_state()

    def refresh(self) -> None:
        self.shelf.fill()

    def _connect(self) -> None:
        controls, rig, stage = self.controls, self.rig, self.stage
        for widget, act in (
            (controls.listen, self._toggle),
            (controls.record, self._toggle_recording),
            (controls.play_file, self._ask_file),
            (controls.teach, self._teach),
            (controls.captions, self._chosen),
        ):
            widget.clicked.connect(lambda _=False, act=act: act())
        for box in (controls.language, *controls.axes.values()):
            box.currentIndexChanged.connect(self._chosen)
        self.shelf.chosen.connect(self._chosen)
        self.microphones.chosen.connect(self._device_chosen)
        self.microphones.refreshing.connect(self._stop)
        self.microphones.listed.connect(self._show_state)
        QShortcut(QKeySequence("Ctrl+L"), stage, controls.listen.click)
        QShortcut(QKeySequence("Ctrl+R"), stage, controls.record.click)
        controls.captions.toggled.connect(stage.caption.setVisible)
        controls.captions.toggled.connect(self._show_state)
        self.session.opened.connect(self._play_aloud)
        rig.told.connect(self._told)
        rig.ticked.connect(self._tick)
        rig.changed.connect(self._rig_changed)
        rig.ended.connect(self._stop)
        for signal in (rig.failed, self.recorder.failed, self.shelf.failed):
            signal.connect(stage.banner.show_error)
        self.recorder.said.connect(stage.banner.show_note)
        self.recorder.refitted.connect(self._refitted)
        self.recorder.kept.connect(self._kept)
        stage.taught.connect(lambda label: self.recorder.teach(controls.main, label))

    def _device_chosen(self) -> None:
        if self.rig.stream:
            self._stop()
            self._listen(self.microphones.source())

    def _wanted(self) -> list[LiveModel]:
        """Return the models to run, the main one first. The trail never causes a download."""
        main, self._axes = self.controls.main, self.controls.axis_models()
        advice = "" if self._axes else "For a trail, choose models of valence and arousal."
        fetched = main.downloads().keys() if main else set()
        if any(each.downloads().keys() - fetched for each in self._axes.values()):
            self._axes, advice = {}, "The trail needs a download. Listen once with its models."
        self.stage.trail.advice = advice
        self.stage.trail.viewport().update()
        models = list(dict.fromkeys([main, *self._axes.values()])) if main else []
        self.recorder.models |= {str(each.path): each for each in models}
        return models

    def _after_download(self, then: Callable[[list[LiveModel], str | None], Any]) -> None:
        models, language = self._wanted(), self.controls.caption_language
        sizes = models[0].downloads() if models else {}
        sizes |= recogniser_download() if language is not None else {}
        # Captions stay off if their download is declined.
        self.controls.captions.setChecked(language is not None and not any(sizes.values()))

        def agreed() -> None:
            self.controls.captions.setChecked(language is not None)
            then(models, language)

        dialogs.after_download(self, sizes, agreed)

    def _chosen(self) -> None:
        self.stage.banner.clear()
        self._show_model()
        if self.rig.stream:
            self._after_download(self.rig.switch)
        elif self.rig.starting:
            self._stop()

    def _show_model(self) -> None:
        self._wanted()
        if main := self.controls.main:
            self.controls.facts.setText("\n".join(main.facts()))
            self.stage.source.setText(f"{main.name}: {' '.join(main.facts())}")
            self.stage.show_classes(main.classes)
        self.controls.card.setVisible(bool(main and main.card()))
        self.controls.delete_model.setVisible(bool(main and main.is_own))
        self._show_state()

    def _refitted(self, old: LiveModel, new: LiveModel) -> None:
        if self.controls.model.value() == old.path:
            self.shelf.put(new)
            self._show_model()
            self.rig.use(self._wanted())
        else:
            self.controls.offer([new])

    def _teach(self) -> None:
        def go_live(model: LiveModel) -> None:
            self.shelf.put(model)
            self._show_model()
            self._listen(self.microphones.source())

        self._stop()
        dialog = TeachDialog(self, self.session, self.microphones.source())
        dialog.taught.connect(go_live)
        dialog.open()

    def _toggle(self) -> None:
        if self.rig.stream or self.rig.starting:
            self._stop()
        else:
            self._listen(self.microphones.source())

    def _ask_file(self) -> None:
        kinds = " ".join(f"*{suffix}" for suffix in sorted(SUFFIXES))
        if path := dialogs.pick_file(self, "Play a file", f"Recordings ({kinds});;All files (*)"):
            self._stop()
            self._listen(lambda progress: PlayedSound(Sound.load(path, progress), path.name))

    def _listen(self, source: Callable[[Progress], Source], record: bool = False) -> None:
        def start(models: list[LiveModel], language: str | None) -> None:
            self._record_at_start = record
            self.rig.start(source, models, language)

        self.stage.banner.clear()
        self._after_download(start)

    def _toggle_recording(self) -> None:
        if self.recorder.recording:
            self.recorder.finish()
        elif self.rig.stream:
            self.recorder.begin()
        else:
            self._listen(self.microphones.source(), record=True)
        self._show_state()

    def _stop(self, problem: str = "") -> None:
        if stream := self.rig.stop():
            if isinstance(stream.capture.source, PlayedSound):
                self.session.hush()
            self.recorder.wind_down(stream, reveal=not problem)
        if problem:
            self.stage.banner.show_error(problem)

    def _kept(self, recording: int) -> None:
        if self.isVisible() and not self.recorder.recording:
            self.stage.leave_full_screen()
            self.session.reveal(recording)

    def _rig_changed(self) -> None:
        stream = self.rig.stream
        if stream and self.stage.scope.bels is not stream.bels:
            self.stage.begin(stream.bels)
            self._drawn = time.monotonic()
            if self._record_at_start:
                self.recorder.begin()
            self._play_aloud()
        self._show_state()

    def _play_aloud(self) -> None:
        capture = self.rig.stream.capture if self.rig.stream else None
        if capture and isinstance(capture.source, PlayedSound):
            self.session.play(capture.source.sound, capture.seconds, failed=self._unplayed)

    def _unplayed(self, problem: str) -> None:
        self.stage.banner.show_note(f"{problem} The file is still analysed.")

    def _show_state(self) -> None:
        controls, stage, stream = self.controls, self.stage, self.rig.stream
        busy, recording = bool(stream or self.rig.starting), self.recorder.recording
        controls.listen.setText("Stop" if busy else "Listen")
        controls.listen.setIcon(theme.icon("stop" if busy else "microphone", "on_accent"))
        controls.record.setChecked(recording)
        controls.record.setText("Record")
        waiting = "" if controls.main else "The models are still being opened."
        deaf = None if busy else self.microphones.problem or waiting
        occupied = "Stop the recording first." if recording else None
        disable(controls.listen, deaf, key_names("Ctrl+L"))
        disable(controls.record, deaf, key_names(f"{_KEPT} (Ctrl+R)"))
        disable(self.microphones, occupied)
        disable(controls.delete_model, occupied)
        disable(controls.play_file, waiting or occupied)
        disable(controls.teach, self.microphones.problem or occupied)
        disable(controls.language, None if controls.captions.isChecked() else "Captions are off.")
        stage.bars.keys = recording
        stage.hint.setText(
            "Press a class's key to teach it the last stretch of speech." if recording else _KEPT
        )
        stage.scope.advice = (
            "No microphone. Play a file as one instead."
            if self.microphones.problem
            else "Press Listen, and say something."
        )
        if not stream:
            stage.headline.show_text("Getting ready\u2026" if busy else "Not listening")
            controls.level.show_meter(None)
            controls.rate.clear()
            self._warn(self.microphones.problem)
        stage.redraw()

    def _warn(self, text: str) -> None:
        if text != self._warning:
            self._warning = text
            self.controls.warning.show_error(text)

    def _told(self, event: object) -> None:
        scene, main = self.stage.scene, self.controls.main
        if isinstance(event, Caption):
            scene.add_caption(event)
        elif isinstance(event, Reading):
            for axis, each in self._axes.items():
                if event.model == str(each.path):
                    scene.add_level(axis, event)
            if main and event.model == str(main.path):
                scene.add(event)
                if self.rig.stream:
                    self.stage.show_answer()
        if not self.rig.stream:
            self.stage.redraw()

    def _tick(self) -> None:
        if not (stream := self.rig.stream):
            return
        capture, stage, controls, now = stream.capture, self.stage, self.controls, time.monotonic()
        stage.scene.advance(now - self._drawn, capture.seconds - 0.02, bool(stream.current))
        self._drawn = now
        own = stream.predictor_of(str(controls.model.value()))
        waiting = "" if own else "the model is not loaded"
        if own and own.voice_needed:
            waiting = f"it needs {own.voice_needed} s more of your voice"
        stage.show_answer(waiting)
        rate = own.rate if own else 0
        controls.rate.setText(f"{rate:.{int(rate < 9.5)}f} updates a second" if rate else "")
        controls.level.show_meter(capture.meter)
        problem = next((each.problem for each in stream.workers if each.problem), "")
        self._warn(problem or capture.meter.warning or _OVERRUN * bool(capture.source.overruns))
        if tape := capture.tape:
            controls.record.setText(clock(int(tape.seconds)))
            stage.scope.recorded = capture.seconds - tape.seconds, capture.seconds
        stage.redraw()

    def hideEvent(self, event: QHideEvent) -> None:
        """The microphone is never left open out of sight, unless it is recording."""
        if event.spontaneous():
            return
        self.stage.leave_full_screen()
        if self.recorder.recording:
            self.session.said.emit("The Live page is still recording.")
        else:
            self._stop()

    def shut_down(self) -> None:
        self.stage.leave_full_screen()
        for dialog in self.findChildren(TeachDialog):
            dialog.done(0)
        self.recorder.shut_down(self.rig.stop())
