"""The process that holds the output stream. `output.py` starts it, and speaks to it.

It opens one stream, and never stops or closes it: PortAudio can hang or abort in either. It ends
by leaving, when its input closes or the default device changes.

It reads blocks of 32-bit samples, each led by `HEADER`, and writes a line of JSON for each report.
"""

import ctypes
import json
import os
import struct
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from tenor.core.audio.portaudio import portaudio
from tenor.core.errors import TenorError

HEADER = struct.Struct("<II")
"""The number of the span that a block belongs to, and its bytes. A new span ends the last."""

UNPLAYED = "Sound cannot be played"
_LATENCY_SECONDS = 0.02
_REPORT_SECONDS = 0.04


class _Queue:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.waiting = bytearray()
        self.span = self.played = self.calls = 0

    def fill(self, out: Any, *_: object) -> None:
        with self.lock:
            block = self.waiting[: len(out)]
            del self.waiting[: len(block)]
            self.played += len(block)
            self.calls += 1
        out[:] = block.ljust(len(out), b"\0")

    def listen(self) -> None:
        source = sys.stdin.buffer
        while len(header := source.read(HEADER.size)) == HEADER.size:
            span, size = HEADER.unpack(header)
            block = source.read(size)
            with self.lock:
                if span != self.span:
                    self.span, self.played = span, 0
                    self.waiting.clear()
                self.waiting += block
        os._exit(0)


def _default_device(sounddevice: Any) -> Any:
    """Return a device that follows the system's choice, where the system has one."""
    device = sounddevice.query_devices(kind="output")
    host = sounddevice.query_hostapis(device["hostapi"])
    if host["name"] == "MME":  # Its first output is Windows's Sound Mapper.
        outputs = map(sounddevice.query_devices, host["devices"])
        return next(each for each in outputs if each["max_output_channels"])
    return device


def _system_choice() -> Callable[[], int]:
    """On macOS a stream stays with its device, so Core Audio is asked which is the default."""
    if not sys.platform.startswith("darwin"):
        return int
    library = ctypes.CDLL("/System/Library/Frameworks/CoreAudio.framework/CoreAudio")
    address = (ctypes.c_uint32 * 3)(int.from_bytes(b"dOut"), int.from_bytes(b"glob"), 0)

    def ask() -> int:
        device, size = ctypes.c_uint32(), ctypes.c_uint32(4)
        library.AudioObjectGetPropertyData(
            1, address, 0, None, ctypes.pointer(size), ctypes.pointer(device)
        )
        return device.value

    return ask


def _open(sounddevice: Any, queue: _Queue) -> Any:
    try:
        device = _default_device(sounddevice)
        stream = sounddevice.RawOutputStream(
            device["default_samplerate"],
            device=device["index"],
            channels=min(device["max_output_channels"], 2),
            dtype="float32",
            latency=max(device["default_low_output_latency"], _LATENCY_SECONDS),
            callback=queue.fill,
        )
        stream.start()
    except sounddevice.PortAudioError:
        raise TenorError(f"{UNPLAYED}: no output device was found.") from None
    return stream


def _serve() -> None:
    # Sound libraries print, so the reports get a channel of their own.
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    def report(**facts: object) -> None:
        print(json.dumps(facts), file=reports)

    queue = _Queue()
    threading.Thread(target=queue.listen, daemon=True).start()
    try:
        sounddevice = portaudio(UNPLAYED)
        chosen = (choice := _system_choice())()
        stream = _open(sounddevice, queue)
    except TenorError as error:
        report(problem=str(error))
        return
    report(rate=stream.samplerate, channels=stream.channels, latency=stream.latency)
    while choice() == chosen:
        with queue.lock:
            span, played, calls = queue.span, queue.played, queue.calls
        report(span=span, frames=played // (4 * stream.channels), calls=calls)
        time.sleep(_REPORT_SECONDS)
    report(switched=True)


if __name__ == "__main__":
    try:
        _serve()
    finally:
        os._exit(0)
