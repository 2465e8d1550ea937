import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from study import proposed, said
from support import DEMO, FIXTURES

from tenor.core import TenorError, open_data
from tenor.core.annotation import tiers
from tenor.core.annotation.merging import propose_merge
from tenor.core.experiments.storage import History
from tenor.core.feedback.library import load_review
from tenor.core.formats.finder import find_moved
from tenor.core.formats.projects import new_project
from tenor.core.learning.items import items_of
from tenor.core.project import edits
from tenor.core.project.imports import add_corpus
from tenor.core.project.store import Project, read_project


def content(corpus):
    return corpus.recordings, sorted(corpus.segments), corpus.tiers, corpus.schemes, corpus.problems


@pytest.fixture
def project(tmp_path):
    shutil.copytree(DEMO, tmp_path / "study/media")
    name = "a #1%41" + "?" * (sys.platform != "win32")
    with Project.create(tmp_path / f"study/{name}.tenor") as made:
        add_corpus(made, open_data(tmp_path / "study/media"))
        yield made


def test_every_edit_is_on_disk_at_once_and_can_be_undone(project):
    states = [content(project.corpus)]
    first, second, *_ = project.corpus.recordings
    edits.set_values(project, [first, second], "Room", "'); DROP TABLE segments; --")
    states.append(content(project.corpus))
    edits.remove_recordings(project, [first])
    states.append(content(project.corpus))
    assert states[0] != states[1] != states[2]
    for step, state in [(project.undo, 1), (project.undo, 0), (project.redo, 1), (project.redo, 2)]:
        step()
        assert content(read_project(project.path)) == content(project.corpus) == states[state]


def test_importing_again_adds_nothing_and_keeps_corrections(project):
    first = next(iter(project.corpus.recordings))
    edits.set_values(project, [first], "valence", "mixed")
    before = items_of(project.corpus, "valence")
    add_corpus(project, open_data(project.path.parent / "media"))
    assert items_of(project.corpus, "valence") == before
    assert before[0].label == "mixed"


def test_a_recording_that_was_just_removed_is_passed_over(project, tmp_path):
    gone = [next(iter(project.corpus.recordings))]
    edits.remove_recordings(project, gone)
    before = content(project.corpus)
    edits.remove_recordings(project, gone)
    edits.set_values(project, gone, "valence", "low")
    edits.relink(project, {gone[0]: tmp_path / "a.wav"})
    assert content(project.corpus) == before and len(project.done) == 2


def test_a_project_moves_with_its_folder(project, tmp_path):
    project.close()
    moved = (tmp_path / "study").rename(tmp_path / "moved")
    assert all(
        r.file.is_file() for r in read_project(moved / project.path.name).recordings.values()
    )


def test_moved_media_is_relinked_in_one_step(project, tmp_path):
    (tmp_path / "study/media").rename(tmp_path / "elsewhere")
    edits.relink(project, find_moved(project.corpus, tmp_path / "elsewhere"))
    assert all(each.file.is_file() for each in read_project(project.path).recordings.values())


def test_a_project_cannot_be_opened_twice_or_made_over(project):
    with pytest.raises(TenorError, match="open in another"):
        Project(project.path)
    with pytest.raises(TenorError, match="exists already"):
        Project.create(project.path)
    project.close()
    with Project(project.path) as again:
        assert len(again.corpus.recordings) == 63


def test_another_process_cannot_open_it_under_another_spelling(project):
    # Where the disk tells cases apart, a second link stands in for the second spelling.
    if not (other := project.path.with_name(project.path.name.upper())).exists():
        other.hardlink_to(project.path)
    code = (
        "import sys, pathlib, tenor.core.project.store as s; s.Project(pathlib.Path(sys.argv[1]))"
    )
    done = subprocess.run([sys.executable, "-c", code, other], capture_output=True, text=True)
    assert "open in another" in done.stderr
    assert project.is_at(other)


def test_a_column_typed_as_speaker_in_any_case_names_the_speakers(tmp_path):
    with new_project(tmp_path / "a.tenor", open_data(DEMO / "story-01.opus")) as project:
        edits.set_values(project, list(project.corpus.recordings), " Speaker", "Ann")
        tiers.add_tier(project, "SOURCE", ["x"])
        assert list(project.corpus.by_tier) == ["speaker", "source"]
        assert items_of(project.corpus, None)[0].value("speaker") == "Ann"


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b"hi" * 99]
)
def test_a_damaged_project_is_refused_and_left_alone(project, damage):
    project.close()
    project.path.write_bytes(broken := damage(project.path.read_bytes()))
    with pytest.raises(TenorError, match=r"damaged|not a Tenor project"):
        Project(project.path)
    assert project.path.read_bytes() == broken


def test_a_newer_project_says_so(project):
    with closing(sqlite3.connect(project.path)) as db:
        db.execute("PRAGMA user_version = 999")
    with pytest.raises(TenorError, match="newer Tenor"):
        read_project(project.path)


def test_an_edit_that_cannot_be_written_changes_nothing(project):
    before = content(project.corpus)
    away = project.path.rename(project.path.with_name("away"))
    with pytest.raises(TenorError, match="last change was not made"):
        edits.remove_recordings(project, list(project.corpus.recordings))
    assert content(project.corpus) == before == content(read_project(away.rename(project.path)))


def test_a_project_of_format_1_opens_whole(tmp_path):
    shutil.copytree(FIXTURES / "v1", tmp_path, dirs_exist_ok=True)
    with Project(tmp_path / "demo.tenor") as project:
        corpus = project.corpus
    assert corpus.synthetic
    assert [tier.name for tier in corpus.tiers] == [
        "speaker",
        "valence",
        "arousal",
        "transcript",
        "attitude",
    ]
    assert all(each.file.is_file() and each.seconds > 8 for each in corpus.recordings.values())
    table = open_data(tmp_path / "labels.csv")
    for target in ("valence", "arousal"):
        kept, original = items_of(corpus, target), items_of(table, target)
        assert len(kept) == 6
        for a, b in zip(kept, original, strict=True):
            assert (a.name, a.label, a.spans) == (b.name, b.label, b.spans)
            assert b.values.items() <= a.values.items()
    assert [each[2:10] for each in corpus.segments if each.tier == "attitude"] == [
        ("attitude", 0.5, 2.5, "neutral", "A", "person", "flat", True),
        ("attitude", 0.5, 2.5, "impatience", "B", "accepted", "", False),
        ("attitude", 3.0, 5.0, "", "", "person", "", False),
    ]
    assert corpus.scheme_of("attitude").classes[1] == ("enthusiasm", "#56B4E9", "2")
    assert [each.file for each in corpus.problems] == ["gone.opus"]


def test_a_project_of_format_2_opens_with_its_runs_and_its_feedback(tmp_path):
    with Project(shutil.copy(FIXTURES / "v2/demo.tenor", tmp_path / "a.tenor")) as project:
        assert project.corpus.segments == read_project(FIXTURES / "v1/demo.tenor").segments
        (past,) = History(project).runs()
        results = History(project).load(past.began).results
        (recording,) = (r for r in project.corpus.recordings.values() if r.name == "attempt-1.opus")
        review = load_review(project, recording)
    assert (past.score, [each.cell.classifier for each in results]) == ("38.9% UAR", ["lda", "1nn"])
    assert results[0].confusion.counts.tolist() == [[2, 0, 1], [0, 0, 1], [1, 0, 1]]
    assert (review.person, len(review.turns), review.turns[0].end) == ("Demo student", 18, 4.248)


def test_a_project_of_format_3_remembers_what_was_edited(tmp_path):
    shutil.copytree(FIXTURES / "v3", tmp_path, dirs_exist_ok=True)
    with Project(tmp_path / "study.tenor") as project:
        wanted = [
            ("a.wav", "feeling", "", None, None, "low"),
            ("a.wav", "feeling", "Ann", 0.5, 1.5, "low"),
        ]
        assert said(project) == wanted
        assert proposed(project, tmp_path).empty
        assert propose_merge(project, read_project(tmp_path / "copy.tenor")).empty


def test_an_older_project_that_cannot_be_written_still_opens(tmp_path):
    path = shutil.copy(FIXTURES / "v2/demo.tenor", tmp_path / "a.tenor")
    # This byte of SQLite's header makes a file read-only, even for the superuser.
    path.write_bytes((data := path.read_bytes())[:18] + b"\x09" + data[19:])
    with Project(path) as project:
        assert project.corpus.segments == read_project(FIXTURES / "v2/demo.tenor").segments
        with pytest.raises(TenorError, match="could not be written"):
            edits.set_values(project, list(project.corpus.recordings), "room", "1")


def test_a_speaker_column_stored_with_a_capital_still_holds_speakers_out(tmp_path):
    path = shutil.copytree(FIXTURES / "v1", tmp_path / "v1") / "demo.tenor"
    wanted = open_data(path).texts("speaker")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE tiers SET name = 'Speaker' WHERE name = 'speaker'")
        db.execute("UPDATE segments SET tier = 'Speaker' WHERE tier = 'speaker'")
    with Project(path) as project:
        assert wanted and project.corpus.texts("speaker") == wanted
        edits.set_values(project, list(project.corpus.recordings)[:1], "Speaker", "new")
    after = open_data(path).texts("speaker")
    assert after["new"] == 1 and after.total() == wanted.total()
