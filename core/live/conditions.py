"""Make a clip sound as if it had been recorded elsewhere: other rooms, microphones and noise."""

import numpy as np
import soxr

from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

_FADE = RATE // 200


def _rms(samples: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(samples), dtype=np.float64))) + 1e-12


def _filtered(samples: Floats, hertz: Floats, decibels: Floats) -> Floats:
    """Apply a response that runs straight between the given points, on a log scale."""
    from scipy.fft import next_fast_len

    size = next_fast_len(len(samples) + RATE // 10, real=True)
    bins = np.log(np.fft.rfftfreq(size, 1 / RATE).clip(1))
    gains = 10 ** (np.interp(bins, np.log(hertz), decibels) / 20)
    return np.fft.irfft(np.fft.rfft(samples, size) * gains, size)[: len(samples)]


def noise(size: int, rng: np.random.Generator, slope: float = 0.0) -> Floats:
    """Return noise of RMS 1 that falls by `slope` dB an octave: 0 is white, 3 pink, 6 brown."""
    made = _filtered(rng.standard_normal(size), np.array([62.5, 8000]), np.array([0, -7 * slope]))
    return (made / _rms(made)).astype(np.float32)


def hum(size: int, mains: float = 50.0) -> Floats:
    """Return mains hum of RMS 1, with its harmonics."""
    phase = 2 * np.pi * mains * np.arange(size) / RATE
    made = np.sum([np.sin(k * phase) / k for k in range(1, 8)], axis=0)
    return (made / _rms(made)).astype(np.float32)


def with_noise(samples: Floats, snr: float, rng: np.random.Generator, slope: float = 0.0) -> Floats:
    """Add noise that is `snr` dB below the clip."""
    return samples + noise(len(samples), rng, slope) * np.float32(_rms(samples) / 10 ** (snr / 20))


def in_a_room(samples: Floats, seconds: float, direct: float, rng: np.random.Generator) -> Floats:
    """Add an echo that dies away by 60 dB in `seconds`, and is `direct` dB below the voice."""
    from scipy.signal import fftconvolve

    size = round(seconds * RATE)
    response = noise(size, rng, rng.uniform(0, 2)) * 10 ** (-3 * np.arange(size) / size)
    response[: RATE // 300] = 0
    response *= 10 ** (-direct / 20) / np.linalg.norm(response)
    response[0] = 1
    return fftconvolve(samples, response)[: len(samples) + size // 3].astype(np.float32)


def through_a_microphone(samples: Floats, rng: np.random.Generator) -> Floats:
    """Tilt and ripple the spectrum, and sometimes cut off its bass or its treble."""
    hertz = 62.5 * 2 ** np.arange(0, 7.01, 0.5)
    decibels = rng.uniform(-2.5, 2.5) * np.log2(hertz / 1000) + rng.normal(0, 3, len(hertz))
    if rng.random() < 0.4:
        decibels -= 18 * np.log2(rng.uniform(80, 350) / hertz).clip(0)
    if rng.random() < 0.25:
        decibels -= 60 * np.log2(hertz / rng.uniform(3400, 7000)).clip(0)
    return _filtered(samples, hertz, decibels).astype(np.float32)


def elsewhere(samples: Floats, rng: np.random.Generator) -> Floats:
    """Return one random copy: another voice, cut, room, microphone, edge silence and noise."""
    if rng.random() < 0.7:
        samples = soxr.resample(samples, RATE * rng.uniform(0.88, 1.12), RATE)
    # A live window starts and ends anywhere in a sentence.
    if rng.random() < 0.3 and len(samples) > 1.2 * RATE:
        size = int(rng.integers(RATE, len(samples)))
        start = int(rng.integers(len(samples) - size + 1))
        fade = np.minimum(np.arange(size), np.arange(size)[::-1]).clip(max=_FADE) / _FADE
        samples = samples[start : start + size] * fade.astype(np.float32)
    if rng.random() < 0.4:
        samples = in_a_room(samples, rng.uniform(0.15, 0.8), rng.uniform(0, 15), rng)
    if rng.random() < 0.8:
        samples = through_a_microphone(samples, rng)
    level = _rms(samples)
    if rng.random() < 0.6:
        samples = np.pad(samples, rng.integers(0, RATE // 2, 2))
    if rng.random() < 0.7:
        din = noise(len(samples), rng, rng.uniform(-1, 6))
        if rng.random() < 0.2:
            din += hum(len(samples), float(rng.choice([50, 60]))) * np.float32(rng.random())
        samples = samples + din * np.float32(level / 10 ** (rng.uniform(8, 40) / 20))
    return np.asarray(samples, np.float32)
