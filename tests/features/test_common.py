"""What every feature set must do. A new entry in the table is tested at once."""

import subprocess
import sys

import numpy as np
import pytest

from tenor.core.errors import Cancelled
from tenor.core.features.fits import reading_of
from tenor.core.features.sets import FEATURE_SETS, sound_sets
from tenor.core.features.spec import EncodedSet, FitContext, FrameSet, SoundSet
from tenor.core.features.timing import expected_seconds
from tenor.core.runtime.packing import pack, unpack
from tenor.core.runtime.work import in_parallel, quiet

SOUND_SETS = [spec for spec in FEATURE_SETS.values() if isinstance(spec, SoundSet)]
ENCODED_SETS = [s for s in FEATURE_SETS.values() if isinstance(s, EncodedSet) and not s.parts]


@pytest.fixture(params=SOUND_SETS, ids=lambda spec: spec.name)
def spec(request):
    return request.param


def test_awkward_sound_gives_one_finite_value_for_each_column(spec, speech):
    extractor = spec.load(quiet)
    assert len(set(extractor.columns())) == spec.size
    noise = np.random.default_rng(0).normal(0, 1e-6, 8000).astype(np.float32)
    for samples in (0 * noise, noise, speech[8000:9600], 0 * noise + 1):
        vector = extractor.vector(samples)
        assert vector.shape == (spec.size,)
        assert np.isfinite(vector).all()


def test_frames_have_their_columns(spec, speech):
    extractor = spec.load(quiet)
    frames = extractor.frames(speech)
    assert frames.shape[1] == len(extractor.frame_columns())
    assert len(frames) > 80


def test_threads_give_the_same_numbers_and_leave_the_input_alone(spec, speech):
    extractor, before = spec.load(quiet), speech.copy()
    clips = [speech[i * 4000 :][:16_000] for i in range(4)]
    together = list(in_parallel(extractor.vector, clips, 4))
    np.testing.assert_array_equal(together, [extractor.vector(clip) for clip in clips])
    np.testing.assert_array_equal(speech, before)


@pytest.mark.parametrize("peak", [1.0, 1.5])
def test_loud_float_audio_does_not_wrap_round(spec, speech, peak):
    extractor = spec.load(quiet)
    unit = speech / speech[np.abs(speech).argmax()]
    loud, safe = extractor.vector(unit * peak), extractor.vector(unit * 0.999)
    wrapped = extractor.vector((unit * peak + 1) % 2 - 1)
    quieter = extractor.vector(unit * 0.999 / peak)
    # Loud sound is near the safe one, or has moved on from it as a change of level would.
    expected = np.minimum(np.abs(loud - safe), np.abs(loud - (2 * safe - quieter)))
    assert np.mean(expected < np.abs(loud - wrapped)) > np.mean(expected > np.abs(loud - wrapped))


def inputs_of(spec, speech):
    """Return a few inputs to train on, and awkward ones."""
    if isinstance(spec, FrameSet):
        clips = [speech[8000:12_000], speech[20_000:23_000], speech[30_000:32_000]]
        clips += [np.zeros(1600, np.float32), 1.5 * speech[8000:9600], np.tile(speech, 3)]
        inputs = list(map(spec.source.load(quiet).frames, clips))
    else:
        inputs = ["a good day", "a bad day", "good, good!", "", "<b>=1+1 音声", "A good day " * 200]
        if reader := spec.reader_for("english"):
            inputs = [reading_of(reader, text) for text in inputs]
    return inputs[:3], inputs[3:]


@pytest.mark.parametrize("spec", ENCODED_SETS, ids=lambda spec: spec.name)
def test_an_encoder_is_finite_on_any_input_and_survives_saving(spec, speech, tmp_path):
    known, awkward = inputs_of(spec, speech)
    encoder = spec.fit(known, FitContext(np.array([0, 1, 0])))
    values = encoder.encode(known + awkward)
    assert values.shape == (6, len(set(encoder.columns()))) and values.dtype == np.float32
    assert spec.size in (0, values.shape[1])
    assert np.isfinite(values).all() and values[-1].any()
    pack(tmp_path / "state", "fit", 1, encoder.state())
    restored = spec.restore(unpack(tmp_path / "state", "fit", 1))
    alone = [restored.encode([each])[0] for each in known + awkward]
    np.testing.assert_allclose(alone, values, atol=1e-5)


@pytest.mark.parametrize("name", ["boaw-125", "audeep-45", "gmax", "blatt"])
def test_a_fit_depends_on_its_seed_and_not_on_other_threads_and_can_be_cancelled(name, speech):
    spec = FEATURE_SETS[name]
    known, labels = inputs_of(spec, speech)[0], np.array([0, 1, 0])

    def values(seed):
        return spec.fit(known, FitContext(labels, seed)).encode(known)

    first, other = in_parallel(values, [0, 1], 2)
    np.testing.assert_array_equal(first, values(0))
    assert not np.allclose(first, other)

    def cancel(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        spec.fit(known, FitContext(labels, 0, cancel))


def test_every_set_has_an_expected_time_and_shared_work_counts_once():
    def seconds(*names, cached=0):
        return expected_seconds([FEATURE_SETS[name] for name in names], 600, 50, 10, cached)

    assert all(seconds(name) > 0 for name in FEATURE_SETS)
    assert seconds("audeep-fused", "audeep-30") == seconds("audeep-fused")
    assert seconds("boaw-125", "boaw-250") < seconds("boaw-125") + seconds("boaw-250")
    assert seconds("mrcg", cached=1) == 0 < seconds("boaw-125", cached=1)
    assert len(sound_sets(s for name, s in FEATURE_SETS.items() if "boaw" in name)) == 1


def test_listing_the_sets_imports_nothing_heavy():
    heavy = "{'torch', 'sklearn', 'numba', 'onnxruntime', 'tokenizers', 'scipy'}"
    code = f"import sys, tenor.core.features.timing; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
