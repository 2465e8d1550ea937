"""Decode any audio or video file to 16 kHz mono, a block at a time."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr
from av.audio.stream import AudioStream
from av.container import InputContainer

from tenor.core.errors import FileError
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.guard import note_input
from tenor.core.runtime.media import GUESSED, LONGEST_HOURS, RATE, is_media

BLOCK_SECONDS = 30
_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}
_GAP_SECONDS = 0.1
_TOO_LONG = f"longer than the limit of {LONGEST_HOURS} hours"
# Playlists are left out: a file must never make the decoder open other files or addresses.
_CONTAINERS = (
    "wav,w64,flac,mp3,mov,aac,ogg,aiff,asf,amr,caf,au,nistsphere,matroska,avi,mpeg,mpegts,flv"
)
# PyAV 18, the last for Python 3.11, refuses tags that are not UTF-8. 19 has no such option or need.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__[:3] == "18." else {}


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    """Open a recording that has sound. Whatever goes wrong while it is open names the file."""
    try:
        size = path.stat().st_size
        if not size:
            raise FileError(path, "the file is empty")
        if not is_media(path):  # No output replaces a file that is named like a recording.
            note_input(path)
        options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
        if path.suffix.lower() == ".wav":  # Else each is searched for DTS, at ten times the cost.
            options["max_probe_packets"] = "1"
        with av.open(str(path.absolute()), options=options, **_ANY_TAGS) as container:
            if not any(track.codec_context for track in container.streams.audio):
                raise FileError(path, "it has no sound track that can be read")
            if container.format.name == "wav" and _wav_is_cut_short(path, size):
                raise FileError(path, "the file is cut short")
            if _stated_seconds(container) > LONGEST_HOURS * 3600:
                with av.open(str(path.absolute()), options=options, **_ANY_TAGS) as again:
                    _seconds(path, again)
            yield container
    except FileNotFoundError:
        raise FileError(path, "the file was not found") from None
    except PermissionError:
        raise FileError(path, "there is no permission to read it") from None
    except (av.FFmpegError, OSError) as error:
        raise FileError(path, f"damaged, cut short or not a recording ({error.strerror})") from None


def _wav_is_cut_short(path: Path, size: int) -> bool:
    with path.open("rb") as file:
        head = file.read(8)
    stated = int.from_bytes(head[4:], "little")
    # Programs that stream a WAV file cannot know its size, and state a huge one.
    return head[:4] == b"RIFF" and size + 1024 < stated < 0x7FFF0000


def _stated_seconds(container: InputContainer) -> float:
    return (container.duration or 0) / av.time_base


def _origin(container: InputContainer) -> float:
    return (container.start_time or 0) / av.time_base


def _sound_track(container: InputContainer) -> AudioStream:
    """Return the track that a player would: the default one, or else the first."""
    tracks = (track for track in container.streams.audio if track.codec_context)
    return min(tracks, key=lambda track: not track.disposition & av.stream.Disposition.default)


def _seconds(path: Path, container: InputContainer) -> float:
    """Take the header's length or, where that is missing or may be a guess, count the packets."""
    seconds = _stated_seconds(container)
    if not seconds or container.format.name in GUESSED:
        track, last = _sound_track(container), 0
        assert track.time_base
        most = (LONGEST_HOURS * 3600 + _origin(container)) / float(track.time_base)
        for packet in container.demux(track):
            if (last := max(last, (packet.pts or 0) + (packet.duration or 0))) > most:
                raise FileError(path, _TOO_LONG)
        counted = max(float(last * track.time_base) - _origin(container), 0)
        # A header that agrees with the count also knows how much of the last packet is padding.
        seconds = seconds if seconds and abs(seconds - counted) < _GAP_SECONDS else counted
    if seconds > LONGEST_HOURS * 3600:
        raise FileError(path, _TOO_LONG)
    return seconds


def probe(path: Path) -> float:
    """Return a recording's length in seconds, without decoding it."""
    with opened(path) as container:
        return _seconds(path, container)


def stated_length(path: Path) -> float:
    """Return the length that a recording's header gives, which may be a guess, or 0."""
    with opened(path) as container:
        return _stated_seconds(container)


def decode(path: Path) -> Generator[Floats]:
    """Yield a recording as blocks of mono samples at `RATE`, full scale at 1.0.

    Sample 0 is the start of the file: a sound track that starts late is led by silence.
    """
    length = 0
    with opened(path) as container:
        for (rate, channels), blocks in groupby(_blocks(path, container), _shape):
            for block in mono_at_rate((block for _, block in blocks), rate, channels):
                length += len(block)
                if length > LONGEST_HOURS * 3600 * RATE:
                    raise FileError(path, _TOO_LONG)
                yield block
        if not length:
            raise FileError(path, "it holds no sound")
        # Other headers may hold only an estimate, or the length of the picture.
        if container.format.name == "flac" and length / RATE < _stated_seconds(container) - 0.05:
            raise FileError(path, "the file is cut short")


def channel_count(path: Path) -> int:
    with opened(path) as container:
        return _sound_track(container).codec_context.layout.nb_channels


def decode_channels(path: Path) -> Generator[Floats]:
    """Yield a recording unmixed, as blocks of shape (channels, n) on the clock of `decode`."""
    with opened(path) as container:
        for (rate, channels), blocks in groupby(_blocks(path, container), _shape):
            resampler = soxr.ResampleStream(rate, RATE, channels)
            for _, block in blocks:
                yield resampler.resample_chunk(np.ascontiguousarray(block.T)).T
            yield resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True).T


def _shape(block: tuple[int, Floats]) -> tuple[int, int]:
    return block[0], len(block[1])


def _frames(container: InputContainer, stream: AudioStream) -> Iterator[av.AudioFrame]:
    for packet in container.demux(stream):
        try:
            yield from stream.decode(packet)
        except av.InvalidDataError:
            # MP3 files often carry tags between their frames, and players pass over them.
            if container.format.name != "mp3":
                raise


def _blocks(path: Path, container: InputContainer) -> Iterator[tuple[int, Floats]]:
    """Yield (rate, samples of shape (channels, n)), with silence where the time stamps jump."""
    stream = _sound_track(container)
    stream.codec_context.thread_count = 1
    # A lone track starts the clock itself, once its codec has dropped the samples that prime it.
    alone = not container.streams.video and len(container.streams.audio) == 1
    now = None if alone else _origin(container)
    for (rate, _, channels), frames in groupby(_frames(container, stream), _setup):
        waiting = av.AudioFifo()
        for frame in frames:
            now = (frame.time or 0.0) if now is None else now
            gap = 0.0 if frame.time is None else frame.time - now
            if gap > LONGEST_HOURS * 3600:
                raise FileError(path, _TOO_LONG)
            if gap > (_GAP_SECONDS if waiting.samples_written else 0.002):
                yield from _drain(path, waiting, rate)
                silent = round(gap * rate)
                for start in range(0, silent, BLOCK_SECONDS * rate):
                    size = min(BLOCK_SECONDS * rate, silent - start)
                    yield rate, np.zeros((channels, size), np.float32)
                now += gap
            now += frame.samples / rate
            frame.pts = None
            waiting.write(frame)
            if waiting.samples >= BLOCK_SECONDS * rate:
                yield from _drain(path, waiting, rate)
        yield from _drain(path, waiting, rate)


def _setup(frame: av.AudioFrame) -> tuple[int, str, int]:
    return frame.sample_rate, frame.format.name, frame.layout.nb_channels


def _drain(path: Path, waiting: av.AudioFifo, rate: int) -> Iterator[tuple[int, Floats]]:
    frame = waiting.read() if waiting.samples else None
    if frame is None:
        return
    # PyAV's resampler could convert this, but holds on to each block until garbage is collected.
    kind = np.dtype(_SAMPLE_TYPES[frame.format.packed.name])
    channels, count = frame.layout.nb_channels, frame.samples
    planes: Any = frame.planes
    if frame.format.is_planar:
        samples = np.array([np.frombuffer(plane, kind, count) for plane in planes], "f")
    else:
        packed = np.frombuffer(planes[0], kind, count * channels).reshape(count, channels)
        samples = np.array(packed.T, "f", order="C")
    if kind.kind != "f":
        samples *= 2.0 ** (1 - 8 * kind.itemsize)
        samples -= kind.kind == "u"
    elif not np.isfinite(samples).all():
        raise FileError(path, "damaged: some samples are not numbers")
    yield rate, samples


def mono_at_rate(blocks: Iterator[Floats], rate: int, channels: int) -> Iterator[Floats]:
    """Mix and resample, so that an empty or inverted channel neither halves nor cancels speech."""
    resampler = soxr.ResampleStream(rate, RATE, 1) if rate != RATE else None
    products = np.zeros((channels, channels))
    for block in blocks:
        mono = block[0]
        if channels > 1:
            some = block[:, ::7].astype(np.float64)
            products += some @ some.T
            energy = products.diagonal()
            loudest = energy.argmax()
            inverted = products[loudest] < -0.5 * np.sqrt(energy * energy[loudest])
            sounding = np.count_nonzero(energy >= 1e-4 * energy[loudest])
            mono = (np.where(inverted, -1, 1) / sounding).astype(np.float32) @ block
        yield resampler.resample_chunk(mono) if resampler else mono
    if resampler:
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)
