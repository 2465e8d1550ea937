"""The pictures of a video, by presentation time, on the same clock as its decoded sound."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import av
import numpy as np

from tenor.core.audio.decode import opened

_READ_AHEAD_SECONDS = 1.5


class Video:
    """One thread at a time may use it. `has_picture` is false for sound with cover art."""

    def __init__(self, path: Path) -> None:
        self._closing = ExitStack()
        self._container = self._closing.enter_context(opened(path))
        cover = av.stream.Disposition.attached_pic
        self._streams = [s for s in self._container.streams.video if not s.disposition & cover]
        self._origin = (self._container.start_time or 0) / av.time_base
        self._frames: Iterator[av.VideoFrame] = iter(())
        self._now: av.VideoFrame | None = None
        self._next: av.VideoFrame | None = None

    @property
    def has_picture(self) -> bool:
        return bool(self._streams)

    def close(self) -> None:
        self._closing.close()

    def picture(self, seconds: float, longest_side: int = 640) -> np.ndarray | None:
        """Return the upright RGB picture that is showing at a time, or None if it is damaged."""
        wanted = self._origin + seconds + 1e-4
        try:
            near = self._now and self._now.time <= wanted
            if not near or (self._next and wanted > self._next.time + _READ_AHEAD_SECONDS):
                self._seek(wanted)
            while self._next and self._next.time <= wanted:
                self._now, self._next = self._next, next(self._frames, None)
        except av.FFmpegError:
            self._now = None
        if (frame := self._now) is None:
            return None
        width = frame.width * float(self._streams[0].sample_aspect_ratio or 1)
        scale = min(longest_side / max(width, frame.height), 1)
        wide, high = (max(round(side * scale), 2) for side in (width, frame.height))
        pixels = frame.reformat(wide, high, "rgb24").to_ndarray()
        return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))

    def _seek(self, wanted: float) -> None:
        # Some containers land past the time asked for, so ask again from further back.
        for back in (0, 2, 10, wanted):
            self._container.seek(int(max(wanted - back, 0) * av.time_base))
            frames = self._container.decode(self._streams[0])
            self._frames = (frame for frame in frames if frame.pts is not None)
            self._now, self._next = next(self._frames, None), next(self._frames, None)
            if self._now and self._now.time <= wanted:
                return
