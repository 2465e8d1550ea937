"""One running output stream, in a process of its own, where no fault of a device reaches Tenor."""

import json
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from tenor.core.audio import output_process
from tenor.core.audio.output_process import HEADER
from tenor.core.runtime.arrays import Floats

_START_SECONDS = 15.0
_STALL_SECONDS = 2.0


class Output:
    """No method waits for the device. `heard_from` is called, on a thread, with each report.

    Attributes:
        rate: the device's own; 0 until the stream runs.
        played: the span in hand, how many of its frames have gone to the device, and by when.
        problem: why no stream could be opened.
        switched: it ended because the system has another default device.
    """

    def __init__(self, heard_from: Callable[[], object]) -> None:
        self.rate = self.latency = 0.0
        self.played = 0, 0, 0.0
        self.problem, self.switched = "", False
        self._channels, self._calls, self._ended = 1, 0, False
        self._deadline = time.monotonic() + _START_SECONDS
        self._heard_from = heard_from
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        # With -P, no file in the working folder can stand in for a library.
        command, pipe = [sys.executable, "-P", "-m", output_process.__name__], subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        for work in (self._read, self._write):
            threading.Thread(target=work, name="tenor-output", daemon=True).start()

    @property
    def lost(self) -> bool:
        """The process has ended, or the device has stopped asking for sound."""
        return self._ended or time.monotonic() > self._deadline

    def send(self, span: int, samples: Floats | None = None) -> None:
        """Queue mono samples at `rate`. What is left of any other span is dropped."""
        block = b"" if samples is None else np.repeat(samples, self._channels).tobytes()
        self._outbox.put(HEADER.pack(span, len(block)) + block)

    def close(self) -> None:
        with suppress(OSError):
            self._process.kill()
        self._outbox.put(b"")

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while message := self._outbox.get():
                pipe.write(message)
                pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with suppress(ValueError), self._process.stdout as pipe:
            for report in map(json.loads, pipe):
                now = time.monotonic()
                if "rate" in report:
                    self._channels, self.latency = report["channels"], report["latency"]
                    self.rate = report["rate"]
                elif report.get("calls", 0) > self._calls:
                    self._calls, self._deadline = report["calls"], now + _STALL_SECONDS
                    self.played = report["span"], report["frames"], now
                self.problem, self.switched = report.get("problem", ""), "switched" in report
                self._heard_from()
        self._ended = True
        self._heard_from()
        self.close()
        self._process.wait()
