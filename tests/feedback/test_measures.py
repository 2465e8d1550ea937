"""Measures and moments, on conversations small enough to count by eye."""

from dataclasses import replace

import pytest
from feedback_scores import question_pairs, textgrid_seconds
from hypothesis import given
from hypothesis import strategies as st

from tenor.core.errors import FileError, TenorError
from tenor.core.feedback import edits, wording
from tenor.core.feedback.analysis import Choices, OneVoice, analyse
from tenor.core.feedback.measures import Conversation
from tenor.core.feedback.moments import moments_of
from tenor.core.feedback.report import Contents, report_html
from tenor.core.feedback.review import Review, Turn, in_order
from tenor.core.feedback.stored import from_json, to_json
from tenor.core.feedback.summary import summary_of
from tenor.core.feedback.transcript import shared_out
from tenor.core.formats.annotations.files import write_annotations
from tenor.core.formats.annotations.model import Cue, FileTier

TURNS = (
    (0, 0, 2, "What brings you in today?"),
    (1, 3, 8, "Um, I have had a pain in my back"),
    (0, 7.5, 8.4, "Mm-hm."),
    (1, 9, 15, "for a week now, and it is worse when I"),
    (0, 13, 16, "Does it wake you at night?"),
    (1, 17, 18, "Yes."),
    (0, 19, 21, "Uh, when did it start?"),
    (1, 23, 25, "It was last Monday."),
)


def review_of(rows=TURNS, **changes):
    turns = in_order([Turn(*row) for row in rows])
    words = "typed" if any(turn.text for turn in turns) else ""
    seconds = max(turn.end for turn in turns)
    made = Review("t", "consultation", "imported", seconds, ("D", "P"), turns, words=words)
    return replace(made, **changes)


def numbers(review):
    return summary_of(Conversation(review))["speakers"]


def test_each_measure_is_what_a_count_by_eye_gives():
    doctor, patient = numbers(review_of()).values()
    assert doctor == {
        "talk_seconds": 7.9,
        "talk_share": round(7.9 / 21.9, 3),
        "longest_monologue_seconds": 3,
        "words_per_minute": round(60 * 17 / 7.9, 3),
        "pauses": 0,
        "seconds_before_answering": 0.5,
        "interruptions": 1,
        "opening_seconds": None,
        "questions": 3,
        "open_questions": 1,
        "closed_questions": 2,
        "fillers": 1,
        "pitch_variety_semitones": None,
        "loudness_variety_db": None,
    }
    assert (patient["opening_seconds"], patient["pauses"], patient["interruptions"]) == (12, 1, 0)


def test_what_the_input_cannot_support_is_unavailable_with_a_reason():
    german = [(0, 0, 2, "Was führt Sie zu mir?"), (1, 3, 9, "Ich habe seit einer Woche Schmerzen.")]
    for review, missing in (
        (review_of(german), {"open_questions", "closed_questions", "fillers"}),
        (review_of(words="recognised"), {"fillers"}),
        (review_of([row[:3] for row in TURNS]), {"questions", "fillers", "words_per_minute"}),
        (review_of([(*row[:3], "how are you") for row in TURNS]), {"questions"}),
        (review_of([(0, 0, 2, "你好吗\uff1f"), (1, 3, 4, "很好")]), {"words_per_minute"}),
    ):
        values = Conversation(review).values[0]
        assert all(values[key].number is None and values[key].note for key in missing)
    assert numbers(review_of(german))["D"]["questions"] == 1


def test_from_one_channel_an_interruption_counts_only_once_it_is_confirmed():
    rows = [(1, 0, 6, "It hurts most of all when I"), (0, 6, 9, "Does it wake you at night?")]
    review = review_of(rows, source="sound")
    (candidate,) = Conversation(review).interruptions
    assert numbers(review)["D"]["interruptions"] is None
    assert "Let them finish" not in [each.title for each in moments_of(Conversation(review))]
    for verdict in (False, True):
        review = edits.judge_interruption(review, candidate.key, verdict)
        assert numbers(review)["D"]["interruptions"] == verdict
    assert "Let them finish" in [each.title for each in moments_of(Conversation(review))]


def test_mark_up_is_not_speech():
    assert wording.without_mark_up("You know, <UNIN/>, rest.") == "You know, rest."
    text = "<UNIN/> Um, <UNSURE>my knee</UNSURE> [laughs] hurts <INAUDIBLE_SPEECH/>. 3 < 4"
    assert wording.without_mark_up(text) == "Um, my knee hurts. 3 < 4"


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Hello? OK? Sorry?", []),
        ("Tell me about the pain. Where is it?", [True, False]),
        ("So, um, how has that been? How long has it been?", [True, False]),
        ("Did Dr. Lee say why?", [False]),
    ],
)
def test_questions_are_found_and_typed(text, kinds):
    assert [wording.is_open(each) for each in wording.questions_in(text)] == kinds


def test_a_question_with_a_pause_in_it_counts_once():
    rows = [(0, 0, 1, "How does that"), (0, 1.5, 3, "make you feel?"), (1, 4, 6, "It is bad.")]
    assert [(q.text, q.open) for q in Conversation(review_of(rows)).questions] == [
        ("How does that make you feel?", True)
    ]


def test_question_types_agree_with_the_model_labels(shared):
    pairs = question_pairs(shared / "data" / "consultations", "development")
    assert len(pairs) == 100
    assert sum(label == rule for label, rule in pairs) >= 97


def test_real_consultations_give_their_talk_time_and_both_kinds_of_moment(shared):
    paths = sorted((shared / "data" / "consultations").glob("*.TextGrid"))
    assert len(paths) == 16
    for doctor, patient in zip(paths[::2], paths[1::2], strict=True):
        review = analyse(None, None, [patient, doctor])
        assert (review.speakers, review.learner) == (("Patient", "Doctor"), 1)
        assert review.talk_seconds(1) == pytest.approx(textgrid_seconds(doctor), rel=0.001)
        assert not any("<" in turn.text for turn in review.turns)
        moments = moments_of(Conversation(review))
        assert 3 <= len(moments) <= 5
        assert {"strength", "try"} <= {each.kind for each in moments}


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf", ".vtt", ".rttm"])
def test_every_turn_format_gives_the_same_timing(tmp_path, suffix):
    names = "Doctor", "Patient"
    if suffix in (".vtt", ".rttm"):
        tracks = [FileTier("t", "interval", [Cue(a, b, t, names[who]) for who, a, b, t in TURNS])]
    else:
        tracks = [
            FileTier(name, "interval", [Cue(*row[1:]) for row in TURNS if row[0] == who])
            for who, name in enumerate(names)
        ]
    write_annotations(path := tmp_path / f"turns{suffix}", tracks)
    doctor = numbers(analyse(None, None, [path]))["Doctor"]
    assert (doctor["talk_seconds"], doctor["interruptions"]) == (7.9, 1)
    assert doctor["questions"] == (None if suffix == ".rttm" else 3)


def test_turns_of_one_speaker_are_a_monologue_and_not_a_consultation(tmp_path):
    cues = [
        Cue(5 * i, 5 * i + 4, "Um, uh, er, so here it is." if i == 6 else "So here it is.")
        for i in range(12)
    ]
    write_annotations(path := tmp_path / "vlog.srt", [FileTier("t", "interval", cues)])
    with pytest.raises(OneVoice, match=r"vlog\.srt: it names only one speaker"):
        analyse(None, None, [path])
    review = analyse(None, None, [path], Choices("monologue"))
    assert numbers(review)["Vlog"]["pauses"] == 11
    (filled,) = [each for each in moments_of(Conversation(review)) if "fillers" in each.title]
    assert filled.start <= 30 < filled.end


def test_the_trainer_comments_drops_and_adds():
    review = review_of()
    first, second, *_ = moments_of(Conversation(review))
    review = edits.drop_moment(edits.comment(review, first, " Well done "), second)
    review = edits.add_moment(review, 19, 99, "strength", "Onset", "Asked early")
    review = from_json(to_json(replace(review, learner=1)), "stored")
    found = {each.title: review.comments.get(each.key) for each in moments_of(Conversation(review))}
    assert (found[first.title], found["Onset"]) == ("Well done", "Asked early")
    assert second.title not in found
    for bad in ((3, 2, "try", "Tag", ""), (1, 2, "try", " ", "")):
        with pytest.raises(TenorError):
            edits.add_moment(review, *bad)


@pytest.mark.parametrize("data", [b"", b"[]", b'{"version": 1}', b'{"version": 99}'])
def test_a_damaged_or_newer_review_is_refused(data):
    with pytest.raises(FileError, match=r"a\.wav: .*(damaged|newer Tenor)"):
        from_json(data, "a.wav")


def test_words_are_shared_out_at_sentence_ends():
    turns = [Turn(0, 0, 2), Turn(0, 5, 5.6), Turn(0, 9, 12)]
    text = "Where does it hurt the most? Okay. And how long has it been going on like that?"
    assert shared_out(text, turns) == wording.sentences_in(text)


texts = st.sampled_from(["", "?", *(row[3] for row in TURNS), "I'm worried.", "Sorry to hear it."])
rows = st.tuples(st.integers(0, 1), st.floats(0, 90), st.floats(0.01, 40), texts)


@given(st.lists(rows, min_size=1, max_size=14), st.sampled_from(["consultation", "monologue"]))
def test_any_turns_give_a_sound_summary_and_survive_storage(drawn, mode):
    review = review_of([(who, at, at + length, text) for who, at, length, text in drawn], mode=mode)
    assert from_json(to_json(review), "stored") == review
    summary = summary_of(Conversation(review))
    for own in summary["speakers"].values():
        assert own["talk_seconds"] <= review.seconds + 0.001
        assert all(number is None or number >= 0 for number in own.values())
    assert 1 <= len(summary["moments"]) <= 5
    assert all(0 <= m["start"] <= m["end"] <= summary["seconds"] for m in summary["moments"])
    assert "What was counted" in report_html(review, None, Contents())


@given(
    st.lists(st.sampled_from(["a", "long,", "word.", "12"])),
    st.lists(st.floats(0.1, 9), min_size=1, max_size=6),
)
def test_sharing_out_loses_no_word(words, lengths):
    turns = [Turn(0, 10 * i, 10 * i + length) for i, length in enumerate(lengths)]
    assert " ".join(shared_out(" ".join(words), turns)).split() == words


def test_the_report_gives_the_time_at_which_an_interruption_began():
    report = report_html(review_of(), None, Contents())
    row = report[report.index(">Interruptions<") :].partition("</tr>")[0]
    assert "at 0:13" in row
    assert report.count("It needs the recording&#39;s sound.") == 2  # Once for each measure.
