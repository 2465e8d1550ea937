"""A recording with its transport: play, loop, speed, and the choice of what is drawn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from tenor.core.display.picture import VIEWS, Picture
from tenor.core.features.extraction import Resources, Span
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.features.spec import SoundSet
from tenor.core.project.records import Recording
from tenor.core.runtime.media import clock
from tenor.core.runtime.work import Progress
from tenor.gui import theme
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.timeline.axis import Track
from tenor.gui.timeline.canvas import Canvas
from tenor.gui.timeline.tracks import KEY_WIDTH, ChunkTrack, GramTrack, WaveTrack
from tenor.gui.widgets.basic import STRETCH, Banner, Choice, column, icon_button, label, row
from tenor.gui.widgets.dialogs import after_download
from tenor.gui.widgets.pictures import ask_to_save

if TYPE_CHECKING:
    from tenor.core.display.chunk_map import ChunkMap

_FIRST_VIEW_SECONDS = 30
_SPEEDS = {1.0: "1\u00d7", 0.75: "0.75\u00d7", 0.5: "0.5\u00d7", 1.5: "1.5\u00d7"}


class Timeline(QWidget):
    """Pages add their own tracks below the sound with `set_tracks`.

    Args:
        gram: draw the cochleagram.
        chunks: the set whose chunk features are drawn at first; "" for none; None never offers it.

    Signals:
        moved: carries the cursor's time, as it plays or is put somewhere.
    """

    moved = Signal(float)

    def __init__(self, session: Session, *, gram: bool = True, chunks: str | None = "mrcg") -> None:
        super().__init__()
        self._session = session
        self.recording: Recording | None = None
        self.picture: Picture | None = None
        self.canvas, self.banner = Canvas(), Banner()
        self.wave, self.gram, self.chunks = WaveTrack(), GramTrack(keyed=True), ChunkTrack()
        self._sound_tracks = [self.wave, self.gram] if gram else [self.wave]
        self._tracks: Sequence[Track] = ()
        self._spans: list[Span] = []
        self._mapping: Job | None = None
        self._waiting: tuple[float, float | None] | None = None
        self._playing: tuple[float, float | None] = 0, None
        self._agreed: set[str] = set()

        self.play_button = icon_button("play", "Play or stop (Space)", self.toggle)
        self.loop = icon_button("repeat", "Loop", self._replay)
        self.loop.setCheckable(True)
        self.speed = Choice("Speed", _SPEEDS)
        self.speed.setFixedWidth(72)
        self.clock = label(role="title")
        self.view = Choice("Picture", dict(enumerate(VIEWS)))
        sets = [spec for spec in FEATURE_SETS.values() if isinstance(spec, SoundSet)]
        titles = {spec.name: f"Chunks: {spec.title}" for spec in sets if not spec.missing()}
        self.features = Choice("Chunk features", {"": "No chunks", **titles})
        self.features.choose(chunks or "")
        self.view.setMaximumWidth(210)
        self.features.setMaximumWidth(180)
        self.scroll_bar = QScrollBar(Qt.Orientation.Horizontal)
        self.scroll_bar.setAccessibleName("Time in view")
        self.toolbar = row(
            *(self.play_button, self.loop, self.speed, self.clock, STRETCH),
            icon_button("magnify-minus-outline", "Zoom out (-)", lambda: self.canvas.zoom(2)),
            icon_button("magnify-plus-outline", "Zoom in (+)", lambda: self.canvas.zoom(0.5)),
            icon_button("image-outline", "Save as a picture", lambda: ask_to_save(self.canvas)),
            *((self.view, 7), (self.features, 6)),
            spacing=5,
        )
        self.setLayout(
            column(self.toolbar, self.banner, (self.canvas, 1), self.scroll_bar, spacing=5)
        )
        self.view.setVisible(gram)
        self.features.setVisible(chunks is not None)

        self._ticker = QTimer(self, interval=30)
        self._ticker.timeout.connect(self._tick)
        self.canvas.sought.connect(self._sought)
        self.canvas.viewed.connect(self._viewed)
        self.scroll_bar.valueChanged.connect(self._scrolled)
        self.view.currentIndexChanged.connect(self._view_chosen)
        self.speed.currentIndexChanged.connect(self._replay)
        self.features.currentIndexChanged.connect(self._features_chosen)
        session.pictures.grew.connect(self._grew)
        session.pictures.failed.connect(self._failed)
        self.set_tracks(())
        self._show_time(0)

    def set_tracks(self, tracks: Sequence[Track]) -> None:
        self._tracks = tracks
        chunks = [self.chunks] if self.features.value() else []
        keyed = chunks or self.gram in self._sound_tracks
        self.canvas.right_margin = ChunkTrack.MARGIN * bool(chunks) + (KEY_WIDTH if keyed else 8)
        self.canvas.set_tracks([*self._sound_tracks, *chunks, *tracks])

    def show_recording(self, recording: Recording | None) -> None:
        """Showing the recording that is already shown keeps its view and its playback."""
        old, self.recording = self.recording, recording
        path = recording.file if recording else None
        if old and path and old.file == path and self.picture:
            return
        self.stop()
        self.banner.clear()
        self.picture = (
            self._session.pictures.get(path, recording.seconds) if recording and path else None
        )
        self.wave.picture = self.gram.picture = self.picture
        self.play_button.setEnabled(bool(path))
        if recording and not path:
            self.banner.show_note("This item is a text, with no sound.")
        self.canvas.seconds = (self.picture and self.picture.seconds) or 1
        self.canvas.select(None)
        self.canvas.show_span(0, _FIRST_VIEW_SECONDS)
        self._show_time(0)
        self._spans = [Span(path)] if path else []
        self._map_chunks()

    def set_chunking(self, spans: Sequence[tuple[float, float]]) -> None:
        """Cut these spans into chunks or, with none, the whole recording."""
        path = self.recording.file if self.recording else None
        wanted = ([Span(path, *span) for span in spans] or [Span(path)]) if path else []
        if wanted != self._spans:
            self._spans = wanted
            self._map_chunks()

    @property
    def playing(self) -> bool:
        return self._ticker.isActive()

    def toggle(self) -> None:
        """Stop, or play on from the cursor. With Loop on, a selection is what loops."""
        if self.playing:
            self.stop()
        elif self.loop.isChecked():
            self.play(*self.canvas.selection or (0, None))
        else:
            self.play(self.canvas.time if self.canvas.time < self.canvas.seconds - 0.05 else 0)

    def play(self, start: float, end: float | None = None) -> None:
        """Play a span, as soon as the file has been read that far."""
        picture = self.picture
        if not picture:
            return
        if not picture.complete and picture.sound.seconds <= (end or start):
            self._waiting = start, end
            return
        self._waiting, self._playing = None, (start, end)
        options = {"loop": self.loop.isChecked(), "speed": self.speed.value()}
        self._session.play(picture.sound, start, end, failed=self.banner.show_error, **options)
        self.play_button.setIcon(theme.icon("stop"))
        self._ticker.start()
        self._show_time(start)

    def stop(self) -> None:
        self._waiting = None
        if self.playing:
            self._ticker.stop()
            self.play_button.setIcon(theme.icon("play"))
            if self.picture and self._session.player.sound is self.picture.sound:
                self._session.player.stop()

    def toggle_slow(self) -> None:
        self.speed.choose(0.5 if self.speed.value() == 1 else 1.0)

    def seek(self, seconds: float) -> None:
        self.canvas.keep_in_view(seconds, seconds)
        self._sought(seconds)

    def hideEvent(self, event: QHideEvent) -> None:
        self.stop()

    def _replay(self) -> None:
        if self.playing:
            start, end = self._playing
            self.play(start if end or self.loop.isChecked() else self.canvas.time, end)

    def _sought(self, seconds: float) -> None:
        self._show_time(seconds)
        if self.playing:
            self.play(seconds)

    def _show_time(self, seconds: float) -> None:
        self.canvas.set_time(seconds)
        self.clock.setText(clock(self.canvas.time, 2))
        self.moved.emit(self.canvas.time)

    def _tick(self) -> None:
        player = self._session.player
        position = player.position()
        if position is None or not self.picture or player.sound is not self.picture.sound:
            self.stop()
            return
        following = self.canvas.start <= self.canvas.time <= self.canvas.end
        self._show_time(position)
        if following:
            self.canvas.keep_in_view(self.canvas.time, self.canvas.time)

    def _viewed(self) -> None:
        canvas = self.canvas
        with QSignalBlocker(self.scroll_bar):
            page = round(1000 * (canvas.end - canvas.start))
            self.scroll_bar.setRange(0, max(round(1000 * canvas.seconds) - page, 0))
            self.scroll_bar.setPageStep(page)
            self.scroll_bar.setSingleStep(max(page // 10, 1))
            self.scroll_bar.setValue(round(1000 * canvas.start))

    def _scrolled(self, milliseconds: int) -> None:
        canvas = self.canvas
        canvas.pan((milliseconds / 1000 - canvas.start) / (canvas.end - canvas.start))

    def _view_chosen(self) -> None:
        self.gram.view = self.view.value()
        self.canvas.redraw()

    def _grew(self, picture: Picture) -> None:
        if picture is self.picture:
            canvas = self.canvas
            whole = (
                canvas.end - canvas.start >= canvas.seconds and canvas.seconds < _FIRST_VIEW_SECONDS
            )
            canvas.seconds = picture.seconds or 1
            canvas.show_span(canvas.start, _FIRST_VIEW_SECONDS if whole else canvas.end)
            canvas.redraw()
            if self._waiting:
                self.play(*self._waiting)
            if picture.complete:
                self._map_chunks()

    def _failed(self, picture: Picture, message: str) -> None:
        if picture is self.picture and self.recording:
            self.banner.show_error(message.replace(str(self.recording.file), self.recording.name))
            self.picture, self.chunks.note = None, ""
            self.canvas.redraw()

    def _features_chosen(self) -> None:
        name = self.features.value()

        def agreed() -> None:
            self._agreed.add(name)
            self._map_chunks()

        self.set_tracks(self._tracks)
        self._map_chunks()
        if name and (size := FEATURE_SETS[name].download_size()):
            after_download(self, {FEATURE_SETS[name].title: size}, agreed)

    def _map_chunks(self) -> None:
        if self._mapping:
            self._mapping.cancel()
        spec = FEATURE_SETS.get(self.features.value())
        self._show_map(None)
        if not (isinstance(spec, SoundSet) and self._spans and self.picture):
            return
        if spec.name not in self._agreed and spec.download_size():
            self._show_map(None, f"{spec.title} is not downloaded")
            return
        self._show_map(None, "Computing\u2026")
        if not self.picture.complete:
            return
        corpus, spans = self._session.corpus, self._spans

        def work(progress: Progress) -> "ChunkMap":
            from tenor.core.display.chunk_map import chunk_map

            # One core is left to the window and the sound.
            return chunk_map(corpus, spans, spec, Resources(1, True, progress))

        self._mapping = self._session.jobs.start(
            "Chunk features" if self.picture.seconds > 60 else "",
            work,
            done=self._show_map,
            failed=lambda message: self._show_map(None, message),
        )

    def _show_map(self, found: "ChunkMap | None", note: str = "") -> None:
        self.chunks.map, self.chunks.note = found, note
        self.canvas.borders = sorted(set(found.borders.ravel().tolist())) if found else ()
        self.canvas.redraw()
