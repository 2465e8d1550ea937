"""Play sound through PortAudio."""

import threading
import time
from typing import Any

import soxr

from tenor.core.audio.media import RATE
from tenor.core.audio.sound import Sound
from tenor.core.errors import TenorError

_BLOCK = RATE // 50


def _open_output() -> Any:
    try:
        import sounddevice
    except OSError:
        raise TenorError("Sound cannot be played: PortAudio is not installed.") from None
    try:
        device = sounddevice.query_devices(kind="output")
        channels = min(device["max_output_channels"], 2)
        return sounddevice.OutputStream(
            device["default_samplerate"], channels=channels, dtype="float32", latency=0.06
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


class Player:
    """Plays one span at a time on the default device, at that device's own rate."""

    def __init__(self) -> None:
        self._thread: threading.Thread | None = None
        self._stopping = threading.Event()
        self._span = 0.0, 0.0
        self._began: float | None = None

    def play(self, sound: Sound, start: float = 0.0, end: float | None = None) -> None:
        self.stop()
        stream = _open_output()
        self._span = start, sound.seconds if end is None else end
        self._began = None
        self._stopping.clear()
        self._thread = threading.Thread(target=self._feed, args=(stream, sound), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()
            self._thread = None

    def position(self) -> float | None:
        """Return the time in the sound that is being heard, or None when nothing plays."""
        if not (self._thread and self._thread.is_alive()):
            return None
        start, end = self._span
        elapsed = 0 if self._began is None else max(time.monotonic() - self._began, 0)
        return min(start + elapsed, end)

    def _feed(self, stream: Any, sound: Sound) -> None:
        import sounddevice

        resampler = soxr.ResampleStream(RATE, stream.samplerate, 1, quality="LQ")
        start, stop = (round(seconds * RATE) for seconds in self._span)
        stop = min(stop, len(sound))
        try:
            stream.start()
            for at in range(start, stop, _BLOCK):
                if self._stopping.is_set():
                    return
                block = sound.read(at, min(at + _BLOCK, stop))
                block = resampler.resample_chunk(block, last=at + _BLOCK >= stop).clip(-1, 1)
                ran_dry = stream.write(block[:, None].repeat(stream.channels, axis=1))
                if self._began is None or ran_dry:
                    self._began = time.monotonic() + stream.latency - (at - start) / RATE
            stream.stop()
        except sounddevice.PortAudioError:  # The device was unplugged, which ends the playback.
            pass
        finally:
            stream.close()
