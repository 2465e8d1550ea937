import difflib
import re
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DEMO, tenor, tenor_json, write_csv, write_media, write_wav

from tenor.core import open_data, transcribe
from tenor.core.annotation import assistance, editing, tiers
from tenor.core.annotation.board import Board
from tenor.core.annotation.suggestions import Suggester
from tenor.core.audio.playback import slowed
from tenor.core.audio.sound import Sound
from tenor.core.audio.video import Video
from tenor.core.display.picture import Picture
from tenor.core.formats.projects import new_project
from tenor.core.learning.clips import export_clips
from tenor.core.learning.items import items_of
from tenor.core.project.records import Corpus
from tenor.core.runtime.work import quiet
from tenor.core.speech.detection import Detector
from tenor.core.speech.phrases import timed
from tenor.core.speech.recognition import Phrase


def test_cuts_fall_at_the_pauses_between_real_sentences(emodb):
    clips = [Sound.load(path).read() for path in sorted(emodb.glob("03a0*.flac"))[:6]]
    sound = Sound(np.concatenate([np.pad(clip, (16_000, 0)) for clip in clips]))
    ends = np.cumsum([1 + len(clip) / 16_000 for clip in clips])
    wanted = [(end - len(clip) / 16_000, end) for clip, end in zip(clips, ends, strict=True)]
    np.testing.assert_allclose(Detector().stretches(sound), wanted, atol=0.3)
    assert max(b - a for a, b in Detector().stretches(sound, pause=5, longest=4)) <= 4


@pytest.mark.extended
def test_transcribe_keeps_every_word_past_30_seconds_in_its_place(tmp_path):
    items = items_of(open_data("demo"), None)[:3]
    clips = [np.pad(Sound.load(item.spans[0].path).read(), (64_000, 0)) for item in items]
    found = tenor_json(
        "transcribe", write_wav(tmp_path / "a.wav", np.concatenate(clips)), "--language", "en"
    )
    ends = np.cumsum([len(clip) / 16_000 for clip in clips])
    assert ends[-1] > 45
    for item, clip, end in zip(items, clips, ends, strict=True):
        start = end - len(clip) / 16_000 + 3.7
        heard = " ".join(
            each["text"] for each in found if start <= each["start"] < each["end"] < end + 0.3
        )
        words = (re.findall(r"\w+", text.lower()) for text in (heard, item.value("transcript")))
        assert difflib.SequenceMatcher(None, *words).ratio() > 0.85


def test_talk_without_pauses_is_cut_into_phrases_where_sentences_end(shared):
    call = shared / "data/conversations/phone_call"
    found = transcribe(call.with_suffix(".flac"), language="en")
    assert max(each.end - each.start for each in found) < 8
    for word, said_at in (("Diane", 13.1), ("Texas", 15.8), ("difference", 23.6), ("Yankee", 26.2)):
        (holder,) = (each for each in found if word in each.text)
        assert holder.start < said_at < holder.end


@given(
    st.text("ab .,?\u3002", max_size=80).map(str.strip),
    st.lists(st.tuples(st.integers(0, 200), st.integers(10, 900)), min_size=1, max_size=4),
)
def test_phrases_keep_every_sign_and_follow_each_other(speech, text, lengths):
    edges = np.cumsum(lengths) / 100
    found = timed(text, Sound(np.tile(speech, 15)), edges.reshape(-1, 2).tolist())
    kept = "".join(words for _, _, words in found).replace(" ", "")
    assert kept == (text.replace(" ", "") if {"a", "b"} & set(text) else "")
    times = [edges[0], *(time for start, end, _ in found for time in (start, end)), edges[-1]]
    assert times == sorted(times) and all(start < end for start, end, _ in found)


def test_silence_and_noise_have_an_empty_transcript(tmp_path):
    noise = np.r_[np.zeros(32_000), np.random.default_rng(0).normal(0, 0.003, 32_000)]
    assert tenor_json("transcribe", write_wav(tmp_path / "a.wav", noise)) == []


def test_convert(tmp_path):
    (tmp_path / "a.csv").write_text("tier,start,end,text\nmood,0.5,2,calm\n")
    tenor("convert", tmp_path / "a.csv", tmp_path / "a.TextGrid")
    tenor("convert", tmp_path / "a.TextGrid", tmp_path / "b.csv")
    assert re.search(r"mood,0.50*,2(\.0*)?,calm", (tmp_path / "b.csv").read_text())
    assert (
        "must end in" in tenor("convert", tmp_path / "a.csv", tmp_path / "a.doc", status=1).stderr
    )


def test_typed_and_corrected_words_outlive_recognition(tmp_path):
    with new_project(tmp_path / "a.tenor", open_data(DEMO / "story-01.opus")) as project:
        (recording,) = project.corpus.recordings.values()

        def recognise(*texts):
            phrases = [Phrase(2 * i, 2 * i + 1, text) for i, text in enumerate(texts)]
            assistance.store_words(project, "whisper-base", [assistance.Found(recording, phrases)])

        def write(tier, text):
            board = Board(project.corpus, tier)
            editing.label(project, board, board.slots(recording.id)[0], text)

        def words(**which):
            return items_of(project.corpus, None, **which)[0].value("transcript")

        recognise("won", "too")
        write("recognised", "one")
        recognise("wan", "two")
        assert words() == "one two"
        tiers.add_tier(project, "transcript", "(text)")
        write("transcript", "typed")
        assert (words(), words(words="recognised")) == ("typed", "one two")


def test_a_batch_of_250_goes_on_past_a_bad_file_and_is_one_undo(tmp_path, speech):
    for i in range(249):
        write_wav(tmp_path / f"{i}.wav", speech[i : i + 16_000])
    (tmp_path / "bad.wav").touch()
    with new_project(tmp_path / "a.tenor", open_data(tmp_path)) as project:
        tiers.add_tier(project, "attitude", "attitude")
        recordings, batch = list(project.corpus.recordings.values()), []
        for found in assistance.work_through(recordings, assistance.at_pauses(0.3, 10), "", quiet):
            assistance.store_cuts(project, "attitude", [found], batch)
            batch.append(found.problem)
        assert (len(project.corpus.by_tier["attitude"]), batch[-1]) == (249, "the file is empty")
        project.undo()
        assert project.corpus.by_tier["attitude"] == {}


def test_suggestions_are_mostly_right_and_the_least_sure_come_first(emodb):
    full = open_data(emodb)
    truth = {key: own[0].text for key, own in full.by_tier["emotion"].items()}
    known = [own[0] for own in list(full.by_tier["emotion"].values())[::4]]
    board = Board(Corpus("", full.recordings, known, full.tiers), "emotion")
    found = Suggester("whisper-base").suggest(board, quiet)
    right = [guess.label == truth[key] for (key, _, _), guess in found.items()]
    assert len(found) == 535 - len(known)
    assert np.mean(right[:80]) < np.mean(right) < np.mean(right[-80:])
    assert np.mean(right) == pytest.approx(np.mean([g.confidence for g in found.values()]), abs=0.1)
    assert np.mean(right) > 0.75


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_video_gives_the_frame_for_a_time_at_a_variable_rate(tmp_path, speech, name):
    times = [0, 0.1, 0.2, 1.5, 1.6, 2.9, 6.0, 6.1]
    pictures = [(t, np.full((48, 64, 3), 30 * i, np.uint8)) for i, t in enumerate(times)]
    video = Video(
        write_media(
            tmp_path / name, speech, "aac" if "mp4" in name else "flac", pictures=pictures, delay=2
        )
    )
    asked = [0, 0.15, 1.49, 1.5, 5.9, 6.05, 0.2, 99, 2.0]
    assert [round(video.picture(t).mean() / 30) for t in asked] == [0, 1, 2, 3, 5, 6, 2, 7, 4]
    video.close()


def test_a_phone_video_is_upright(tmp_path, speech):
    pixels = np.zeros((48, 64, 3), np.uint8)
    pixels[:, :16] = 255
    path = write_media(tmp_path / "a.mp4", speech, "aac", pictures=[(0, pixels), (1, pixels)])
    # A phone held upright stores this matrix: turn the picture a quarter clockwise.
    identity, turned = (
        np.array([a, b, 0, -b, a, 0, 0, 0, 2**30], ">i4").tobytes()
        for a, b in ((65536, 0), (0, 65536))
    )
    content = path.read_bytes()
    at = content.index(identity, content.index(b"tkhd"))
    path.write_bytes(content[:at] + turned + content[at + 36 :])
    upright = Video(path).picture(0)
    assert upright.shape == (64, 48, 3)
    assert upright[:12].mean() > 200 > 30 > upright[24:].mean()


def test_a_click_late_in_a_long_mp3_without_a_seek_table_is_drawn_in_its_place(tmp_path):
    with av.open(str(path := tmp_path / "a.mp3"), "w", options={"write_xing": "0"}) as container:
        stream = container.add_stream("libmp3lame", rate=44_100, layout="mono")
        stream.codec_context.qscale = True
        stream.codec_context.options = {"compression_level": "9"}
        for minute in range(20):
            samples = np.zeros((1, 60 * 44_100), np.float32)
            samples[0, :44] = 0.9 * (minute == 19)
            samples[0, 44_100 : 44_100 + 9000 * minute] = 0.01 * np.sin(
                np.arange(9000 * minute) ** 1.5
            )
            frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            frame.rate, frame.pts, frame.time_base = (
                44_100,
                minute * 60 * 44_100,
                Fraction(1, 44_100),
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    picture = Picture()
    list(picture.load(path))
    heard = np.abs(picture.sound.read(1139 * 16_000, 1141 * 16_000)).argmax() / 16_000 + 1139
    drawn = picture.wave(1139, 1141, 2000)[:, 1].argmax() / 1000 + 1139
    lit = picture.image(0, 1139, 1141, 200).sum(axis=0).argmax() / 100 + 1139
    # With no header to say so, the encoder's delay is part of the sound, as in every player.
    assert (heard, drawn) == pytest.approx([1140 + 1105 / 44_100] * 2, abs=0.002)
    assert lit == pytest.approx(heard, abs=0.015)
    rows = [["file", "start", "end", "label"], ["a.mp3", "18:59", "19:01", "click"]]
    export_clips(open_data(write_csv(tmp_path / "labels.csv", rows)), "label", tmp_path / "out")
    cut = Sound.load(next((tmp_path / "out").glob("*.wav"))).read()
    assert np.abs(cut).argmax() / 16_000 + 1139 == pytest.approx(heard, abs=0.001)


def test_a_picture_read_in_blocks_equals_one_read_whole(speech):
    whole, pieces = Picture(), Picture()
    whole.append(speech)
    for block in np.split(speech, [100, 9000, 9100, 30_001]):
        pieces.append(block)
    for view in range(5):
        np.testing.assert_allclose(
            pieces.image(view, 0, 3, 300), whole.image(view, 0, 3, 300), atol=2
        )


def test_slow_playback_keeps_the_pitch():
    tone = np.sin(2 * np.pi * 200 * np.arange(32_000) / 16_000).astype(np.float32)
    slow = np.concatenate(list(slowed(iter(tone.reshape(-1, 160)), 0.5)))
    assert len(slow) == pytest.approx(64_000, rel=0.03)
    assert np.abs(np.fft.rfft(slow)).argmax() * 16_000 / len(slow) == pytest.approx(200, abs=2)
