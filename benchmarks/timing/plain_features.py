"""Each feature set as one would script it, from the usual libraries' documented calls.

Every function takes the files or the transcripts, and uses all cores where its library can.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

RATE = 16_000


def each_sound(work: Callable[[np.ndarray], Any], files: Sequence[str]) -> list[Any]:
    import librosa

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda file: work(librosa.load(file, sr=RATE)[0]), files))


def librosa_set(y: np.ndarray) -> np.ndarray:
    import librosa

    mfcc = librosa.feature.mfcc(y=y, sr=RATE, n_mfcc=40)
    others = (librosa.feature.chroma_stft, librosa.feature.melspectrogram)
    others += (librosa.feature.spectral_contrast, librosa.feature.tonnetz)
    deltas = [librosa.feature.delta(mfcc, order=order) for order in (1, 2)]
    frames = np.vstack([mfcc, *(each(y=y, sr=RATE) for each in others), *deltas])
    return np.r_[frames.mean(axis=1), frames.std(axis=1)]


def mrcg(y: np.ndarray) -> np.ndarray:
    import librosa
    from scipy import ndimage, signal, stats

    filters = (signal.gammatone(hz, "iir", fs=RATE) for hz in np.geomspace(150, 7900, 64))
    power = np.square([signal.lfilter(b, a, y) for b, a in filters])
    short, long = (ndimage.uniform_filter1d(power, n)[:, ::160] for n in (320, 3200))
    short, long = np.log10(np.maximum([short, long], 1e-12))
    grams = np.vstack([short, long, *(ndimage.uniform_filter(short, n) for n in (11, 23))])
    frames = np.vstack([grams, *(librosa.feature.delta(grams, order=n) for n in (1, 2))])
    measures = np.mean, np.std, np.min, np.max, np.ptp, np.median, stats.skew, stats.kurtosis
    return np.array([measure(frames, axis=1) for measure in measures])


def prosody(y: np.ndarray) -> tuple[Any, ...]:
    import parselmouth

    sound = parselmouth.Sound(y, RATE)
    return sound.to_pitch(), sound.to_intensity(), sound.to_harmonicity()


def smile(config: str, files: Sequence[str], level: str = "Functionals") -> Any:
    import opensmile

    extractor = opensmile.Smile(opensmile.FeatureSet[config], opensmile.FeatureLevel[level])
    return np.vstack(each_sound(lambda y: extractor.process_signal(y, RATE), files))


def boaw(words: int, files: Sequence[str]) -> None:
    from sklearn.cluster import kmeans_plusplus
    from sklearn.neighbors import NearestNeighbors
    from sklearn.preprocessing import scale

    frames = smile("ComParE_2016", files, "LowLevelDescriptors")
    for half in (scale(frames), scale(np.gradient(frames, axis=0))):
        book = kmeans_plusplus(half[:32_000], min(words, len(half)), n_local_trials=1)[0]
        NearestNeighbors(n_neighbors=10).fit(book).kneighbors(half)


@cache
def _pretrained(kind: str, repo: str) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return getattr(transformers, kind).from_pretrained(repo)


def whisper(repo: str, files: Sequence[str]) -> float:
    """The library pads every clip to 30 s, so one clip in 40 is enough to time."""
    import torch

    sample, encoder = files[::40], _pretrained("WhisperModel", repo).encoder
    for y in each_sound(np.asarray, sample):
        given = _pretrained("WhisperFeatureExtractor", repo)(y, sampling_rate=RATE)
        with torch.no_grad():
            encoder(torch.tensor(np.array(given.input_features)), output_hidden_states=True)
    return len(sample) / len(files)


def _mel(y: np.ndarray, window: int) -> np.ndarray:
    import librosa

    power = librosa.feature.melspectrogram(y=y, sr=RATE, n_fft=window, hop_length=window // 2)
    return librosa.power_to_db(power, ref=np.max)


def resnet(repo: str, files: Sequence[str]) -> None:
    import torch

    grams = each_sound(lambda y: torch.tensor(_mel(y, 512))[None, None], files)
    pictures = [torch.nn.functional.interpolate(each, (224, 224)) for each in grams]
    with torch.no_grad():
        for batch in torch.cat(pictures).expand(-1, 3, -1, -1).split(16):
            _pretrained("ResNetModel", repo)(batch)


def audeep(files: Sequence[str]) -> float:
    """Train a network of the same shape for two of the 16 epochs, on four fifths of the files."""
    import torch
    from torch import nn

    grams = each_sound(lambda y: torch.tensor(_mel(y, 1280).T / 40 + 1), files)
    reader, bridge = nn.GRU(128, 256, 2), nn.Linear(512, 1024)
    writers, out = [nn.GRU(1, 256, 2) for _ in "ab"], nn.Linear(512, 128)
    optimiser = torch.optim.Adam(nn.ModuleList([reader, bridge, *writers, out]).parameters())
    for batch in 2 * list(torch.arange(len(grams) * 4 // 5).split(16)):
        x = nn.utils.rnn.pad_sequence([grams[i] for i in batch])
        states = bridge(torch.cat(list(reader(x)[1]), 1)).tanh().view(-1, 2, 2, 256)
        first = states.permute(1, 2, 0, 3).contiguous()
        ways = [each(0 * x[..., :1], h)[0] for each, h in zip(writers, first, strict=True)]
        optimiser.zero_grad()
        nn.functional.mse_loss(out(torch.cat(ways, 2)).tanh(), x).backward()
        optimiser.step()
    return 2 / 16


def words(texts: Sequence[str]) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer

    TfidfVectorizer(ngram_range=(1, 2), min_df=2, max_features=5000).fit_transform(texts)


def states(repo: str, texts: Sequence[str]) -> None:
    """Read the texts in batches of like length, as sentence-transformers does."""
    import torch

    ordered = sorted(texts, key=len)
    for at in range(0, len(texts), 32):
        given = _pretrained("AutoTokenizer", repo)(
            ordered[at : at + 32], padding=True, return_tensors="pt"
        )
        with torch.no_grad():
            _pretrained("AutoModel", repo)(**given)
