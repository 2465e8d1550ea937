import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QComboBox
from support import FIXTURES, write_wav

from tenor.core.audio.capture import input_devices
from tenor.core.audio.sound import Sound
from tenor.core.errors import TenorError
from tenor.core.learning.model_file import starter_models
from tenor.core.live.library import LiveModel, own_folder, ready_recogniser
from tenor.core.pretrained.hub import HubFile
from tenor.core.runtime.places import home_folder


@pytest.fixture(scope="module", autouse=True)
def _downloaded():
    LiveModel.open(starter_models()["emotion"]).prepare()


@pytest.fixture
def say(ui, room, emodb, tmp_path):
    """Speak EmoDB clips into the virtual microphone, while the window runs on."""

    def speak(*names):
        clips = [
            np.pad(Sound.load(emodb / f"{name}.flac").read() / 2, (2000, 12_000)) for name in names
        ]
        with subprocess.Popen(
            ["paplay", write_wav(tmp_path / "s.wav", np.concatenate(clips))]
        ) as p:
            ui.until(lambda: p.poll() is not None)

    return speak


def recordings():
    return list(home_folder().rglob("*.wav"))


def test_listening_shows_the_label_and_keeps_nothing(ui, say):
    page = ui.page("Live")
    controls, stage = page.controls, page.stage
    assert "EmoDB" in controls.facts.text() and "held out" in controls.facts.text()
    for each in (*page.findChildren(QComboBox), *page.findChildren(QAbstractButton)):
        assert each.accessibleName() or each.text()
    ui.click(controls.listen)
    ui.until(lambda: stage.headline.title == "No speech")
    titles = set()
    page.rig.ticked.connect(lambda: titles.add(stage.headline.title))
    say("03a01Wa")
    ui.until(lambda: stage.headline.title == "No speech")
    assert "anger" in titles
    assert [run.prediction.label for run in stage.scene.runs] == ["anger"]
    _, valence, arousal = stage.scene.trail[-1]
    assert valence < 0 < arousal
    assert "updates a second" in controls.rate.text()
    ui.press("1")
    assert "turn Record on" in stage.banner.text()
    ui.press("F11")
    assert stage.isFullScreen()
    ui.until(stage.isActiveWindow)
    ui.press("Esc")
    assert stage.isVisible() and not stage.isWindow()
    ui.page("Start")
    assert not (page.rig.stream or recordings() or ui.session.project)


def test_a_recording_gets_suggestions_and_a_key_teaches_the_model(ui, say, qtbot):
    page = ui.page("Live")
    ui.click(page.controls.record)
    ui.until(lambda: page.recorder.recording)
    say("03a01Wa", "03a02Nc")
    ui.press("2")
    ui.until(lambda: page.controls.model.currentText() == "emotion (adjusted)")
    say("03a02Nc")
    with qtbot.waitSignal(ui.session.revealed, timeout=60_000) as revealed:
        ui.click(page.controls.record)
    corpus = ui.session.corpus
    own = sorted(corpus.by_tier["emotion"][revealed.args[0]], key=lambda each: each.start)
    assert [(each.text, each.origin, each.author) for each in own] == [
        ("anger", "model", "emotion"),
        ("boredom", "person", ""),
        ("boredom", "model", "emotion (adjusted)"),
    ]
    assert [each.file for each in corpus.recordings.values()] == recordings()


def test_an_unplugged_microphone_is_reported_and_its_recording_kept(ui, say):
    page = ui.page("Live")
    ui.click(page.controls.record)
    ui.until(lambda: page.rig.stream and page.rig.stream.capture.seconds > 0.5)
    subprocess.run(["pactl", "suspend-sink", "room", "1"], check=True)
    try:
        ui.until(lambda: ui.session.corpus.recordings)
    finally:
        subprocess.run(["pactl", "suspend-sink", "room", "0"], check=True)
    assert "stopped sending sound" in page.stage.banner.text()
    assert Sound.load(*recordings()).seconds > 0.3
    ui.click(page.microphones.refresh)
    ui.click(page.controls.record)
    ui.until(lambda: page.rig.stream and page.rig.stream.capture.seconds > 0.5)
    ui.window.close()
    assert len(ui.session.corpus.recordings) == 2


@pytest.fixture
def plug_in(room, tmp_path):
    """Take the sound card away, and give a function that brings it back."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PULSE_SERVER", f"unix:{tmp_path}/absent")
        with pytest.raises(TenorError):
            input_devices(refresh=True)
        yield patch.undo
    input_devices(refresh=True)


def test_with_no_sound_card_the_pages_say_so_and_refresh_finds_a_new_one(plug_in, ui):
    ui.click(ui.page("Start").consultation)
    ui.settle()
    feedback = ui.window.page("Feedback")
    ui.click(feedback.view.moments.cards[0].play)
    ui.until(lambda: feedback.view.timeline.banner.text() and not feedback.view.timeline.playing)
    ui.click(feedback.record)
    ui.click(ui.dialog().consent)
    assert "No microphone" in ui.dialog().banner.text() and not ui.dialog().yes.isEnabled()
    ui.answer("Cancel")
    page = ui.page("Live")
    assert "No microphone" in page.controls.warning.text() and not page.controls.listen.isEnabled()
    plug_in()
    ui.click(page.microphones.refresh)
    assert page.microphones.device.currentText() == "default" and not page.controls.warning.text()
    ui.click(page.controls.listen)
    ui.until(lambda: page.rig.stream and page.rig.stream.capture.length)
    ui.click(page.controls.listen)


def test_with_no_portaudio_a_file_plays_as_the_microphone_with_captions(ui, emodb, monkeypatch):
    class Absent:
        @staticmethod
        def find_spec(name, *_):
            if name == "sounddevice":
                raise OSError("PortAudio library not found")

    ready_recogniser()
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.setattr(sys, "meta_path", [Absent, *sys.meta_path])
    page = ui.page("Live")
    assert "PortAudio" in page.controls.warning.text()
    assert not page.controls.listen.isEnabled() and "PortAudio" in page.controls.listen.toolTip()
    ui.will_pick(emodb / "labels.csv")
    ui.click(page.controls.play_file)
    ui.until(lambda: "labels.csv" in page.stage.banner.text())
    ui.click(page.controls.captions)
    ui.choose(page.controls.language, "German")
    ui.will_pick(emodb / "03a01Wa.flac")
    ui.click(page.controls.play_file)
    ui.until(lambda: "Lappen" in page.stage.scene.caption and not page.rig.stream)
    assert "Lappen" in page.stage.caption.text()
    ui.until(lambda: [run.prediction.label for run in page.stage.scene.runs] == ["anger"])


def test_a_starter_asks_before_it_downloads(ui, room, monkeypatch):
    monkeypatch.setattr(HubFile, "on_disk", lambda self: None)
    page = ui.page("Live")
    ui.click(page.controls.listen)
    assert "Whisper base (290 MB)" in ui.dialog().text()
    ui.answer("Cancel")
    assert not (page.rig.stream or page.rig.starting)
    ui.click(page.controls.card)
    assert "nEMO" in ui.dialog().text.toPlainText()
    ui.answer("Close")


def test_a_model_from_the_experiment_page_is_chosen_and_a_bad_one_refused(ui, tmp_path):
    ui.session.choose_model(FIXTURES / "v1" / "demo.tenormodel")
    ui.settle()
    page = ui.window.page("Live")
    assert page.controls.model.currentText() == "demo"
    assert page.controls.axes["valence"].currentText() == "valence"
    (tmp_path / "bad.tenormodel").write_text("not a model")
    ui.will_pick(tmp_path / "bad.tenormodel")
    ui.click(page.controls.open_model)
    ui.until(lambda: "bad.tenormodel" in page.stage.banner.text())
    assert page.controls.model.currentText() == "demo"


def test_teaching_prompts_retakes_scores_and_goes_live(ui, say):
    page = ui.page("Live")
    ui.click(page.controls.teach)
    dialog = ui.dialog()
    prompter = dialog.prompter
    assert dialog.classes.text().startswith("amusement, enthusiasm")
    dialog.classes.selectAll()
    ui.type(dialog.classes, "cross")
    ui.click(dialog.next)
    assert "Name 2 to" in dialog.banner.text()
    ui.type(dialog.classes, ", neutral")
    assert dialog.name.placeholderText() == "my manner"  # One shared class makes no attitude.
    dialog.classes.setText("cross, <b>calm")
    dialog.sentences.setPlainText("The cloth is on the fridge.\n\nShe will hand it in.")
    ui.click(dialog.next)
    ui.until(lambda: dialog.rig.stream)
    assert not dialog.next.isEnabled()
    ui.press("Space")
    say("03a01Nc")
    ui.until(lambda: prompter.sentence.text() == "She will hand it in.")
    ui.press("Backspace")
    say("03a01Wa", "03a02Wb")
    ui.until(lambda: not prompter.armed)
    assert "<b>calm" in prompter.manner.text()
    ui.press("Space")
    say("03a01Nc", "03a02Nc")
    ui.until(dialog.matrix.isVisible)
    assert dialog.matrix.confusion.counts.tolist() == [[2, 0], [0, 2]]
    ui.click(dialog.keep)
    ui.click(dialog.next, QPoint(20, 10))
    ui.until(lambda: page.rig.stream)
    assert page.controls.model.currentText() == "my manner"
    say("03a04Wc")
    ui.until(lambda: [run.prediction.label for run in page.stage.scene.runs] == ["cross"])
    assert len(ui.session.corpus.by_tier["manner"]) == len(recordings()) == 4
    assert {each.suffix for each in own_folder().iterdir()} == {".tenormodel", ".tenorlesson"}
    ui.click(page.controls.delete_model)
    ui.answer("Delete")
    ui.settle()
    assert page.controls.model.currentText() == "emotion" and not list(own_folder().iterdir())
    assert not page.controls.delete_model.isVisible()
