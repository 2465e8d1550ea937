import csv

import parselmouth
import pympi
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

from tenor.core.errors import FileError
from tenor.core.formats.annotations.files import (
    FORMATS,
    convert,
    read_annotations,
    write_annotations,
)
from tenor.core.formats.annotations.model import Cue, FileTier, track_of

AWKWARD = ["=1+1", "'=1", "-", "007", "NA", "<NA>", "<b>", "&amp;", '"', " a ", "a\n\nb", "a\r\nb"]
AWKWARD += ["# a", "NOTE", "0:01 --> 0:02", "[tier: x] y", "a.wav", "a\n2", "a;b\tc"]
LETTERS = st.characters(codec="utf-8", min_codepoint=1)
texts = st.sampled_from(AWKWARD) | st.text(LETTERS, min_size=1, max_size=8).filter(str.strip)
times = st.integers(0, 12).map(lambda i: i / 4) | st.floats(0, 90_000)
cues = st.builds(lambda a, b, text: Cue(min(a, b), max(a, b), text), times, times, texts)
names = st.sampled_from(["", "cues", "labels", "a", "a (2)"]) | texts
tracks = st.lists(st.builds(track_of, names, st.lists(cues, min_size=1, max_size=5)), max_size=3)


def flat(tracks, digits=5):
    return sorted(
        (track.name, cue.text, round(cue.start, digits), round(cue.end, digits))
        for track in tracks
        for cue in track.cues
    )


def by_praat(path):
    grid = parselmouth.read(str(path))
    found = []
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", tier):
            unit, queries = "interval", ("start time", "end time", "label")
        else:
            unit, queries = "point", ("time", "time", "label")
        cues = [
            Cue(*(call(grid, f"Get {query} of {unit}", tier, i) for query in queries))
            for i in range(1, call(grid, f"Get number of {unit}s", tier) + 1)
        ]
        found.append(FileTier(call(grid, "Get tier name", tier), unit, [c for c in cues if c.text]))
    return found


def by_pympi(path):
    eaf = pympi.Eaf(str(path))
    return [
        FileTier(name, "interval", [Cue(a / 1000, b / 1000, text) for a, b, text in own])
        for name in eaf.get_tier_names()
        for own in [sorted(eaf.get_annotation_data_for_tier(name))]
    ]


PEERS = {"textgrid": by_praat, "elan": by_pympi}


@pytest.mark.parametrize("form", FORMATS.values(), ids=list(FORMATS))
@given(tracks.filter(bool))
def test_tracks_come_back_as_they_were_or_a_note_says_why(tmp_path_factory, form, tracks):
    path = tmp_path_factory.getbasetemp() / f"trip{form.suffixes[0]}"
    notes = write_annotations(path, tracks)
    back = read_annotations(path)
    assert len(flat(back)) == len(flat(tracks))
    if form.name in PEERS:
        assert PEERS[form.name](path) == back
    if not any("[tier: name]" not in note for note in notes):
        if form.name == "rttm" and len(tracks) == 1:
            back = [back[0]._replace(name=tracks[0].name)]
        assert [row[:2] for row in flat(back)] == [row[:2] for row in flat(tracks)]
        for edge in (2, 3):
            wanted = sorted(row[edge] for row in flat(tracks))
            assert sorted(row[edge] for row in flat(back)) == pytest.approx(wanted, abs=2e-5)


@given(tracks)
def test_csv_is_exact_and_holds_no_formula(tmp_path_factory, tracks):
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    tracks = list({track.name: track for track in tracks}.values())
    assert write_annotations(path, tracks) == []
    assert flat(read_annotations(path), 30) == flat(tracks, 30)
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["tier", "start", "end", "text"]
    assert not any(cell.lstrip().startswith(("=", "@")) for row in rows for cell in row)


@pytest.mark.parametrize("form", FORMATS.values(), ids=list(FORMATS))
def test_several_tiers_come_back_from_every_format(tmp_path, form):
    tracks = [
        FileTier(
            "doctor", "interval", [Cue(0.0, 2.5, "<Grüße,音声>"), Cue(3600.0, 3601.001, "12")]
        ),
        FileTier("patient", "interval", [Cue(1.0, 2.0, "hi")]),
    ]
    write_annotations(tmp_path / f"a{form.suffixes[0]}", tracks)
    assert read_annotations(tmp_path / f"a{form.suffixes[0]}") == tracks


def test_every_real_file_converts_to_every_format(shared, tmp_path, subtests):
    refused = ("not_subtitles", "no_header", "bad_timestamp")
    for source in sorted((shared / "formats").glob("*/*")):
        if source.stem in refused or not (size := len(flat(read_annotations(source)))):
            continue
        for form in FORMATS.values():
            with subtests.test(f"{source.name} to {form.name}"):
                target = tmp_path / f"out{form.suffixes[0]}"
                convert(source, target)
                assert len(flat(back := read_annotations(target))) == size
                if form.name in PEERS:
                    assert PEERS[form.name](target) == back


def test_overlaps_and_points_go_to_further_tiers(tmp_path):
    cues = [Cue(0, 2, "a"), Cue(1, 3, "b"), Cue(2, 4, "c"), Cue(2, 2, "d")]
    tracks = [FileTier("x", "interval", cues), FileTier("x (2)", "interval", [])]
    (note,) = write_annotations(tmp_path / "a.TextGrid", tracks, duration=9.5)
    assert "2 labels of 'x' went to 'x (3)', 'x (4)'" in note
    assert by_praat(tmp_path / "a.TextGrid") == [
        FileTier("x", "interval", [cues[0], cues[2]]),
        FileTier("x (3)", "interval", [cues[1]]),
        FileTier("x (4)", "point", [cues[3]]),
        tracks[1],
    ]
    assert parselmouth.read(str(tmp_path / "a.TextGrid")).xmax == 9.5


def test_elan_links_its_recording(tmp_path):
    write_annotations(tmp_path / "a.eaf", [], media=tmp_path / "wav" / "a b.wav")
    (link,) = pympi.Eaf(str(tmp_path / "a.eaf")).get_linked_files()
    assert link["MEDIA_URL"].endswith("/wav/a%20b.wav")
    assert link["RELATIVE_MEDIA_URL"] == "./wav/a b.wav"


def test_converting_says_what_it_leaves_out_and_spares_its_source(tmp_path):
    source = tmp_path / "a.txt"
    source.write_text("0\t1.00049\tx\n\\\t100\t200\n1\t2\t\n")
    assert convert(source, tmp_path / "a.vtt") == [
        "The frequency range of 1 label is left out.",
        "Left out for having no text: 1 segment.",
        "Times are rounded to the millisecond.",
    ]
    for target, cause in ((source, "one of the inputs"), (tmp_path / "a.xlsx", "must end in")):
        with pytest.raises(FileError, match=cause):
            convert(source, target)
    with pytest.raises(FileError, match="before it starts"):
        write_annotations(tmp_path / "b.srt", [track_of("a", [Cue(2, 1, "x")])])
