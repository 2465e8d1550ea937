import subprocess
import sys

import numpy as np
import pytest
import soundfile
from support import write_wav

from tenor.core.audio import decode
from tenor.core.errors import Cancelled, FileError, TenorError
from tenor.core.formats.finder import files_under
from tenor.core.formats.importing import open_data
from tenor.core.formats.table import read_table
from tenor.core.learning.clips import export_clips
from tenor.core.learning.items import items_of
from tenor.core.learning.splits import Split, plan_folds
from tenor.core.project.records import Corpus, Recording, Segment, Tier


def corpus_with(folder, names, *rows):
    recordings = {i: Recording(i, name, (folder / name).as_posix()) for i, name in enumerate(names)}
    tiers = [Tier(*each) for each in enumerate(dict.fromkeys(row[1] for row in rows))]
    return Corpus("made", recordings, [Segment(i, *row) for i, row in enumerate(rows)], tiers)


@pytest.fixture
def talks(tmp_path, speech):
    names = ["a/=my talk.wav", "b/=my talk.wav", "gone.wav"]
    for name in names[:2]:
        write_wav(tmp_path / name, speech)
    return corpus_with(
        tmp_path,
        names,
        *((key, "mood", at, at + 1.0, mood) for key in (0, 1, 2) for at, mood in enumerate("xy")),
        (0, "mood", 2.0, 2.5, "x", "Ann", "person"),
        (0, "mood", 2.0, 2.5, "y", "Bo", "person"),
        (0, "mood", 2.5, 3.0, "x", "svm", "model"),
        (1, "mood", 50.0, 51.0, "x"),
        (1, "transcript", 1.0, 2.0, 'Well, "hello"'),
    )


def test_clips_open_again_and_stay_with_their_recording(talks, tmp_path, speech, monkeypatch):
    decoded, real = [], decode.decode
    monkeypatch.setattr(decode, "decode", lambda path: decoded.append(path) or real(path))
    count, skipped = export_clips(talks, "Mood", tmp_path / "out")
    assert (count, len(decoded)) == (4, 3)
    causes = ["annotators disagree", "recording ends at 0:03", "not found"]
    assert all(cause in each.reason for cause, each in zip(causes, skipped, strict=True))
    back = open_data(tmp_path / "out")
    items = items_of(back, "mood")
    assert not back.problems
    assert [item.label for item in items] == list("xyxy")
    assert [item.value("transcript") for item in items] == ["", "", "", 'Well, "hello"']
    samples, rate = soundfile.read(items[1].spans[0].path)
    assert rate == 16_000 and samples == pytest.approx(speech[16_000:32_000], abs=1e-4)
    plan = plan_folds(Split("speakers"), items, np.array([0, 1, 0, 1]), list("abcd"), 0)
    assert sorted(fold.test.tolist() for fold in plan.folds) == [[0, 1], [2, 3]]
    assert export_clips(talks, "mood", tmp_path / "bo", whose="Bo") == (1, [])


def test_loud_float_audio_keeps_its_shape(tmp_path, speech):
    shape = speech / np.abs(speech).max()
    write_wav(tmp_path / "loud.wav", 1.5 * shape, subtype="FLOAT")
    rows = [("mood", "=1+1", "Ann", "accepted"), ("speaker", "007"), ("start", "early")]
    corpus = corpus_with(tmp_path, ["loud.wav"], *((0, t, None, None, *rest) for t, *rest in rows))
    assert export_clips(corpus, "mood", tmp_path / "out") == (1, [])
    assert soundfile.read(tmp_path / "out/loud.wav")[0] == pytest.approx(shape, abs=1e-4)
    table = read_table(tmp_path / "out/labels.csv")
    assert table.headers == ["file", "mood", "speaker", "source", "start label", "suggested"]
    assert table.rows == [["loud.wav", "'=1+1", "007", "loud.wav", "early", "yes"]]
    before = (tmp_path / "loud.wav").read_bytes()
    with pytest.raises(FileError, match="exists already"):
        export_clips(corpus, "mood", tmp_path)
    assert (tmp_path / "loud.wav").read_bytes() == before


def test_a_cancelled_or_empty_export_leaves_nothing(talks, tmp_path):
    def cancel(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        export_clips(talks, "mood", tmp_path / "out", cancel)
    with pytest.raises(TenorError, match="nothing to export"):
        export_clips(talks, "mood", tmp_path / "out", whose="nobody")
    assert not list((tmp_path / "out").iterdir())


def test_accepted_labels_and_recognised_words_are_still_so_when_opened_again(tmp_path, speech):
    write_wav(tmp_path / "a.wav", speech)
    corpus = corpus_with(
        tmp_path,
        ["a.wav"],
        (0, "mood", 0.0, 1.0, "x", "Ann", "accepted"),
        (0, "mood", 1.0, 2.0, "y", "Ann", "person"),
        (0, "pace", 0.0, 1.0, "slow", "Ann", "person"),
        (0, "pace", 1.0, 2.0, "fast", "Ann", "accepted"),
        (0, "recognised", 0.0, 0.5, "heard", "whisper-base"),
        (0, "recognised", 0.5, 1.0, "words", "whisper-base"),
        (0, "transcript", 1.0, 2.0, "typed words"),
    )
    export_clips(corpus, "mood", tmp_path / "out")
    back = open_data(tmp_path / "out")
    assert sorted(back.by_tier) == ["mood", "pace", "recognised", "source", "transcript"]
    assert [item.suggested for item in items_of(back, "mood")] == [True, False]
    assert [item.suggested for item in items_of(back, "pace")] == [False, True]
    assert (back.texts("recognised"), back.texts("transcript")) == (
        {"heard words": 1},
        {"typed words": 1},
    )


def test_a_killed_export_leaves_no_clip_without_its_table(tmp_path, speech):
    write_wav(tmp_path / "in/sad/a.wav", speech)
    write_wav(tmp_path / "in/glad/b.wav", speech)
    code = """if True:
        import os, pathlib
        from tenor.core import open_data
        from tenor.core.learning import clips
        clips._write_table = lambda *_: os._exit(9)
        clips.export_clips(open_data("in"), "label", pathlib.Path("out"))
    """
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 9
    assert files_under(out := tmp_path / "out") == []
    assert export_clips(open_data(tmp_path / "in"), "label", out) == (2, [])
    assert sorted(each.name for each in out.iterdir()) == ["a.wav", "b.wav", "labels.csv"]
