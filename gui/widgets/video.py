"""The picture of a video, in step with a timeline."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tenor.gui.jobs import Job, Jobs

if TYPE_CHECKING:
    from tenor.core.audio.video import Video


class VideoView(QWidget):
    """Hidden for a file without a picture. When decoding lags, times are skipped, never queued."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.setAccessibleName("Video")
        self.setMinimumSize(120, 90)
        self.image = QImage()
        self._jobs = jobs
        self._job: Job | None = None
        self._path: Path | None = None
        self._video: Video | None = None
        self._wanted = 0.0
        self.hide()

    def sizeHint(self) -> QSize:
        return QSize(240, 160)

    def open(self, path: Path | None) -> None:
        if path == self._path:
            return
        self._path, self._video, self.image = path, None, QImage()

        def work(_: object) -> "Video | None":
            from tenor.core.audio.video import Video

            video = Video(path) if path else None
            if video and not video.has_picture:
                video.close()
                return None
            return video

        self._job = self._jobs.start(
            "", work, done=self._opened, failed=lambda _: self.hide(), replaces=self._job
        )

    def _opened(self, video: "Video | None") -> None:
        self._video = video
        self.setVisible(video is not None)
        self.show_time(self._wanted)

    def show_time(self, seconds: float) -> None:
        self._wanted = seconds
        video, side = self._video, round(max(self.width(), self.height()) * self.devicePixelRatio())
        if video is None or (self._job and self._job.running):
            return

        def show(pixels: Any) -> None:
            if pixels is not None:
                height, width, _ = pixels.shape
                image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
                self.image = image.copy()
                self.update()
            if self._wanted != seconds:
                self.show_time(self._wanted)

        self._job = self._jobs.start(
            "", lambda _: video.picture(seconds, side), done=show, failed=lambda _: self.hide()
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            if not self.image.isNull():
                size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
                target = QRect(0, 0, size.width(), size.height())
                target.moveCenter(self.rect().center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(target, self.image)
