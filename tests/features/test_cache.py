"""The cache's limit, and forgetting."""

import os
from contextlib import closing

import numpy as np
import pytest
from support import write_wav

from tenor.core.audio.chunks import Preparation
from tenor.core.features.cache import (
    Cache,
    Chunks,
    cache_limit,
    cache_size,
    clear_cache,
    forget,
    set_cache_limit,
)
from tenor.core.features.extraction import Extraction, Resources, Span, cached_share
from tenor.core.features.sets import FEATURE_SETS

SPEC = FEATURE_SETS["librosa"]


def entry():
    return Chunks(np.zeros((1, 2)), np.ones((1, 250_000), np.float32), "")


def test_the_least_recently_used_goes_first(empty_cache):
    set_cache_limit(3_500_000)
    assert cache_limit() == 3_500_000
    with closing(Cache()) as cache:
        cache.put("a", entry())
        cache.put_fit("b", {"values": entry().vectors}, [])
        cache.put("c", entry())
    with closing(Cache()) as cache:
        assert cache.get("a")
    with closing(Cache()) as cache:
        cache.put("d", entry())
    with closing(Cache()) as cache:
        assert [cache.has(key) for key in "acd"] == [True] * 3
        assert cache.get_fit("b") is None
    set_cache_limit(1_500_000)
    assert 1e6 < cache_size() < 1.5e6


def test_clearing_keeps_models_and_an_open_cache_goes_on(empty_cache):
    (empty_cache / "encoder.onnx").write_bytes(b"weights")
    with closing(Cache()) as cache:
        cache.put("a", entry())
        cache.put_fit("b", {"values": entry().vectors}, [])
        assert cache_size() > 2e6
        clear_cache()
        assert cache_size() < 3e5
        assert not cache.get("a") and not cache.get_fit("b")
        cache.put("a", entry())
        assert cache.get("a")
    assert (empty_cache / "encoder.onnx").exists()


@pytest.mark.parametrize("settled", [True, False])
@pytest.mark.parametrize("deleted_first", [True, False])
def test_forgetting_leaves_no_trace(empty_cache, tmp_path, speech, settled, deleted_first):
    secret = write_wav(tmp_path / "private-visit.wav", speech)
    other = write_wav(tmp_path / "other.wav", speech[::-1])
    os.utime(other, (1, 1))
    if settled:
        os.utime(secret, (1, 1))
    found = Extraction([SPEC], Preparation(), Resources()).of_files([Span(secret), Span(other)])
    chunks = found[Span(secret)]["librosa"]
    with closing(Cache()) as cache:
        traces = [b"private-visit", cache.digest(secret).encode(), chunks.sound.encode()]
        traces += [chunks.vectors.tobytes()[:64], b"learnt from both"]
        cache.put_fit("fit", {"note": "learnt from both"}, [other, secret])
        if deleted_first:
            secret.unlink()
        forget([secret])
        left = b"".join(each.read_bytes() for each in empty_cache.rglob("*") if each.is_file())
    assert not [trace for trace in traces if trace in left]
    assert cached_share([Span(other)], SPEC, Preparation()) == 1
