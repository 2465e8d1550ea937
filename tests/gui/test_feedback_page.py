"""The Feedback page, driven as a trainer would."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QLineEdit
from support import DEMO, ROOT, grey_pictures, write_media, write_wav

from tenor.core.audio.playback import Player
from tenor.core.audio.sound import Sound
from tenor.core.feedback.stored import from_json
from tenor.gui.feedback.projects import practice_path
from tenor.gui.feedback.spans import YES
from tenor.gui.feedback.tracks import TrendTrack
from tenor.gui.feedback.turns import SPEAKER, WORDS

CONSULTATION = ROOT / "resources" / "consultation"


@pytest.fixture
def page(ui):
    ui.click(ui.page("Start").consultation)
    ui.settle()
    return ui.window.page("Feedback")


def click_cell(ui, table, row, column):
    ui.click(table.viewport(), table.visualRect(table.model().index(row, column)).center())


def figures(ui, page):
    ui.settle()
    table = page.view.measures.table
    return {table.item(i, 0).text(): table.item(i, 1).text() for i in range(table.rowCount())}


def stored(ui, page):
    return from_json(ui.session.project.document("feedback", str(page.desk.recording.id)), "")


def choose_model(ui, page, title):
    menu = page.view.model.menu()
    menu.popup(page.view.model.pos())
    action = next(each for each in menu.actions() if each.text() == title)
    ui.click(menu, menu.actionGeometry(action).center())


def open_files(ui, *paths):
    page = ui.page("Feedback")
    ui.will_pick(*paths)
    ui.click(page.open)
    return page


def test_the_demo_opens_analysed_plays_and_compares(ui, page, room):
    view = page.view
    assert "synthetic" in view.subtitle.text() and "scored" in view.score.text()
    assert ui.window.size().toTuple() == (1280, 720)
    assert page.list.model().index(1).data() == "Demo consultation, attempt 2\nDemo student"
    card = view.moments.cards[1]
    ui.click(card.play)
    ui.until(lambda: view.timeline.canvas.time > card.moment.start + 0.2)
    assert view.timeline.playing
    ui.click(page.record)
    assert ui.session.player.position() is None
    ui.answer("Cancel")
    click_cell(ui, page.list, 1, 0)
    ui.settle()
    table = view.compare.table
    rows = [[table.item(i, j).text() for j in range(3)] for i in range(table.rowCount())]
    assert ["Interruptions", "2", "0"] in rows


def test_one_click_corrects_a_turn_and_the_measures_follow(ui, page):
    assert figures(ui, page)["Questions"] == "10"
    click_cell(ui, page.view.turns, 2, SPEAKER)
    assert figures(ui, page)["Questions"] == "7"
    assert stored(ui, page).turns[2].speaker == 1
    ui.click(page.view.undo)
    assert figures(ui, page)["Questions"] == "10"
    page.view.turns.setFocus()
    ui.press("S")
    assert figures(ui, page)["Questions"] == "7"
    count = len(page.desk.review.turns)
    page.view.timeline.seek(60)
    ui.click(page.view.split)
    assert len(stored(ui, page).turns) == count + 1


def test_the_trainers_work_reaches_the_report_and_the_pdf(ui, page, tmp_path):
    view = page.view
    ui.type(view.moments.cards[0].comment, "Count to two")
    dropped = view.moments.cards[1].moment.title
    ui.click(view.moments.cards[1].drop)
    ui.settle()
    view.timeline.canvas.select((61.5, 70))
    ui.click(view.moments.add)
    ui.answer("Add")
    assert "needs a tag" in ui.dialog().banner.text()
    ui.type(ui.dialog().tag, "Greets <warmly>")
    ui.answer("Add")
    assert stored(ui, page).added[-1][3:5] == (61.5, 70)
    ui.click(view.names)
    ui.dialog().names[1].clear()
    ui.type(ui.dialog().names[1], "Mr Hale")
    ui.answer("Save")
    choose_model(ui, page, "Model off")
    assert not view.score.isVisible()
    for name, button in (("r.html", view.report), ("r.pdf", view.pdf)):
        ui.will_pick(tmp_path / name)
        ui.click(button)
        ui.settle()
    text = (tmp_path / "r.html").read_text("utf-8")
    assert all(each in text for each in ("Count to two", "Greets &lt;warmly&gt;", "Mr Hale:"))
    assert dropped not in text and "sounded" not in text and "<audio" in text
    pdf = (tmp_path / "r.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and 2 <= pdf.count(b"/Type /Page\n") <= 3 and b"/Image" in pdf


@pytest.mark.extended
def test_one_channel_is_analysed_and_its_interruptions_confirmed(ui, tmp_path):
    samples = Sound.load(CONSULTATION / "attempt-1.opus").read(0, 19 * 16_000)
    page = open_files(ui, write_wav(tmp_path / "practice.wav", samples))
    ui.until(lambda: page.desk.findings)
    ui.type(page.view.moments.overall, "Typed meanwhile")
    card = page.view.moments.cards[0]
    ui.type(card.comment, "So ")
    ui.settle()
    assert card not in page.view.moments.cards  # The words have come, and the cards are new.
    ui.press("S")
    review = stored(ui, page)
    assert (review.words, review.comments) == (
        "recognised",
        {"": "Typed meanwhile", card.moment.key: "So s"},
    )
    assert figures(ui, page)["Interruptions"] == figures(ui, page)["Filler words"] == "unavailable"
    ui.click(page.view.moments.to_confirm)
    click_cell(ui, spans := page.view.measures.spans, 0, YES)
    assert figures(ui, page)["Interruptions"] == "1"
    ui.press("N")
    assert figures(ui, page)["Interruptions"] != "1" and spans.hasFocus()
    ui.press("Y")
    assert figures(ui, page)["Interruptions"] == "1"
    choose_model(ui, page, "emotion")
    ui.settle()
    assert stored(ui, page).ribbon.name == "emotion"


@pytest.mark.extended
def test_a_single_voice_is_offered_as_a_vlog_beside_its_video(ui, tmp_path):
    samples = Sound.load(DEMO / "story-02.opus").read()
    page = open_files(
        ui, write_media(tmp_path / "v.mp4", samples, "aac", pictures=grey_pictures(5))
    )
    ui.settle()
    assert "v.mp4: only one voice" in page.banner.text() and not page.desk.review
    assert not page.analyse.isVisible()
    ui.click(page.as_monologue)
    ui.settle()
    assert page.mode.value() == "consultation"
    assert page.view.video.isVisible() and "Interruptions" not in figures(ui, page)
    tracks = page.view.timeline.canvas.tracks
    assert [t.title for t in tracks if isinstance(t, TrendTrack)] == [
        "pace",
        "pauses",
        "liveliness",
    ]


def test_turns_alone_give_feedback(ui):
    page = open_files(ui, CONSULTATION / "attempt-1.vtt")
    ui.settle()
    assert (figures(ui, page)["Interruptions"], figures(ui, page)["Pitch variety"]) == (
        "2",
        "unavailable",
    )
    assert not page.view.model.isEnabled() and page.view.model.toolTip()


def test_deleting_leaves_nothing_in_the_project_but_keeps_a_linked_file(ui, tmp_path):
    media = shutil.copy(CONSULTATION / "attempt-1.opus", tmp_path / "hale.opus")
    page = open_files(ui, media, CONSULTATION / "attempt-1.vtt")
    ui.settle()
    ui.type(page.view.moments.overall, "Private")
    traces = b"amitriptyline", b"Private", b"hale"
    assert all(each in ui.session.project.path.read_bytes() for each in traces)
    ui.click(page.delete)
    ui.answer("Delete")
    ui.settle()
    for path in ui.session.project.path.parent.iterdir():
        assert not any(each in path.read_bytes() for each in traces)
    assert media.exists() and not page.list.model().rowCount() and not ui.session.project.done


def test_recording_needs_consent_and_deleting_removes_the_file(ui, room, speech):
    page = ui.page("Feedback")
    ui.click(page.record)
    dialog = ui.dialog()
    ui.press("Return")
    assert not dialog.yes.isEnabled() and not dialog.capture
    ui.click(dialog.consent)
    ui.click(dialog.yes)
    (player := Player()).play(Sound(speech))
    ui.until(lambda: player.position() is None and dialog.capture.seconds > 1)
    player.close()
    ui.click(dialog.yes)
    ui.settle()
    file = page.desk.recording.file
    assert np.abs(Sound.load(file).read()).max() > 0.05
    ui.click(page.delete)
    assert "the file is deleted too" in ui.dialog().text()
    ui.answer("Delete")
    ui.settle()
    assert not file.exists()


def test_the_undo_keys_undo_a_correction_and_never_remove_the_recording(ui):
    page = open_files(ui, CONSULTATION / "attempt-1.vtt")
    ui.settle()
    before = stored(ui, page)
    ui.press("Down", "S")
    after = stored(ui, page)
    assert after.turns[1].speaker != before.turns[1].speaker
    ui.window.rail["Feedback"].setFocus()
    ui.press("Ctrl+Z", "Ctrl+Z")
    assert stored(ui, page) == before and ui.session.corpus.recordings
    ui.press("Ctrl+Shift+Z")
    assert stored(ui, page) == after
    ui.page("Data")
    ui.press("Ctrl+Z")
    assert not ui.session.corpus.recordings


def name_student(ui, page, name):
    ui.settle()
    ui.click(page.view.names)
    ui.dialog().person.setText(name)
    ui.answer("Save")
    ui.settle()


def test_a_later_attempt_joins_the_earlier_ones_and_never_a_demo(ui, page):
    open_files(ui, CONSULTATION / "attempt-1.vtt")
    name_student(ui, page, "Ana")
    assert ui.session.project.path == practice_path() and not page.earlier.isVisible()
    ui.open_demo()
    ui.page("Feedback")
    ui.click(page.earlier)
    ui.settle()
    assert page.list.model().index(0).data() == "attempt-1\nAna"
    ui.open_demo()
    open_files(ui, CONSULTATION / "attempt-2.vtt")
    ui.settle()
    ui.click(page.view.names)
    assert ui.dialog().person.completer().model().stringList() == ["Ana"]
    assert page.desk.review.turns[0].text[:20] in ui.dialog().names[0].accessibleDescription()
    ui.dialog().date.setDateTime(ui.dialog().date.dateTime().addDays(7))
    ui.answer("Save")
    name_student(ui, page, "ana")
    assert [each.title for each in page.desk.earlier] == ["attempt-1"]


def test_a_long_turn_is_shown_whole(ui, page):
    turns = page.view.turns
    longest = max(page.desk.review.turns, key=lambda turn: len(turn.text))
    page.view.timeline.seek(longest.start + 1)
    box = turns.visualRect(turns.currentIndex().siblingAtColumn(WORDS))
    needed = turns.fontMetrics().boundingRect(box, Qt.TextFlag.TextWordWrap, longest.text)
    assert box.height() >= needed.height() > 30 and turns.viewport().rect().contains(box.center())


def test_a_file_that_was_renamed_is_not_said_to_be_deleted(ui, page):
    (file := page.desk.recording.file).rename(file.with_name("kept.opus"))
    ui.click(page.delete)
    assert "no longer at" in ui.dialog().text()
    ui.answer("Delete")
    ui.settle()
    assert len(ui.session.corpus.recordings) == 1


def test_tab_reaches_every_control_and_each_has_a_name(ui, page):
    for tab in range(page.view.tabs.count()):
        page.view.tabs.setCurrentIndex(tab)
        page.view.measures.choose("interruptions")
        reached = set()
        for _ in range(80):
            ui.press("Tab")
            reached.add(QApplication.focusWidget())
        for kind in (QAbstractButton, QComboBox, QLineEdit, QAbstractItemView):
            for each in page.findChildren(kind):
                if each.isVisible() and each.isEnabled() and not each.inherits("QHeaderView"):
                    assert each in reached and (each.accessibleName() or each.text())


@pytest.mark.parametrize(("data", "kept"), [(b'{"version": 99}', True), (b"{", False)])
def test_analysing_again_replaces_a_damaged_review_but_not_a_newer_one(ui, page, data, kept):
    project, recording = ui.session.project, page.desk.recording
    project.put_document("feedback", str(recording.id), data)
    for row in (1, 0):
        click_cell(ui, page.list, row, 0)
    ui.will_pick(CONSULTATION / "attempt-1.vtt")
    ui.click(page.import_turns)
    ui.settle()
    assert (project.document("feedback", str(recording.id)) == data) == kept
    assert ("newer Tenor" in page.banner.text()) == kept


def test_this_attempt_stays_in_view_beside_three_earlier_ones(ui):
    for day in range(4):
        page = open_files(ui, CONSULTATION / f"attempt-{day % 2 + 1}.vtt")
        ui.settle()
        page.desk.edit(replace, person="Ana", date=f"2026-03-2{day}T10:00:00")
    page.view.tabs.setCurrentWidget(page.view.compare)
    ui.settle()
    table = page.view.compare.table
    assert table.columnCount() == 5
    ui.until(lambda: table.horizontalHeader().length() <= table.viewport().width(), 5)
