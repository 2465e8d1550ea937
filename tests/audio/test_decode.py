import io
from fractions import Fraction

import av
import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from support import grey_pictures, write_media, write_wav

from tenor.core.audio.chunks import Preparation, chunk_borders, prepare
from tenor.core.audio.decode import probe, stated_length
from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError
from tenor.core.formats.projects import remeasure
from tenor.core.project.records import UNTRACKED, Recording
from tenor.core.project.store import Project
from tenor.core.speech.detection import Detector

BARE_MP3 = {"write_xing": "0", "id3v2_version": "0"}


def heard(path):
    return Sound.load(path).read()


def lag_and_likeness(found, wanted):
    from scipy.signal import correlate

    products = correlate(found, wanted)
    return products.argmax() - len(wanted) + 1, products.max() / (wanted @ wanted)


@pytest.mark.parametrize(
    ("name", "subtype", "rate"),
    [
        ("a.wav", "PCM_U8", 22_050),
        ("a.WAV", "PCM_16", 8_000),
        ("a.wav", "PCM_24", 96_000),
        ("a.wav", "PCM_32", 44_100),
        ("a.wav", "DOUBLE", 48_000),
        ("a.flac", "PCM_24", 44_100),
        ("a.aiff", "PCM_16", 32_000),
        ("a.ogg", "VORBIS", 44_100),
    ],
)
def test_sample_formats_and_rates_give_the_same_sound(tmp_path, speech, name, subtype, rate):
    path = write_wav(tmp_path / name, soxr.resample(speech, 16_000, rate), rate, subtype)
    assert lag_and_likeness(heard(path), speech) == (0, pytest.approx(1, abs=0.1))


@pytest.mark.parametrize(
    ("name", "codec", "video"),
    [
        ("a.mp3", "libmp3lame", False),
        ("a.m4a", "aac", False),
        ("a.opus", "libopus", False),
        ("a.mp4", "aac", True),
        ("a.mov", "aac", True),
        ("a.mkv", "flac", True),
        ("a.webm", "libopus", True),
    ],
)
def test_compressed_and_video_files_keep_time(tmp_path, speech, name, codec, video):
    path = write_media(tmp_path / name, speech, codec, pictures=grey_pictures(3) if video else ())
    lag, likeness = lag_and_likeness(heard(path), speech)
    assert abs(lag) <= 160
    assert likeness == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_a_late_sound_track_is_led_by_silence(tmp_path, speech, name):
    codec = "flac" if name == "a.mkv" else "aac"
    path = write_media(tmp_path / name, speech, codec, pictures=grey_pictures(5), delay=2)
    assert lag_and_likeness(heard(path), speech)[0] == pytest.approx(32_000, abs=32)


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1), (0, 0, 1, 0, 0, 0)])
def test_an_empty_or_inverted_channel_gives_the_mono_sound(tmp_path, speech, gains):
    path = write_wav(tmp_path / "a.wav", np.outer(speech, gains), subtype="FLOAT")
    np.testing.assert_allclose(heard(path), speech, atol=1e-6)


def test_tags_that_are_not_utf8_do_no_harm(tmp_path, speech):
    path = write_media(tmp_path / "a.wav", speech, "pcm_s16le", rate=16_000)
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Grüß".encode("cp1252")))
    assert len(heard(path)) == len(speech)


def test_bad_files_name_their_cause(tmp_path, speech):
    whole = write_wav(tmp_path / "whole.wav", speech).read_bytes()
    flac = write_wav(tmp_path / "whole.flac", speech).read_bytes()
    (tmp_path / "empty.wav").touch()
    (tmp_path / "cut.wav").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "cut.flac").write_bytes(flac[: len(flac) // 2])
    (tmp_path / "text.mp3").write_text("not sound")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile whole.wav\n")
    write_media(tmp_path / "mute.mp4", None, None, pictures=grey_pictures(1))
    write_wav(tmp_path / "nan.wav", speech * np.nan, subtype="FLOAT")
    causes = {
        "empty.wav": "empty",
        "cut.wav": "cut short",
        "cut.flac": "cut short",
        "text.mp3": "not a recording",
        "list.mp4": "not a recording",
        "mute.mp4": "no sound track",
        "nan.wav": "not numbers",
        "gone.wav": "not found",
    }
    for name, cause in causes.items():
        with pytest.raises(FileError, match=f"{name}: .*{cause}"):
            heard(tmp_path / name)


def test_a_recording_past_the_limit_is_refused_from_its_header(tmp_path):
    path = write_wav(tmp_path / "long.wav", np.zeros(13 * 3600), rate=1)
    with pytest.raises(FileError, match="limit of 12 hours"):
        heard(path)


def test_a_long_sound_reads_back_from_its_scratch_file():
    sound, block = Sound(), np.arange(3_000_000, dtype=np.float32)
    for _ in range(4):
        sound.append(block)
    assert sound.read(8_999_999, 9_000_002).tolist() == [2_999_999, 0, 1]
    assert len(sound.read(11_999_999, 13_000_000)) == 1


@given(st.integers(0, 10**6), st.integers(1600, 10**6), st.sampled_from([0, 1, 2.5, 5]))
def test_chunks_tile_a_span_and_none_is_a_scrap(start, length, seconds):
    borders = chunk_borders(start, start + length, seconds)
    assert [a for a, _ in borders] == [start, *(b for _, b in borders[:-1])]
    assert borders[-1][1] == start + length
    assert all(b - a >= min(16_000, length) for a, b in borders)
    assert all(b - a == seconds * 16_000 for a, b in borders[:-1])


def test_trimming_and_levelling_undo_padding_and_gain(speech):
    how = Preparation(trim=True, level=True)

    def prepared(samples):
        ((a, b),), gain = prepare(Sound(samples), 0, len(samples), how)
        return samples[a:b] * gain

    np.testing.assert_allclose(
        prepared(np.pad(speech, 3200)), prepared(np.pad(speech / 10, 32_000)), atol=1e-5
    )


def test_speech_is_heard_at_any_level_and_noise_is_not(speech):
    detector = Detector()
    noise = np.random.default_rng(0).normal(size=48_000).astype(np.float32)
    hum = 0.2 * np.sin(2 * np.pi * 50 * np.arange(48_000) / 16_000)
    assert all(detector.hears_speech(Sound(speech * gain)) for gain in (1, 0.01))
    assert not any(detector.hears_speech(Sound(x)) for x in (0 * hum, hum, noise / 9, noise / 1e4))


@pytest.mark.parametrize("hertz", [50, 60])
@pytest.mark.parametrize("gain", [0.01, 0.1, 0.4])
def test_a_buzz_that_starts_out_of_silence_is_not_speech(hertz, gain):
    phase = 2 * np.pi * hertz * np.arange(48_000) / 16_000
    buzz = gain * sum(np.sin(k * phase) / k for k in range(1, 8))
    assert not Detector().hears_speech(Sound(np.pad(buzz, 16_000)))


def encoded(track, samples, start=0.0):
    frame = av.AudioFrame.from_ndarray(soxr.resample(samples, 16_000, 48_000)[None], "flt", "mono")
    frame.rate, frame.pts, frame.time_base = 48_000, round(48_000 * start), Fraction(1, 48_000)
    return [*track.encode(frame), *track.encode()]


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "flac"), ("a.mp4", "aac")])
def test_the_default_sound_track_is_read_though_it_is_the_second(tmp_path, speech, name, codec):
    with av.open(str(path := tmp_path / name), "w") as container:
        tracks = [container.add_stream(codec, rate=48_000, layout="mono") for _ in range(2)]
        tracks[0].disposition, tracks[1].disposition = 0, av.stream.Disposition.default.value
        for track, gain in zip(tracks, (0, 1), strict=True):
            container.mux(encoded(track, gain * speech))
    assert lag_and_likeness(heard(path), speech)[1] > 0.95


@pytest.mark.parametrize("live", ["0", "1"])
def test_a_gap_in_a_browsers_recording_is_silence(tmp_path, speech, live):
    with av.open(str(path := tmp_path / "a.webm"), "w", options={"live": live}) as container:
        track = container.add_stream("libopus", rate=48_000, layout="mono")
        packets = encoded(track, np.concatenate([speech / 100, 0 * speech, speech]))
        container.mux([p for p in packets if not 3.2 < p.pts * p.time_base < 5.8])
    lag, likeness = lag_and_likeness(heard(path), speech)
    assert abs(lag - 6 * 16_000) < 32 and likeness > 0.9
    assert probe(path) == pytest.approx(9, abs=0.05)


def test_an_mp3_whose_header_misjudges_it_has_its_true_length(tmp_path, speech):
    parts = []
    for rate, repeats in ((320_000, 1), (32_000, 9)):
        with av.open(file := io.BytesIO(), "w", "mp3", options=BARE_MP3) as container:
            track = container.add_stream("mp3", rate=48_000, layout="mono", bit_rate=rate)
            container.mux(encoded(track, np.tile(speech, repeats)))
        parts.append(file.getvalue())
    (path := tmp_path / "a.mp3").write_bytes(b"".join(parts))
    with av.open(str(path)) as container:
        assert container.duration < 20 * av.time_base
    assert probe(path) == pytest.approx(len(heard(path)) / 16_000, abs=0.01)
    assert probe(path) == pytest.approx(30, abs=0.2)
    stated = Recording(1, "a.mp3", path.as_posix(), stated_length(path))
    with Project.create(tmp_path / "p.tenor") as project:
        project.edit("", add=[stated])
        project.set_setting(UNTRACKED, "1")
        remeasure(project)
        assert project.corpus.recordings[1].seconds == probe(path)
