"""Listen to a microphone, or to a file played as one, and record what is heard.

capture = Capture(Microphone(input_devices()[0]))
capture.record(path)
capture.start()  # then poll `meter.level`, `meter.warning`, `seconds` and `problem`
capture.stop()
"""

import queue
import threading
import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tenor.core.audio.meter import FLOOR_DB, Meter
from tenor.core.audio.portaudio import portaudio
from tenor.core.audio.sound import Sound
from tenor.core.audio.tape import Tape
from tenor.core.errors import TenorError, explain
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

_NO_MICROPHONE = "No microphone can be used"
_BLOCKS_A_SECOND = 50
_LOST_SECONDS = 1.5

_open_streams: weakref.WeakSet[Any] = weakref.WeakSet()
_opening = threading.Lock()


class Device(NamedTuple):
    number: int
    name: str
    rate: int
    channels: int


def input_devices(*, refresh: bool = False) -> list[Device]:
    """List the microphones, the default first. Raise `TenorError` if there is none.

    Args:
        refresh: look for ones that were plugged in since. That restarts PortAudio, so it is left
            out while a microphone is open, or being opened.
    """
    if refresh and _opening.acquire(blocking=False):
        try:
            portaudio(_NO_MICROPHONE, restart=all(stream.closed for stream in _open_streams))
        finally:
            _opening.release()
    sounddevice = portaudio(_NO_MICROPHONE)
    default = sounddevice.default.device[0]
    found = [
        Device(d["index"], d["name"], round(d["default_samplerate"]), d["max_input_channels"])
        for d in sounddevice.query_devices()
        # Windows lists each device once for each of its four sound systems.
        if d["max_input_channels"] and d["hostapi"] == sounddevice.default.hostapi
    ]
    if not found:
        raise TenorError("No microphone was found. Plug one in, then refresh the list.")
    return sorted(found, key=lambda device: device.number != default)


class Source(ABC):
    """Sound that arrives as time passes. Each source is used once.

    Attributes:
        overruns: how often the device had to throw sound away.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.overruns = 0
        self._stopping = threading.Event()
        self._origin = 0.0

    def open(self) -> None:  # noqa: B027
        """Raise `TenorError` if there will be no sound."""

    @abstractmethod
    def blocks(self) -> Iterator[Floats]:
        """Yield mono samples at `RATE` until the sound ends or `stop` is called."""

    def stop(self) -> None:
        self._stopping.set()

    def moment(self, sample: int) -> float:
        """Return when a recent sample arrived, by `time.monotonic`."""
        return self._origin + sample / RATE


class Microphone(Source):
    """A device, opened at its own rate. Its channels are mixed as a file's are."""

    def __init__(self, device: Device | None = None) -> None:
        self.device = device or input_devices()[0]
        super().__init__(self.device.name)
        self._arrivals: queue.SimpleQueue[tuple[float, Floats] | None] = queue.SimpleQueue()
        self._stream: Any = None

    def open(self) -> None:
        with _opening:
            self._open()

    def _open(self) -> None:
        sounddevice, device = portaudio(_NO_MICROPHONE), self.device
        # Since the device was listed, a refresh may have given its number to another.
        numbers = [each.number for each in input_devices() if each.name == device.name]
        if not numbers:
            raise self._refusal("it is no longer listed")
        number = device.number if device.number in numbers else numbers[0]
        # Some interfaces open only with all of their channels.
        for channels in dict.fromkeys((min(device.channels, 2), device.channels)):
            try:
                self._stream = sounddevice.InputStream(
                    device.rate,
                    device.rate // _BLOCKS_A_SECOND,
                    number,
                    channels,
                    "float32",
                    latency=0.08,
                    callback=self._copy,
                )
                self._stream.start()
            except sounddevice.PortAudioError as error:
                cause = error.args[0]
                if self._stream:
                    self._stream.close()
            else:
                _open_streams.add(self._stream)
                return
        raise self._refusal(cause)

    def _refusal(self, cause: str) -> TenorError:
        return TenorError(
            f"{self.name} could not be opened. It may be unplugged, in use by another program, "
            f"or blocked in the privacy settings. ({cause})"
        )

    def _copy(self, samples: Floats, count: int, times: object, status: Any) -> None:
        self.overruns += status.input_overflow
        self._arrivals.put((time.monotonic(), samples.copy()))

    def stop(self) -> None:
        self._arrivals.put(None)

    def _raw(self) -> Iterator[Floats]:
        frames = 0
        while arrival := self._arrivals.get(timeout=_LOST_SECONDS * (1 if frames else 3)):
            frames += len(arrival[1])
            self._origin = arrival[0] - frames / self.device.rate
            yield np.nan_to_num(arrival[1].T, posinf=1, neginf=-1)

    def blocks(self) -> Iterator[Floats]:
        from tenor.core.audio.decode import mono_at_rate

        # Closing a device that has gone can block, so it is left to a thread of its own.
        closing = threading.Thread(target=self._stream.close, name="tenor-close", daemon=True)
        patience = 1.0
        try:
            yield from mono_at_rate(self._raw(), self.device.rate, self._stream.channels)
        except queue.Empty:
            patience = 0.1
            raise TenorError(
                f"{self.name} has stopped sending sound. If it was unplugged, plug it in and "
                "refresh the list."
            ) from None
        finally:
            closing.start()
            closing.join(patience)


class PlayedSound(Source):
    """Decoded sound, handed over at the pace of a microphone, or `speed` times faster."""

    def __init__(self, sound: Sound, name: str, speed: float = 1.0) -> None:
        super().__init__(name)
        self.sound, self._speed = sound, speed

    def blocks(self) -> Iterator[Floats]:
        began, played = time.monotonic(), 0
        for block in self.sound.blocks(0, len(self.sound), RATE // _BLOCKS_A_SECOND):
            played += len(block)
            due = began + played / RATE / self._speed
            if self._stopping.wait(max(due - time.monotonic(), 0)):
                return
            self._origin = due - played / RATE
            yield block


class Capture:
    """Drains a source on a thread of its own, into a meter, a tape and `heard`.

    Attributes:
        length: the samples heard so far.
        tape: what is being recorded, if anything.
        problem: why it stopped, if it stopped by a fault. What was recorded until then is kept.
    """

    def __init__(
        self,
        source: Source,
        heard: Callable[[Floats], None] = lambda samples: None,
        ended: Callable[[], object] = lambda: None,
    ) -> None:
        self.source, self._heard, self._ended = source, heard, ended
        self.meter = Meter()
        self.length = 0
        self.tape: Tape | None = None
        self.problem = ""
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._drain, name="tenor-capture", daemon=True)

    @property
    def seconds(self) -> float:
        return self.length / RATE

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def start(self) -> None:
        self.source.open()
        self._thread.start()

    def stop(self) -> Tape | None:
        """Stop, once all that has arrived is on the tape. Return that tape."""
        self.source.stop()
        if self.running:
            self._thread.join()
        return self.stop_recording()

    def record(self, path: Path) -> Tape:
        """Keep all that is heard from now on, in a file that must not exist yet."""
        self.stop_recording()
        with self._lock:
            self.tape = Tape(path, self.length)
            return self.tape

    def stop_recording(self) -> Tape | None:
        with self._lock:
            tape, self.tape = self.tape, None
        if tape:
            tape.close()
        return tape

    def _drain(self) -> None:
        try:
            for block in filter(len, self.source.blocks()):
                with self._lock:
                    if self.tape:
                        self.tape.write(block)
                    self.length += len(block)
                self.meter.feed(block)
                self._heard(block)
        except Exception as error:  # No caller is on this thread to be told.
            self.problem = explain(error)
        finally:
            self.meter.level = FLOOR_DB
            self._ended()
