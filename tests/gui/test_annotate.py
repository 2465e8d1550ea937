import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLineEdit, QMessageBox
from study import at, sent
from support import DEMO, grey_pictures, write_media

from tenor.core.annotation import editing
from tenor.core.audio.sound import Sound
from tenor.core.project.store import read_project
from tenor.gui.widgets.basic import Choice


@pytest.fixture
def page(ui, room, emodb, tmp_path):
    """Two videos of three real sentences each, with a tier for the six attitudes."""
    (folder := tmp_path / "vlogs").mkdir()
    for name, speaker in (("a", "03"), ("b", "08")):
        paths = [next(iter(sorted(emodb.glob(f"{speaker}a0{n}*")))) for n in (1, 2, 4)]
        sound = np.concatenate([np.pad(Sound.load(path).read(), 8000) for path in paths])
        write_media(folder / f"{name}.mp4", sound, "aac", pictures=grey_pictures(8))
    ui.open_folder(folder)
    page = ui.page("Annotate")
    ui.click(page.panel.first)
    ui.answer("Add")
    ui.settle()
    page.setFocus()
    return page


def stored(ui, tier="attitude", *fields):
    corpus = read_project(ui.session.project.path)
    segments = sorted(
        (e for e in corpus.segments if e.tier == tier),
        key=lambda e: (e.author, e.recording, e.start),
    )
    fields = fields or ("start", "end", "text")
    return [
        tuple(round(v, 1) if isinstance(v := getattr(e, f), float) else v for f in fields)
        for e in segments
    ]


def texts(ui, tier="attitude"):
    return [text for (text,) in stored(ui, tier, "text")]


def point(page, seconds, track=None):
    canvas = page.timeline.canvas
    box = dict(canvas.boxes())[page.tracks[track] if track else page.timeline.wave]
    return QPoint(round(canvas.axis.x(seconds)), round(box.center().y()))


def cut_all(ui, page):
    ui.click(page.cut)
    ui.choose(ui.dialog().findChild(Choice), "All 2 in the list")
    ui.answer("Cut")
    ui.settle()
    page.setFocus()


def test_one_key_a_clip_labels_two_videos_from_start_to_end(ui, page):
    ui.until(lambda: not page.video.image.isNull())
    cut_all(ui, page)
    ui.press("1", "2", "3")
    ui.until(lambda: page.timeline.playing)
    assert page.timeline.recording.name == "b.mp4"
    assert page.recordings.model.index(0, 1).data() == "\u2713"
    ui.press("4", "5", "6")
    assert texts(ui) == [
        "amusement",
        "enthusiasm",
        "friendliness",
        "frustration",
        "impatience",
        "neutral",
    ]
    ui.press("Ctrl+Z", "Alt+Left", "Backspace")
    assert texts(ui)[3:] == ["frustration", "", ""]


def test_segments_are_drawn_moved_split_merged_and_deleted(ui, page):
    canvas = page.timeline.canvas
    ui.drag(canvas, point(page, 1), point(page, 2))
    assert stored(ui) == []
    ui.press("Return")
    ui.drag(canvas, point(page, 4, "attitude"), point(page, 5, "attitude"))
    ui.drag(canvas, point(page, 5, "attitude"), point(page, 6, "attitude"))
    assert stored(ui) == [(1, 2, ""), (4, 6, "")]
    ui.press("6")
    page.timeline.stop()
    ui.click(canvas, point(page, 5))
    ui.press("S")
    assert stored(ui) == [(1, 2, ""), (4, 5, "neutral"), (5, 6, "neutral")]
    ui.press("M")
    ui.click(canvas, point(page, 3))
    ui.press("I")
    ui.click(canvas, point(page, 1.5, "attitude"))
    ui.press("Del")
    assert stored(ui) == [(3, 6, "neutral")]
    ui.press(*["Ctrl+Z"] * 8)
    assert stored(ui) == []


def test_single_keys_are_off_while_typing(ui, page):
    ui.press("U", "N")
    ui.press("1", "Space", "S", "Return")
    assert stored(ui, "attitude", "start", "text", "note", "unsure") == [(None, "", "1 s", True)]
    ui.press("2")
    assert stored(ui, "attitude", "text", "note") == [("enthusiasm", "1 s")]
    assert page.timeline.recording.name == "b.mp4"


def test_a_selection_loops_slowly_until_it_is_stopped(ui, page):
    ui.drag(page.timeline.canvas, point(page, 1), point(page, 1.2))
    times = []
    page.timeline.moved.connect(times.append)
    ui.press("L", "W", "Shift+Space")
    ui.until(lambda: (np.diff(times) < 0).sum() >= 2)
    ui.press("Space")
    assert not page.timeline.playing and page.timeline.speed.value() == 0.5
    assert 0.95 < min(times) < max(times) < 1.25


def test_transcribe_then_correct_the_words(ui, page):
    from tenor.core.runtime.work import quiet
    from tenor.core.speech.recognition import RECOGNISERS

    for file in RECOGNISERS["whisper-base"]:
        file.fetch(quiet)
    ui.click(page.transcribe)
    ui.choose(ui.dialog().findChildren(Choice)[1], "German")
    ui.answer("Transcribe")
    ui.settle()
    assert "Mittwoch" in " ".join(texts(ui, "recognised"))
    ui.drag(page.timeline.canvas, point(page, 0.5, "attitude"), point(page, 2, "attitude"))
    assert page.inspector.words.text() == texts(ui, "recognised")[0]
    ui.click(page.timeline.canvas, point(page, 1.2, "recognised"))
    ui.press("T", "Ctrl+A", "H", "I", "Return")
    assert texts(ui, "recognised")[0] == "hi"


def test_renaming_a_class_changes_its_labels(ui, page):
    ui.press("1")
    ui.click(page.panel.edit)
    table = ui.dialog().table
    ui.click(table.viewport(), table.visualItemRect(table.item(0, 0)).center())
    ui.until(lambda: table.hasFocus() or table.findChild(QLineEdit))
    ui.press("F2", "Ctrl+A", "F", "U", "N", "Tab")
    ui.answer("Apply")
    assert texts(ui) == ["fun"]
    ui.until(lambda: page.panel.buttons[0].shown.name == "fun")


def test_two_annotators_label_blind_and_settle(ui, page):
    cut_all(ui, page)
    for name, keys in (("A", "111222"), ("B", "111223")):
        ui.click(page.panel.name)
        ui.type(ui.dialog().findChild(QLineEdit), name)
        ui.answer("Label as this person")
        if name == "B":
            ui.click(page.panel.blind)
            track = page.tracks["attitude"]
            assert {track.mark(i).text for i in range(track.count)} == {""}
            assert not page.panel.agreement.isEnabled() and not page.suggestions.on.isEnabled()
            assert ui.page("Data").model.index(0, 2).data() == ""
            ui.page("Annotate")
            ui.press("PgUp")
        page.setFocus()
        ui.press(*keys)
    ui.click(page.panel.blind)
    ui.click(page.panel.agreement)
    dialog = ui.dialog()
    assert [each.text() for each in dialog.figures.values()] == ["83.3%", "0.71", "0.73"]
    assert not dialog.other.isEnabled()
    canvas = page.timeline.canvas
    assert canvas.mapTo(page, canvas.rect().bottomLeft()).y() < dialog.mapTo(page, QPoint()).y()
    ui.click(dialog.list.viewport(), QPoint(20, 10))
    assert page.desk.slot.place == dialog.units[0].place
    ui.until(dialog.choices[1].isVisible)
    ui.click(dialog.choices[1])
    ui.settle()
    assert dialog.list.count() == 0
    assert ("settled", "friendliness") in stored(ui, "attitude", "origin", "text")


def test_suggestions_arrive_and_one_key_accepts(ui, room, tmp_path):
    shutil.copytree(DEMO, tmp_path / "d")
    lines = (DEMO / "labels.csv").read_text(encoding="utf-8").splitlines(keepends=True)
    (tmp_path / "d/labels.csv").write_text("".join(lines[:40]), encoding="utf-8")
    ui.open_folder(tmp_path / "d")
    page = ui.page("Annotate")
    ui.session.remember("suggest", "mrcg")
    ui.press("G")
    ui.until(lambda: page.suggestions.guess.text())
    guess, queue = page.desk.suggestion(page.desk.slot), list(page.desk.suggestions)
    queue.remove(page.desk.slot.place)
    ui.press("A")
    assert stored(ui, "arousal", "origin", "text").count(("accepted", guess.label)) == 1
    assert page.desk.slot.place == queue[0]


def test_export_then_import_and_a_bad_file_changes_nothing(ui, page, tmp_path):
    cut_all(ui, page)
    ui.press(*"123456")
    before = stored(ui)
    (out := tmp_path / "out").mkdir()
    ui.will_pick(out)
    ui.press("Ctrl+E")
    ui.answer("Choose a folder\u2026")
    ui.settle()
    ui.click(page.panel.edit)
    ui.answer("Remove this tier and its labels")
    (out / "a.srt").write_text("no subtitles here")
    page.keys.actions["Import a folder of them\u2026"].trigger()
    assert "a.srt" in ui.dialog().text()
    assert stored(ui) == before
    assert list(ui.session.corpus.by_tier) == ["attitude"]


def test_work_goes_on_where_it_stopped(ui, page):
    cut_all(ui, page)
    ui.press("1", "2", "3", "4")
    path, place = ui.session.project.path, page.desk.slot.place
    ui.open_demo()
    ui.window.opener.open(path)
    ui.settle()
    assert ui.page("Annotate").desk.slot.place == place


def test_an_unreadable_file_is_marked_and_neither_queued_nor_reported_again(ui, page, tmp_path):
    write_media(tmp_path / "vlogs/ab.mp4", None, None, pictures=grey_pictures(1))
    ui.window.opener.open(tmp_path / "vlogs")
    ui.answer("Open it, and add the rest")
    ui.answer("Import")
    ui.settle()
    ui.page("Annotate")
    assert "no sound track" in page.recordings.model.index(2, 0).data(Qt.ItemDataRole.ToolTipRole)
    ui.until(lambda: page.panel.left.text() == "2 still to label")
    ui.click(page.cut)
    ui.answer("Cut")
    ui.settle()
    assert ui.window.status.summary.text() == "Cutting found 6 segments in 2 recordings."
    assert not ui.window.findChildren(QMessageBox)


def test_cancelling_keeps_the_cuts_that_have_arrived(ui, page):
    ui.click(page.cut)
    ui.answer("Cut")
    (job,) = (each for each in ui.session.jobs.running() if each.title == "Cutting")
    job.stepped.connect(job.cancel)
    ui.settle()
    assert stored(ui, "attitude", "recording") == [(page.desk.recording,)] * 3


def test_the_last_label_says_what_is_yet_to_be_cut(ui, page):
    ui.click(page.cut)
    ui.choose(ui.dialog().findChild(Choice), "This recording")
    ui.answer("Cut")
    ui.settle()
    page.setFocus()
    ui.press("1", "2", "3")
    assert "Yet to be cut: 1 recording" in ui.window.status.summary.text()


def test_removing_a_recording_with_labelled_segments_asks_first(ui, page):
    cut_all(ui, page)
    ui.press("1")
    ui.page("Data")
    ui.press("Del")
    assert len(ui.session.corpus.recordings) == 2
    ui.answer("Remove")
    assert len(ui.session.corpus.recordings) == 1


def test_the_shortcut_sheet_and_the_menus_list_the_keys(ui, page):
    assert "&Segment" in [action.text() for action in ui.window.menuBar().actions()]
    ui.press("?")
    assert "Shift+Space" in [
        each.text() for each in ui.dialog().findChildren(type(page.panel.left))
    ]


def test_a_video_that_is_opened_again_shows_the_frame_at_the_cursor(ui, page):
    first, second = ui.session.corpus.recordings

    def grey():
        ui.settle()
        return page.video.image.pixelColor(2, 2).red()

    at_start = grey()
    ui.session.reveal(first, 5.0, 6.0)
    later = grey()
    ui.session.reveal(second)
    ui.settle()
    ui.session.reveal(first, 5.0, 6.0)
    assert grey() == later != at_start


def test_the_first_name_takes_no_labels_unless_asked_to(ui, page):
    cut_all(ui, page)
    ui.press("1")
    ui.click(page.panel.name)
    ui.type(ui.dialog().findChild(QLineEdit), "Bo")
    ui.answer("Label as this person")
    assert ("", "amusement") in stored(ui, "attitude", "author", "text")


def test_a_merge_shows_what_it_will_replace(ui, page):
    project, slot = ui.session.project, ("A", "a.mp4", 1, 2, "attitude")
    with sent(project, "A") as copy:
        for text in ("amusement", "neutral"):
            editing.label(*at(copy, *slot), text)
            ui.will_pick(copy.path)
            page.keys.actions["Merge a colleague's project\u2026"].trigger()
            if text == "neutral":
                rows = ui.dialog().rows
                shown = [rows.index(0, column).data() for column in range(1, 5)]
                assert texts(ui) == ["amusement"]
                ui.answer("Apply")
            ui.answer("OK")
            assert texts(ui) == [text]
    span = "0:01.00-0:02.00"
    assert shown == ["attitude (A)", f"{span} amusement", f"{span} neutral", "Changed later"]
