"""Each fast feature set against a slow, independent statement of it."""

import csv

import librosa
import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from support import DEMO, FIXTURES

from tenor.core import extract_frames
from tenor.core.features import spectral
from tenor.core.features.functionals import functionals
from tenor.core.features.gammatone import Filterbank
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.features.words import Vocabulary, terms
from tenor.core.runtime.work import quiet


@pytest.mark.parametrize("clip", ["03a01Fa", "12b10Ac", "16a02Lb"])
def test_mrcg_frames_match_the_matlab_original(shared, emodb, clip):
    frames = extract_frames(emodb / f"{clip}.flac", "mrcg").values
    np.testing.assert_allclose(frames, np.load(shared / f"data/mrcg/{clip}.npy"), atol=1e-3)


@given(st.lists(st.integers(0, 16_000), max_size=5))
def test_the_filterbank_can_be_fed_in_any_pieces(speech, cuts):
    bank, second = Filterbank(), speech[:16_000]
    pieces = [bank.energies(piece) for piece in np.split(second, sorted(cuts))]
    np.testing.assert_array_equal(np.vstack(pieces), Filterbank().energies(second))


@given(st.integers(3, 200), st.integers(0, 99))
def test_functionals_match_scipy(frames, seed):
    x = np.random.default_rng(seed).gamma(2, size=(frames, 5)).astype(np.float32)
    ordered, half = np.sort(x, axis=0), (frames + 1) // 2
    low, high = ordered[: frames - half + 1], ordered[half - 1 :]
    mode = ((low + high) / 2)[(high - low).argmin(axis=0), range(5)]
    wanted = [x.mean(0), x.std(0), x.min(0), x.max(0), np.ptp(x, axis=0), mode, np.median(x, 0)]
    wanted += [scipy.stats.skew(x), scipy.stats.kurtosis(x)]
    np.testing.assert_allclose(functionals(x), wanted, atol=2e-4, rtol=1e-4)


def test_the_librosa_set_matches_plain_librosa(speech):
    given = {"y": speech, "sr": 16_000}
    mfcc = librosa.feature.mfcc(**given, n_mfcc=40)
    chroma = librosa.feature.chroma_stft(**given, tuning=0.0)
    frames = np.vstack(
        [
            mfcc,
            chroma,
            librosa.feature.melspectrogram(**given),
            librosa.feature.spectral_contrast(**given),
            librosa.feature.tonnetz(chroma=chroma),
            librosa.feature.delta(mfcc),
            librosa.feature.delta(mfcc, order=2),
        ]
    )
    wanted = np.concatenate([frames.mean(axis=1), frames.std(axis=1)])
    np.testing.assert_allclose(spectral.load().vector(speech), wanted, rtol=5e-3, atol=1e-3)


@pytest.mark.parametrize("name", ["whisper-tiny", "whisper-base", "whisper-small"])
def test_whisper_matches_transformers_on_every_layer(speech, name):
    wanted = np.load(FIXTURES / "whisper_layers.npz")[name].astype(np.float32)
    found = FEATURE_SETS[name].load(quiet).vector(speech).reshape(wanted.shape)
    errors = np.linalg.norm(found - wanted, axis=1) / np.linalg.norm(wanted, axis=1)
    assert errors.max() < 0.15


@pytest.mark.extended
def test_whisper_takes_sound_past_its_30_seconds(speech):
    encoder = FEATURE_SETS["whisper-tiny"].load(quiet)
    assert len(encoder.frames(np.tile(speech, 11))) == 33 * 50


def test_words_match_scikit_learn():
    with (DEMO / "labels.csv").open(encoding="utf-8") as file:
        texts = [row["transcript"] for row in csv.DictReader(file)]
    oracle = TfidfVectorizer(analyzer=terms, min_df=2).fit(texts[:40])
    found = Vocabulary.fit(texts[:40]).encode(texts[40:])
    np.testing.assert_allclose(found, oracle.transform(texts[40:]).toarray(), atol=1e-6)
    assert terms("Don\u2019t GO, 音声")[:4] == ("don't", "go", "音", "声")
