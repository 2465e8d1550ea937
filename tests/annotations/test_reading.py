import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenor.core.errors import FileError
from tenor.core.formats.annotations.files import (
    FORMATS,
    convert,
    read_annotations,
    write_annotations,
)
from tenor.core.formats.annotations.model import Cue, FileTier, by_voice

SAMPLE = [
    FileTier("words", "interval", [Cue(0.5, 1.25, 'Grüße, "du"'), Cue(1.25, 2.0, "café\nau lait")]),
    FileTier("beats", "point", [Cue(0.75, 0.75, "1")]),
]
GRID = '"ooTextFile"\n"TextGrid"\n0 2 <exists> 1\n"IntervalTier" "a" 0 2\n'


def eaf(body, head=""):
    return f'<?xml version="1.0"?>\n{head}<ANNOTATION_DOCUMENT>{body}</ANNOTATION_DOCUMENT>'


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_annotations(tmp_path / name)


def check_against(expected, tracks):
    assert len(tracks) == len(expected["tiers"])
    subdivided = set()
    for _ in tracks:
        subdivided |= {
            t["name"]
            for t in expected["tiers"]
            if t.get("subdivided") or t.get("parent") in subdivided
        }
    for track, tier in zip(tracks, expected["tiers"], strict=True):
        assert (track.name, len(track.cues)) == (tier["name"], tier["count"])
        assert track.kind == tier["kind"].replace("ref", "interval")
        for cue, wanted in zip(track.cues[:1] + track.cues[-1:], ("first", "last"), strict=False):
            assert cue.text == tier[wanted][2].strip()
            if not subdivided & {tier["name"]} and tier["name"] != "test_word-orthography":
                assert cue[:2] == pytest.approx(tier[wanted][:2], abs=1e-6)
        if "per_speaker" in tier:
            assert Counter(cue.text for cue in track.cues) == tier["per_speaker"]
    if "voices" in expected:
        assert [cue.voice for cue in tracks[0].cues] == expected["voices"]


def test_every_real_file_gives_what_is_expected(shared, subtests):
    files = json.loads((shared / "formats" / "expected.json").read_text("utf-8"))["files"]
    assert len(files) == len(list((shared / "formats").glob("*/*")))
    for name, expected in files.items():
        with subtests.test(name):
            path = shared / "formats" / name
            if expected["verdict"] == "refuse" or name == "vtt/bad_timestamp.vtt":
                with pytest.raises(FileError, match=f"{path.name}: .*line"):
                    read_annotations(path)
            else:
                check_against(expected, read_annotations(path))


def test_elan_times_that_the_file_leaves_open_are_spread_evenly(shared):
    words = read_annotations(shared / "formats/eaf/poio_example.eaf")[2]
    assert {Cue(11.47, 11.705, "you"), Cue(11.705, 11.94, "follow")} <= set(words.cues)
    _, spelling, tokens = read_annotations(shared / "formats/eaf/symbolic_tiers.eaf")
    assert [cue.start for cue in tokens.cues] == pytest.approx([0, 0.656, 1.312, 1.968, 2.624])
    assert [cue[:2] for cue in spelling.cues] == [cue[:2] for cue in tokens.cues]


def test_voices_name_speakers(tmp_path):
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\n- <v Ann>a &lt; b</v>\n- <v.loud Bo Li>no &amp; yes"
    assert by_voice(read(tmp_path, "a.vtt", text)) == [
        FileTier("Ann", "interval", [Cue(1, 2, "a < b")]),
        FileTier("Bo Li", "interval", [Cue(1, 2, "no & yes")]),
    ]
    convert(tmp_path / "a.vtt", tmp_path / "a.TextGrid")
    assert [track.name for track in read_annotations(tmp_path / "a.TextGrid")] == ["Ann", "Bo Li"]
    convert(tmp_path / "a.vtt", tmp_path / "a.csv")
    assert read_annotations(tmp_path / "a.csv") == read_annotations(tmp_path / "a.vtt")
    convert(tmp_path / "a.vtt", tmp_path / "b.rttm")
    (turns,) = read_annotations(tmp_path / "b.rttm")
    assert (turns.name, [cue.text for cue in turns.cues]) == ("b", ["Ann", "Bo_Li"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "0,5\t62,5\t007\n"),
        ("a.TXT", "\n0.5 62.5 007\n\\\t100\t200\n"),
        ("a.srt", "0:00:00.5 \u2013> 0:01:02,500\n007\n\n0:02:00 --> 0:02:01\n"),
        ("a.srt", "1\n00:00:00,500 --> 00:01:02,500\n007\n2\n00:02:00,000 --> 00:02:01,000\n"),
        ("a.vtt", "WEBVTT\n\n00:00.500 --> 01:02.500\n \n007\n\nNOTE 1:00 -> x\n"),
        ("a.rttm", ";; made today\nSPEAKER a 1 0.5 62 <NA> <NA> 007\n"),
        ("a.csv", "My labels\n\nTier;Start;End;Label\nx;0,5;1:02,5;007\n"),
        ("a.csv", "start_ms,end_ms,emotion\n500,62500,007\n"),
        ("a.tsv", "tmin\ttier\ttext\ttmax\n0.5\tx\t007\t62.5\n"),
    ],
)
def test_files_as_people_type_them(tmp_path, name, text):
    assert [track.cues for track in read(tmp_path, name, text)] == [[Cue(0.5, 62.5, "007")]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("form", FORMATS.values(), ids=list(FORMATS))
def test_files_as_windows_saves_them(tmp_path, form, encoding):
    path = tmp_path / f"a{form.suffixes[0]}"
    write_annotations(path, SAMPLE)
    clean = read_annotations(path)
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert read_annotations(path) == clean


ENTITIES = '<!DOCTYPE a [<!ENTITY x "xxxx"><!ENTITY y "&x;&x;&x;&x;">]>'
LOOP = '<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a1" ANNOTATION_REF="a1"/></ANNOTATION>'


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.doc", "x", "must end in one of .TextGrid, .eaf"),
        ("a.srt", "", "the file is empty"),
        ("a.srt", "1\n00:00:02,000 --> 00:00:01,000\nx", "line 2 ends at 1 s, before"),
        ("a.srt", "0:01 --> 0:02\nx\n\n00:0O:03,000 --> 00:00:04,000\ny", "line 4 has '00:0O"),
        ("a.TextGrid", GRID + '2\n0 1 "x"', "cut short after line 6"),
        ("a.TextGrid", GRID + '1\n0 1 "x"\n1 2 "y"', "line 7 is past"),
        ("a.TextGrid", GRID + '1\n0 1 "x', "line 6 should hold a text"),
        ("a.TextGrid", "ooBinaryFile\x08TextGrid", "Save as text file"),
        ("a.TextGrid", '"ooTextFile" "Pitch 1"', "not a TextGrid"),
        ("a.eaf", eaf("<TIER>"), "not well-formed XML .*line 2"),
        ("a.eaf", eaf("&y;", ENTITIES), "defines XML entities"),
        ("a.eaf", eaf(f'<TIER TIER_ID="t">{LOOP}</TIER>'), "a1 on the tier 't' refers"),
        ("a.txt", "1\t\t7", "line 1 has '' where a time"),
        ("a.txt", "Dear reader, hello", "line 1 has 'Dear' where a time"),
        ("a.txt", "1\t2\tx\n1\t1e99\ty", "line 2 has a time past the limit"),
        ("a.rttm", "SPEAKER a 1 1 -2 <NA> <NA> x", "line 1 ends at -1 s"),
        ("a.rttm", "SPEAKER a 1 1 2 <NA> <NA> Ann Lee <NA> <NA>", "no space inside a name"),
        ("a.csv", "tier,start,end,text\na,1,2,x\na,nan,2,x\n", "line 3 has 'nan'"),
        ("a.csv", "file,emotion\na.wav,sad\n", "needs `start` and `end`"),
        ("a.csv", "file,start,end,x\na.wav,1,2,u\nb.wav,1,2,v\n", "open it as data"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_changes_nothing(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    (tmp_path / "out.csv").write_text("kept")
    with pytest.raises(FileError, match=f"{name}: .*{cause}"):
        convert(tmp_path / name, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "kept"


PIECES = [*(b'"<>-:,.\t\n\r\\09e[]!;&'[i : i + 1] for i in range(20)), b"", b"-->", b"9" * 400]


@pytest.mark.parametrize("form", FORMATS.values(), ids=list(FORMATS))
@settings(max_examples=settings().max_examples * 3)
@given(data=st.data())
def test_any_damage_gives_sound_cues_or_a_file_error(tmp_path_factory, form, data):
    path = tmp_path_factory.getbasetemp() / f"damaged{form.suffixes[0]}"
    write_annotations(path, SAMPLE)
    content = path.read_bytes()
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        piece = data.draw(st.sampled_from(PIECES) | st.binary(max_size=4))
        content = content[:at] + piece + content[at + data.draw(st.sampled_from([0, 1, 3, 40])) :]
    path.write_bytes(content)
    try:
        tracks = read_annotations(path)
    except FileError as error:
        assert error.file == str(path) and error.reason
    else:
        assert all(0 <= cue.start <= cue.end < 1e8 for track in tracks for cue in track.cues)
