import unicodedata
from contextlib import ExitStack

import pytest

from tenor.core.errors import Cancelled
from tenor.core.formats.annotations.exchange import (
    FilesExist,
    apply,
    export_annotations,
    propose,
    read_for,
)
from tenor.core.formats.annotations.files import FORMATS, read_annotations, write_annotations
from tenor.core.formats.annotations.model import Cue, track_of
from tenor.core.project.records import Recording, Segment, Tier
from tenor.core.project.store import Project, read_project


@pytest.fixture
def project_of(tmp_path):
    """Make a project whose recordings, each of 10 s, have these names and the ids 1, 2, ..."""
    with ExitStack() as stack:

        def make(*names):
            path = tmp_path / f"{len(list(tmp_path.glob('*.tenor')))}.tenor"
            project = stack.enter_context(Project.create(path))
            media = tmp_path / "media"
            new = [Recording(project.new_id(), n, (media / n).as_posix(), 10.0) for n in names]
            project.edit("start", add=new)
            return project

        yield make


def label(project, *rows):
    tiers = [name for name in dict.fromkeys(r[1] for r in rows) if not project.corpus.tier(name)]
    add = [Tier(project.new_id(), name) for name in tiers]
    project.edit("labels", add=add + [Segment(project.new_id(), *row) for row in rows])


def write(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_annotations(path, [track_of(name, [Cue(*cue)]) for name, *cue in rows])
    return path


def held(project):
    return sorted(each[1:6] for each in project.corpus.segments)


def bring(project, *paths, **options):
    imported = read_for(project.corpus, paths, **options)
    apply(project, imported)
    return {
        each.file.replace("\\", "/").split("/in/")[-1]: each.reason for each in imported.skipped
    }


def test_a_folder_imports_in_one_step_and_only_once(project_of, tmp_path):
    project = project_of("Grüße.wav", "talk.mp4", "my talk.wav")
    folder = tmp_path / "in"
    name = unicodedata.normalize("NFD", "grüße.TEXTGRID")
    write(folder / name, ("Mary", 0, 1, "a"), ("mary", 0, 1, "b"), ("", 2, 2, "c"))
    write(folder / "deep/talk.en.vtt", ("cues", 1, 2, "Hello", "Ann"))
    write(folder / "all.rttm", ("my_talk", 3, 4, "Bo"), ("lost", 3, 4, "Cy"))
    (folder / "talk_mood.txt").write_text("5\t6\tsad\n6\t7\t\n")
    write(folder / "talk_2.srt", ("cues", 1, 2, "another recording"))
    (folder / "talk.eaf").write_text("<broken")
    (folder / "._talk.srt").write_bytes(b"\0\5")
    skipped = bring(project, folder)
    assert skipped.keys() == {"all.rttm", "talk.eaf", "talk_2.srt"}
    assert "'lost' fit no recording" in skipped["all.rttm"]
    assert held(project) == [
        (1, "Mary", 0, 1, "a"),
        (1, "mary (2)", 0, 1, "b"),
        (1, "tier 3", 2, 2, "c"),
        (2, "mood", 5, 6, "sad"),
        (2, "mood", 6, 7, ""),
        (2, "speaker", 1, 2, "Ann"),
        (2, "transcript", 1, 2, "Hello"),
        (3, "speaker", 3, 4, "Bo"),
    ]
    assert {each.origin for each in read_project(project.path).segments} == {"import"}
    assert apply(project, read_for(project.corpus, [folder])) == (0, 0)
    project.undo()
    assert (project.corpus.segments, project.corpus.tiers) == ([], [])
    assert len(project.corpus.recordings) == 3


def test_equal_names_are_told_apart_by_folder_or_refused(project_of, tmp_path):
    project = project_of("a/x.wav", "b/x.wav", "a/y.wav")
    for name in ("a/x", "b/x", "x", "a/y", "b/y"):
        write(tmp_path / f"in/{name}.eaf", ("t", 0, 1, name))
    skipped = bring(project, tmp_path / "in")
    assert [(row[0], row[-1]) for row in held(project)] == [(1, "a/x"), (2, "b/x"), (3, "a/y")]
    assert skipped.keys() == {"x.eaf", "b/y.eaf"}
    assert "a/x.wav or b/x.wav" in skipped["x.eaf"]
    assert bring(project, tmp_path / "in/x.eaf", recording=3) == {}
    assert (3, "t", 0, 1, "x") not in held(project)
    propose(project, read_for(project.corpus, [tmp_path / "in/x.eaf"], recording=3)).apply(
        project, {0}
    )
    assert held(project)[-1] == (3, "t", 0, 1, "x")


def test_a_file_for_each_speaker_gives_a_tier_for_each(project_of, tmp_path):
    project = project_of("day1_visit.wav")
    for who in ("doctor", "patient"):
        write(tmp_path / f"in/day1_visit_{who}.TextGrid", ("words", 0, 1, who), (who, 0, 1, "x"))
    assert bring(project, tmp_path / "in") == {}
    tiers = {"words (doctor)", "words (patient)", "doctor", "patient"}
    assert project.corpus.by_tier.keys() == tiers


def test_a_corrected_file_may_replace_imported_labels_but_no_persons(project_of, tmp_path):
    project = project_of("a.wav")
    label(
        project,
        (1, "mood", 0, 1, "mine", "Ann", "person"),
        (1, "mood", 0, 1, "old"),
        (1, "mood", 2, 3, "old", "", "import", "listen again"),
        (1, "mood", 5, 6, "elsewhere"),
    )
    path = tmp_path / "a.txt"
    path.write_text("0.1\t1\t[tier: Mood] new\n2\t3\t[tier: Mood] new\n11\t12\t[tier: Mood] late")
    imported = read_for(project.corpus, [path])
    assert "after a.wav ends, at 0:10" in imported.notes[0]
    proposal = propose(project, imported)
    assert [(d.old[0].text, d.new[0].text, d.advised) for d in proposal.differences] == [
        ("old", "new", False)
    ]
    assert proposal.apply(project, {0}) == (3, 1)
    texts = [row[-1] for row in held(project)]
    assert texts == ["mine", "new", "new", "old", "elsewhere", "late"]


def test_reading_can_be_cancelled_and_outlive_a_recording(project_of, tmp_path):
    project = project_of("a.wav")
    path = write(tmp_path / "a.srt", ("cues", 0, 1, "x"))

    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_for(project.corpus, [path], cancel)
    imported = read_for(project.corpus, [path])
    project.undo()
    assert apply(project, imported) == (0, 0)


@pytest.mark.parametrize("form", FORMATS)
def test_an_export_finds_its_way_back(project_of, tmp_path, form):
    names = ("a/x.wav", "a/x.mp4", "b/X.wav", "my talk.v2.wav", "unlabelled.wav")
    project, other = project_of(*names), project_of(*names)
    for key in (1, 2, 3, 4):
        label(
            project,
            (key, "mood", 1.0, 2.0, f"mood{key}", "Ann", "person"),
            (key, "mood", 3.0, 4.0, "", "Ann", "person"),
            (key, "transcript", 1.0, 2.0, "words"),
            (key, "speaker", None, None, "007"),
        )
    notes = export_annotations(project.corpus, range(1, 6), tmp_path / "in", form)
    assert "unlabelled.wav: No labels, so no file is written." in notes
    assert bring(other, tmp_path / "in") == {}
    whole = [(k, t, a or 0, b or 10, text) for k, t, a, b, text in held(project)]
    assert held(other) == whole
    assert apply(project, read_for(project.corpus, [tmp_path / "in"])) == (0, 0)


def test_each_annotator_gets_a_track_and_a_model_none(project_of, tmp_path):
    project = project_of("a.wav", "b.wav")
    label(
        project,
        (1, "mood", 0, 1, "sad", "Ann", "person", "a note"),
        (1, "mood", 0, 1, "calm", "Bo", "accepted"),
        (1, "mood", 0, 1, "sad", "", "settled"),
        (1, "mood", 2, 3, "guess", "svm", "model"),
        (1, "age", None, None, "40"),
        (2, "mood", 2, 3, "sad", "Ann", "person"),
    )
    notes = export_annotations(project.corpus, [1, 2], tmp_path, "textgrid", tiers=["mood"])
    assert notes == ['a.wav: Notes and "unsure" flags are left out.']
    assert [(t.name, t.cues) for t in read_annotations(tmp_path / "a.TextGrid")] == [
        ("mood (Ann)", [Cue(0, 1, "sad")]),
        ("mood (Bo)", [Cue(0, 1, "calm")]),
        ("mood (settled)", [Cue(0, 1, "sad")]),
    ]
    assert read_annotations(tmp_path / "b.TextGrid")[0].name == "mood (Ann)"


def test_an_export_overwrites_only_when_told_to(project_of, tmp_path):
    project = project_of("a.wav", "b.wav")
    label(project, (1, "transcript", 0, 1, "x"), (2, "transcript", 0, 1, "y"))
    (tmp_path / "b.srt").write_text("mine")
    with pytest.raises(FilesExist, match=r"b\.srt"):
        export_annotations(project.corpus, [1, 2], tmp_path, "srt")
    assert [path.read_text() for path in tmp_path.glob("*.srt")] == ["mine"]
    assert export_annotations(project.corpus, [1, 2], tmp_path, "srt", overwrite=True) == []
    assert (tmp_path / "b.srt").read_text() == "1\n00:00:00,000 --> 00:00:01,000\ny\n\n"


def test_two_spellings_of_a_tier_in_a_table_are_one_tier(project_of, tmp_path):
    project = project_of("a.wav")
    (tmp_path / "a.csv").write_text("tier,start,end,text\nmood,0,1,calm\nMood,1,2,tense\n")
    assert not bring(project, tmp_path / "a.csv")
    assert held(project) == [(1, "mood", 0, 1, "calm"), (1, "mood", 1, 2, "tense")]
