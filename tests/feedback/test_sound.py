"""Who spoke when, from real calls; the command; and the report."""

import base64
import json
import re
from dataclasses import replace
from datetime import datetime

import av
import numpy as np
import pytest
from feedback_scores import speaker_agreement
from support import ROOT, tenor, tenor_json, write_wav

from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError
from tenor.core.feedback import edits
from tenor.core.feedback.analysis import Choices, OneVoice, analyse, load_sound
from tenor.core.feedback.imported import read_turns
from tenor.core.feedback.measures import Conversation
from tenor.core.feedback.moments import moments_of
from tenor.core.feedback.report import Contents, report_html
from tenor.core.feedback.stored import from_json

DEMO = ROOT / "resources" / "consultation"
TIMING = Choices(words=False)


def heard(path, choices=TIMING):
    return analyse(path, load_sound(path), choices=choices)


def demo(attempt):
    return from_json((DEMO / f"attempt-{attempt}.json").read_bytes(), "demo")


@pytest.fixture(scope="module")
def calls(shared):
    return shared / "data" / "conversations"


@pytest.fixture(scope="module")
def bank(calls):
    return heard(calls / "bank_call_mono.flac")


def test_two_voices_are_told_apart_in_one_channel(calls, bank):
    assert speaker_agreement(bank.turns, read_turns([calls / "bank_call.rttm"])[1])[1] > 0.95
    phone = heard(calls / "phone_call.flac")
    assert speaker_agreement(phone.turns, read_turns([calls / "phone_call.rttm"])[1])[1] > 0.9


def test_pauses_and_waits_are_near_those_of_the_reference_turns(calls, bank):
    reference = analyse(None, None, [calls / "bank_call.rttm"])
    found, true = (Conversation(each).values for each in (bank, reference))
    for who in (0, 1):
        for key, within in (("seconds_before_answering", 0.25), ("pauses", 1)):
            assert found[who][key].number == pytest.approx(true[who][key].number, abs=within)


def test_one_correction_puts_other_turns_right(bank):
    own = [i for i, turn in enumerate(bank.turns) if turn.speaker == 1]
    longest = max(own, key=lambda i: bank.turns[i].seconds)
    turns = [
        t._replace(speaker=0) if i in own[::2] or i == longest else t
        for i, t in enumerate(bank.turns)
    ]
    assert sum(a != b for a, b in zip(turns, bank.turns, strict=True)) >= 4
    mended = edits.give_turn(replace(bank, turns=tuple(turns)), longest, 1)
    assert [t.speaker for t in mended.turns] == [t.speaker for t in bank.turns]
    assert edits.give_turn(bank, longest, 0).turns[longest].speaker == 0


@pytest.mark.parametrize("bleed", [0, 0.2])
def test_channels_part_the_speakers_even_when_each_hears_the_other(calls, tmp_path, bleed):
    import soundfile

    samples, rate = soundfile.read(calls / "bank_call_stereo.flac")
    review = heard(write_wav(tmp_path / "a.wav", 0.8 * (samples + bleed * samples[:, ::-1]), rate))
    assert review.source == "channels"
    assert speaker_agreement(review.turns, read_turns([calls / "bank_call.rttm"])[1])[1] > 0.98


@pytest.mark.parametrize("right", [1, -1, 0.3, 0])
def test_a_mono_recording_in_two_channels_is_not_two_speakers(speech, tmp_path, right):
    from tenor.core.feedback.channels import separate_channels

    hiss = np.random.default_rng(0).normal(0, 1e-4, (len(speech), 2))
    path = write_wav(tmp_path / "a.wav", np.outer(speech, [1, right]) + hiss)
    assert separate_channels(path, None, lambda *_: None) == []


def test_silence_music_and_one_voice_get_a_plain_message(tmp_path):
    time = np.arange(8 * 16_000) / 16_000
    notes = 220 * 2 ** (np.array([0, 4, 7, 12, 7, 4, 0, 5])[(2 * time).astype(int) % 8] / 12)
    music = sum(np.sin(2 * np.pi * k * notes * time) / (9 * k) for k in (1, 2, 3))
    for samples in (0 * time, music * np.exp(-3 * (time % 0.5))):
        with pytest.raises(FileError, match=r"a\.wav: no speech was found"):
            heard(write_wav(tmp_path / "a.wav", samples))
    story = ROOT / "resources" / "demo" / "story-02.opus"
    with pytest.raises(OneVoice):
        heard(story)
    assert len(heard(story, replace(TIMING, two_voices=True)).speakers) == 2
    done = tenor("feedback", story, "--out", tmp_path / "r.html", status=1)
    assert "--monologue" in done.stderr
    assert not (tmp_path / "r.html").exists()


def test_pitch_variety_is_that_of_a_known_glide(tmp_path, speech):
    time = np.arange(10 * 16_000) / 16_000
    phase = 2 * np.pi * np.cumsum(120 * 2 ** (time / 10)) / 16_000
    path = write_wav(tmp_path / "a.wav", np.concatenate([0.2 * np.sin(phase), speech, speech]))
    (turns := tmp_path / "a.rttm").write_text("SPEAKER a 1 0 10 <NA> <NA> x <NA> <NA>\n")
    review = analyse(path, load_sound(path), [turns], Choices("monologue", words=False))
    values = Conversation(review).values[0]
    assert values["pitch_variety_semitones"].number == pytest.approx(12 * 0.8 / 2.563, abs=0.1)
    assert values["loudness_variety_db"].number < 0.2


def test_turns_of_another_recording_are_refused():
    with pytest.raises(FileError, match="but the recording ends at 1:2"):
        analyse(*(media := DEMO / "attempt-1.opus", load_sound(media)), [DEMO / "attempt-2.vtt"])


def test_the_command_goes_from_a_call_to_a_report_that_plays(calls, tmp_path):
    earlier = tenor_json("feedback", "--turns", DEMO / "attempt-1.vtt")
    (tmp_path / "first.json").write_text(json.dumps(earlier))
    found = tenor_json(
        *("feedback", calls / "bank_call_stereo.flac", "--model", "arousal"),
        *("--out", tmp_path / "r.html", "--earlier", tmp_path / "first.json"),
    )
    agent = found["speakers"][found["feedback_for"]]
    assert (agent["questions"], agent["fillers"]) == (4, None)
    lost = next(turn for turn in found["turns"] if "lost" in turn["text"])
    assert lost["speaker"] == found["patient"] and abs(lost["start"] - 17.4) < 0.3
    assert {each["label"] for each in found["sounded"]["spans"]} <= {"low", "high", "not sure"}
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Beside your earlier attempts" in page and "not what the person felt" in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
    clips = re.findall(r'base64,([^"]+)', page)
    for clip, moment in zip(clips, found["moments"], strict=True):
        (tmp_path / "clip.mp3").write_bytes(base64.b64decode(clip))
        seconds = Sound.load(tmp_path / "clip.mp3").seconds
        assert seconds == pytest.approx(moment["end"] - moment["start"], abs=0.15)


def test_a_report_can_leave_out_sound_and_words_and_keeps_text_as_text():
    review = edits.name_speakers(demo(1), ["<script>", "{{ 7 * 7 }}"])
    review = edits.comment(review, None, "<b>Slow</b> & steady")
    sound = load_sound(DEMO / "attempt-1.opus")
    whole, bare = (report_html(review, sound, Contents(on, on)) for on in (True, False))
    for private in ("<audio", "base64", "stroke"):
        assert private in whole and private not in bare
    assert "<script" not in whole and "{{ 7 * 7 }}" in whole
    assert "&lt;b&gt;Slow&lt;/b&gt; &amp; steady" in bare
    assert "synthetic speech" in bare


def test_the_demo_is_hurried_and_then_better():
    first, second = (Conversation(demo(attempt)) for attempt in (1, 2))
    for key in ("interruptions", "words_per_minute", "longest_monologue_seconds", "fillers"):
        assert first.values[0][key].number > second.values[0][key].number
    assert first.values[1]["opening_seconds"].note == "Then they were cut off."
    kinds = [[each.kind for each in moments_of(c)] for c in (first, second)]
    assert kinds[0].count("try") == 3 and kinds[1].count("strength") == 4
    assert sum(path.stat().st_size for path in DEMO.iterdir()) < 1_500_000


@pytest.mark.parametrize("stated", ["2026-03-04T12:00:00Z", "1980-01-01T00:00:00Z"])
def test_a_phones_own_date_outlives_the_copying_of_its_file(tmp_path, stated):
    samples = Sound.load(DEMO / "attempt-1.opus").read(0, 6 * 16_000)
    with av.open(path := tmp_path / "memo.m4a", "w") as container:
        container.metadata["creation_time"] = stated
        stream = container.add_stream("aac", rate=16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.rate = 16_000
        container.mux([*stream.encode(frame), *stream.encode()])
    date = datetime.fromisoformat(heard(path, Choices("monologue", words=False)).date)
    tagged = datetime.fromisoformat(stated).timestamp()
    assert date.timestamp() == (tagged if stated > "2001" else int(path.stat().st_mtime))
