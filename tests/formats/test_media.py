"""Awkward recordings, from the folder to what is drawn, analysed and exported."""

import tracemalloc
import unicodedata

import numpy as np
import pytest
import soundfile
import soxr
from support import DEMO, grey_pictures, write_media, write_wav

from tenor.core import extract_features, open_data
from tenor.core.annotation import assistance, editing, tiers
from tenor.core.annotation.board import Board
from tenor.core.audio.sound import Sound
from tenor.core.display.chunk_map import chunk_map
from tenor.core.display.overview import Tally
from tenor.core.display.picture import Picture
from tenor.core.features.extraction import Resources, Span
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.formats.annotations.exchange import export_annotations
from tenor.core.formats.annotations.files import read_annotations
from tenor.core.formats.importing import with_durations
from tenor.core.formats.projects import new_project
from tenor.core.learning.clips import export_clips
from tenor.core.runtime.work import quiet
from tenor.core.speech.recognition import Recogniser


def drawn(path):
    picture = Picture()
    list(picture.load(path))
    return picture


def test_an_untidy_folder_gives_features_for_all_that_can_be_read(tmp_path, speech):
    for rate, name in ((8_000, "a.WAV"), (96_000, "b.flac"), (44_100, "c.aiff"), (22_050, "d.ogg")):
        write_wav(tmp_path / name, soxr.resample(speech, 16_000, rate), rate, None)
    for name, codec in (("e.MP3", "libmp3lame"), ("f.m4a", "aac"), ("g.opus", "libopus")):
        write_media(tmp_path / name, speech, codec)
    for name in ("h.mp4", "i.MOV", "j.mkv", "k.webm"):
        codec = "libopus" if name == "k.webm" else "aac"
        write_media(tmp_path / name, speech, codec, pictures=grey_pictures(3))
    write_media(tmp_path / "mute.mp4", None, None, pictures=grey_pictures(1))
    (tmp_path / "cut.wav").write_bytes((tmp_path / "a.WAV").read_bytes()[:9000])
    (tmp_path / "empty.wav").touch()
    (tmp_path / "._a.wav").write_bytes(b"\0\5\x16\7")
    table = extract_features(tmp_path, "mrcg")
    assert table.values.shape == (11, len(table.columns)) and np.isfinite(table.values).all()
    tally = Tally.of(with_durations(open_data(tmp_path)), "")
    assert tally.classes[0].items == 11
    for problems in (table.skipped, tally.problems):
        assert [each.file for each in problems] == ["cut.wav", "empty.wav", "mute.mp4"]


def test_equal_names_in_folders_of_either_unicode_form_keep_their_own_sound(tmp_path, speech):
    folders = [unicodedata.normalize(form, f"Grüße 音声 {form}") for form in ("NFC", "NFD")]
    for seconds, folder in enumerate(folders, 1):
        write_wav(tmp_path / folder / "x.wav", speech[: 16_000 * seconds])
    with new_project(tmp_path / "a.tenor", with_durations(open_data(tmp_path))):
        recordings = open_data(tmp_path / "a.tenor").recordings.values()
    found = {r.name[-9:-6]: (r.seconds, Sound.load(r.file).seconds) for r in recordings}
    assert found == {"NFC": (1, 1), "NFD": (2, 2)}


@pytest.mark.parametrize("gains", [(0, 1), (1, -1)])
def test_an_empty_or_inverted_channel_is_drawn_and_analysed_as_mono(tmp_path, speech, gains):
    mono = write_wav(tmp_path / "a.wav", speech, subtype="FLOAT")
    stereo = write_wav(tmp_path / "b.wav", np.outer(speech, gains), subtype="FLOAT")
    np.testing.assert_allclose(*(drawn(path).wave(0, 3, 99) for path in (mono, stereo)), atol=1e-6)
    np.testing.assert_allclose(*extract_features(tmp_path, "mrcg").values, atol=1e-3)


@pytest.mark.extended
def test_with_a_late_sound_track_the_words_and_the_exports_keep_the_videos_time(tmp_path, speech):
    path = write_media(tmp_path / "a.mkv", speech, "flac", pictures=grey_pictures(5), delay=2)
    onset = 2 + np.argmax(np.abs(speech) > 0.05) / 16_000
    wave = np.abs(drawn(path).wave(0, 5, 500)).max(axis=1)
    assert np.argmax(wave > 0.05) / 100 == pytest.approx(onset, abs=0.015)
    with new_project(tmp_path / "a.tenor", with_durations(open_data(path))) as project:
        recordings, method = project.corpus.recordings, assistance.by_recogniser(Recogniser())
        for found in assistance.work_through(list(recordings.values()), method, "", quiet):
            assistance.store_words(project, "whisper-base", [found])
        tiers.add_tier(project, "mood", ["calm"])
        editing.add(project, Board(project.corpus, "mood"), found.recording.id, 3, 4)
        board = Board(project.corpus, "mood")
        editing.label(project, board, board.slots(found.recording.id)[0], "calm")
    export_annotations(project.corpus, recordings, tmp_path, "srt", tiers=["recognised"])
    assert read_annotations(tmp_path / "a.srt")[0].cues[0].start == pytest.approx(onset, abs=0.25)
    export_clips(project.corpus, "mood", tmp_path / "out")
    clip = Sound.load(next((tmp_path / "out").glob("*.wav"))).read()
    assert np.corrcoef(clip, speech[16_000:32_000])[0, 1] > 0.99


def test_two_hours_are_read_in_bounded_memory(tmp_path):
    with soundfile.SoundFile(path := tmp_path / "a.wav", "w", 1000, 1) as file:
        file.write(np.zeros(7_200_000, np.int16))
    tracemalloc.start()
    try:
        sound, peak = Sound.load(path), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert sound.seconds == 7200 and peak < 4 * len(sound) / 5


def test_a_long_recordings_chunks_are_drawn_against_the_other_recordings(tmp_path):
    story = np.tile(Sound.load(DEMO / "story-01.opus").read(0, 160_000), 4)
    loud = write_wav(tmp_path / "a.wav", story)
    write_wav(tmp_path / "b.wav", np.random.default_rng(0).normal(0, 0.1, len(story)))
    corpus, spec = with_durations(open_data(tmp_path)), FEATURE_SETS["mrcg"]
    found = chunk_map(corpus, [Span(loud)], spec, Resources())
    assert np.abs(found.aggregates["mean"]).mean() > 0.2
