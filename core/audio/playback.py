"""Play sound through PortAudio."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

import numpy as np
import soxr

from tenor.core.audio.output import Output
from tenor.core.audio.output_process import UNPLAYED
from tenor.core.audio.sound import Sound
from tenor.core.errors import explain
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

_BLOCK = RATE // 20
_AHEAD_SECONDS = 1.0
_IDLE_SECONDS = 300
_TRIES = 3
_NOTHING_YET = np.zeros(0, np.float32)


def slowed(blocks: Iterator[Floats], speed: float) -> Iterator[Floats]:
    """Change the pace of a stream and keep its pitch. An empty block is passed on."""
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
        if not len(block):
            yield block
            continue
        frame = av.AudioFrame.from_ndarray(block[None], "flt", "mono")
        frame.rate = RATE
        yield from ready(frame)
    yield from ready(None)


@dataclass
class _Span:
    """Attributes:
    heard: the seconds of the sound that have been played.
    clock: when that was counted; None while the device has not begun.
    """

    sound: Sound
    start: float
    length: float
    loop: bool
    speed: float
    failed: Callable[[str], object]
    heard: float = 0.0
    clock: float | None = None
    shown: float = 0.0
    ended: bool = False

    def time(self, heard: float) -> float:
        return self.start + (heard % self.length if self.loop else min(heard, self.length))

    def blocks(self, drained: Callable[[], bool]) -> Iterator[Floats]:
        """Go on from what was heard. Yield empty blocks while waiting for a sound to grow."""
        first, at = round(self.start * RATE), round(self.time(self.heard) * RATE)
        last = first + round(min(self.length, 1e6) * RATE)
        while True:
            if len(block := self.sound.read(at, min(at + _BLOCK, last))):
                at += len(block)
                yield block
            elif self.loop and at > first:
                at = first
            elif at < last and not drained():
                yield _NOTHING_YET
            else:
                return


class Player:
    """Plays one span at a time on the system's default device. No method waits for the device.

    One thread owns the output, which runs on between spans so that the next starts at once. It
    is let go after five idle minutes, and replaced if it hangs or dies.
    """

    def __init__(self) -> None:
        self.sound: Sound | None = None
        self._span: _Span | None = None
        self._owner: _Owner | None = None

    def play(
        self,
        sound: Sound,
        start: float = 0.0,
        end: float | None = None,
        *,
        loop: bool = False,
        speed: float = 1.0,
        failed: Callable[[str], object] = lambda _: None,
    ) -> None:
        """Start playing. With no `end`, a sound that is still being read plays on as it grows.

        Args:
            failed: is told, on another thread, why the sound could not be played.
        """
        length = min(end or np.inf, sound.seconds if loop else np.inf) - start
        self.sound = sound
        self._span = _Span(sound, start, length, loop and length > 0.02, speed, failed)
        self._owner = self._owner or _Owner()
        self._owner.want(self._span)

    def stop(self) -> None:
        self._span = None
        if self._owner:
            self._owner.want(None)

    def close(self) -> None:
        """Let go of the device. The next `play` opens it again."""
        if self._owner:
            self._owner.close()
        self.sound = self._span = self._owner = None

    def position(self) -> float | None:
        """Return the time in the sound that is being heard, or None when nothing plays."""
        if not (span := self._span) or span.ended:
            return None
        since = 0 if span.clock is None else min(time.monotonic() - span.clock, 0.1)
        span.shown = max(span.shown, span.heard + since * span.speed)
        return span.time(span.shown)


class _Owner:
    def __init__(self) -> None:
        self._wanted: _Span | None = None
        self._closed = False
        self._news = threading.Event()
        self._output: Output | None = None
        self._numbers = count(1)
        threading.Thread(target=self._run, name="tenor-player", daemon=True).start()

    def want(self, span: _Span | None) -> None:
        self._wanted = span
        self._news.set()

    def close(self) -> None:
        self._closed = True
        self.want(None)

    def _wait(self, seconds: float | None = 0.2) -> None:
        self._news.wait(seconds)
        self._news.clear()

    def _release(self) -> None:
        if self._output:
            self._output.close()
        self._output = None

    def _run(self) -> None:
        used = time.monotonic()
        while not self._closed:
            if (span := self._wanted) and not span.ended:
                try:
                    problem = self._play(span)
                except Exception as error:  # No caller is on this thread to be told.
                    problem = f"{UNPLAYED}: {explain(error)}"
                if problem and span is self._wanted:
                    span.failed(problem)
                span.ended, used = True, time.monotonic()
                if self._output:
                    self._output.send(next(self._numbers))
                continue
            if self._output and (self._output.lost or time.monotonic() - used > _IDLE_SECONDS):
                self._release()
            self._wait(1 if self._output else None)
        self._release()

    def _play(self, span: _Span) -> str:
        """Play until the span ends or another is wanted. Return why it could not be played."""
        for _ in range(_TRIES):
            if self._output is None or self._output.lost:
                self._release()
                self._output = Output(self._news.set)
            output = self._output
            while not (output.rate or output.lost) and span is self._wanted:
                self._wait()
            if output.rate:
                self._feed(span, output)
            # Headphones that were pulled out must not hand a consultation to the loudspeaker.
            if not output.lost or span is not self._wanted or (output.switched and span.heard):
                return ""
            if output.problem:
                return output.problem
        return f"{UNPLAYED}: the output device has stopped answering."

    def _feed(self, span: _Span, output: Output) -> None:
        number, before, sent, played = next(self._numbers), span.heard, 0, 0
        resampler = soxr.ResampleStream(RATE, output.rate, 1, quality="LQ")
        blocks = span.blocks(lambda: sent - played < 0.2 * output.rate)
        if span.speed != 1:
            blocks = slowed(blocks, span.speed)
        finished, silent_at = False, np.inf
        while span is self._wanted and not output.lost and time.monotonic() < silent_at:
            current, frames, when = output.played
            if current == number and frames > played:
                played = frames
                span.clock = when
                span.heard = before + max(played / output.rate - output.latency, 0) * span.speed
            if finished and played >= sent:
                silent_at = min(silent_at, time.monotonic() + output.latency)
            if not finished and sent - played < _AHEAD_SECONDS * output.rate:
                block = next(blocks, None)
                finished, given = block is None, _NOTHING_YET if block is None else block
                if finished or len(given):
                    samples = resampler.resample_chunk(given, last=finished).clip(-1, 1)
                    output.send(number, samples)
                    sent += len(samples)
                    continue
            self._wait()
