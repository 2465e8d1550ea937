"""Play sound through PortAudio."""

import atexit
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
import soxr

from tenor.core.arrays import Floats
from tenor.core.audio.media import RATE
from tenor.core.audio.portaudio import portaudio
from tenor.core.audio.sound import Sound
from tenor.core.errors import TenorError

_BLOCK = RATE // 100
_BUFFER_SECONDS = 0.06


def _open_output() -> Any:
    sounddevice = portaudio("Sound cannot be played")
    try:
        device = sounddevice.query_devices(kind="output")
        return sounddevice.OutputStream(
            device["default_samplerate"],
            channels=min(device["max_output_channels"], 2),
            dtype="float32",
            latency=_BUFFER_SECONDS,
        )
    except sounddevice.PortAudioError:
        raise TenorError("Sound cannot be played: no output device was found.") from None


def output_problem() -> str | None:
    """Say why sound cannot be played, if it cannot."""
    try:
        _open_output().close()
    except TenorError as error:
        return str(error)
    return None


def slowed(blocks: Iterator[Floats], speed: float) -> Iterator[Floats]:
    """Change the pace of a stream and keep its pitch."""
    import av

    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(
            sample_rate=RATE, format="flt", layout="mono", time_base=Fraction(1, RATE)
        ),
        graph.add("atempo", str(speed)),
        graph.add("abuffersink"),
    ).configure()

    def ready(frame: av.AudioFrame | None) -> Iterator[Floats]:
        graph.push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield np.asarray(graph.pull().to_ndarray(), np.float32).ravel()

    for block in blocks:
        frame = av.AudioFrame.from_ndarray(block[None], "flt", "mono")
        frame.rate = RATE
        yield from ready(frame)
    yield from ready(None)


class Player:
    """Plays one span at a time on the default device, at that device's own rate.

    The device stays open between spans, so that the next one starts at once.
    """

    def __init__(self) -> None:
        self.sound: Sound | None = None
        self._stream: Any = None
        self._thread: threading.Thread | None = None
        self._stopping = threading.Event()
        self._start = self._length = 0.0
        self._speed, self._loop = 1.0, False
        self._began: float | None = None

    def play(
        self,
        sound: Sound,
        start: float = 0.0,
        end: float | None = None,
        *,
        loop: bool = False,
        speed: float = 1.0,
    ) -> None:
        """Start playing. With no `end`, a sound that is still being read plays on as it grows."""
        self.stop()
        if self._stream is None or self._stream.closed:
            self._stream = _open_output()
            atexit.register(self.close)  # PortAudio must not shut down under a write.
        self.sound, self._start, self._speed, self._began = sound, start, speed, None
        self._length = min(end or np.inf, sound.seconds if loop else np.inf) - start
        self._loop = loop and self._length > 0.02
        self._stopping.clear()
        self._thread = threading.Thread(target=self._feed, args=(sound,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join(1)
            self._thread = None

    def close(self) -> None:
        """Let go of the device. The next `play` opens whichever is then the default."""
        self.stop()
        atexit.unregister(self.close)
        if self._stream is not None:
            self._stream.close()
            self._stream = None

    def position(self) -> float | None:
        """Return the time in the sound that is being heard, or None when nothing plays."""
        if not (self._thread and self._thread.is_alive()):
            return None
        heard = 0 if self._began is None else max(time.monotonic() - self._began, 0) * self._speed
        return self._start + (heard % self._length if self._loop else min(heard, self._length))

    def _blocks(self, sound: Sound) -> Iterator[Floats]:
        first = at = round(self._start * RATE)
        last = first + round(min(self._length, 1e6) * RATE)
        while len(block := sound.read(at, min(at + _BLOCK, last))) or (self._loop and at > first):
            at = at + len(block) if len(block) else first
            if len(block):
                yield block

    def _feed(self, sound: Sound) -> None:
        import sounddevice

        stream, written = self._stream, 0
        resampler = soxr.ResampleStream(RATE, stream.samplerate, 1, quality="LQ")
        blocks = (
            self._blocks(sound) if self._speed == 1 else slowed(self._blocks(sound), self._speed)
        )

        def write(block: Floats) -> bool:
            nonlocal written
            samples = resampler.resample_chunk(block).clip(-1, 1)
            ran_dry = stream.write(samples[:, None].repeat(stream.channels, axis=1))
            if self._began is None or ran_dry:
                self._began = time.monotonic() - written / RATE
            written += len(block)
            return not self._stopping.is_set()

        try:
            stream.start()
            # Silence follows, to push the end of the sound through every buffer.
            tail = np.zeros((round((stream.latency + 0.08) * RATE / _BLOCK), _BLOCK), np.float32)
            _ = all(map(write, blocks)) and all(map(write, tail))
            stream.abort()
        except sounddevice.PortAudioError:  # The device was unplugged, which ends the playback.
            stream.close()
