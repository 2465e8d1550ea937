import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st
from support import write_wav

from tenor.core.audio.capture import (
    Capture,
    Device,
    Microphone,
    PlayedSound,
    input_devices,
)
from tenor.core.audio.meter import CLIPPING, SILENT, Meter
from tenor.core.audio.sound import Sound
from tenor.core.audio.tape import Tape, is_tape, tape_path
from tenor.core.errors import FileError, TenorError
from tenor.core.live.ring import Ring


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@given(st.integers(1, 20), st.lists(st.integers(0, 45)), st.integers(-5, 200), st.integers(0, 60))
def test_a_ring_reads_as_the_end_of_the_whole_stream(size, pieces, start, count):
    ring, total = Ring(size), 0
    for piece in pieces:
        ring.append(np.arange(total, total := total + piece))
    held = range(max(start, total - size, 0), min(start + count, total))
    assert ring.read(start, start + count).tolist() == list(held)


def test_the_meter_warns_of_clipping_and_of_silence(speech):
    meter = Meter()
    meter.feed(np.zeros(3 * 16_000, np.float32))
    assert meter.warning == SILENT
    meter.feed(speech / 2)
    assert meter.level == pytest.approx(20 * np.log10(np.abs(speech).max() / 2), abs=0.01)
    assert not meter.warning
    meter.feed((20 * speech).clip(-1, 1))
    assert meter.warning == CLIPPING
    meter.feed(np.zeros(10 * 16_000, np.float32))
    assert not meter.warning  # A headset's noise gate, in a pause.
    meter.feed(np.zeros(10 * 16_000, np.float32))
    assert meter.warning == SILENT
    meter.feed(speech / 2)
    assert not meter.warning


def test_a_tape_can_be_read_before_it_is_closed_and_overwrites_nothing(tmp_path, speech):
    tape = Tape(tmp_path / "a.wav")
    tape.write(speech[:1000])
    tape.write(np.array([1.5, -1.5], np.float32))
    read = Sound.load(tape.path).read()
    assert read == pytest.approx([*speech[:1000], 1, -1], abs=1e-4)
    tape.close()
    with pytest.raises(FileError, match="cannot be written"):
        Tape(tape.path)


def test_only_what_tenor_recorded_counts_as_its_own(tmp_path):
    project = tmp_path / "a.tenor"
    Tape(first := tape_path(project, "Practice")).close()
    take = tape_path(project, "Lesson").with_suffix("") / "calm 1.wav"
    assert tape_path(project, "Practice") != first
    assert is_tape(project, first) and is_tape(project, take)
    others = first.with_name("interview.wav"), tmp_path / first.name, tmp_path.parent / first.name
    assert not any(is_tape(project, each) for each in others)


@pytest.mark.parametrize("gains", [(1, 0), (1, -1)], ids=["one side empty", "inverted"])
def test_a_48_khz_stereo_microphone_records_the_speech(room, tmp_path, speech, gains):
    speech = speech[:16_000] / 2
    stereo = soxr.resample(speech, 16_000, 48_000)[:, None] * gains
    capture = Capture(Microphone(input_devices()[0]._replace(rate=48_000, channels=2)))
    capture.record(tmp_path / "heard.wav")
    capture.start()
    until(lambda: capture.length)
    subprocess.run(["paplay", write_wav(tmp_path / "said.wav", stereo, 48_000)], check=True)
    end = capture.seconds + 0.3
    until(lambda: capture.seconds > end)
    tape = capture.stop()
    heard, rate = soundfile.read(tape.path)
    assert (rate, len(heard), capture.problem) == (16_000, capture.length, "")
    assert np.sum(heard**2) == pytest.approx(np.sum(speech**2), rel=0.1)


def test_a_microphone_that_falls_silent_is_noticed_and_its_sound_kept(room, tmp_path):
    capture = Capture(Microphone())
    capture.record(tmp_path / "heard.wav")
    capture.start()
    until(lambda: capture.seconds > 0.3)
    subprocess.run(["pactl", "suspend-sink", "room", "1"], check=True)
    try:
        until(lambda: not capture.running)
    finally:
        subprocess.run(["pactl", "suspend-sink", "room", "0"], check=True)
    assert "stopped sending sound" in capture.problem
    assert len(Sound.load(capture.stop().path)) == capture.length
    again = Capture(Microphone(input_devices(refresh=True)[0]))
    again.start()
    until(lambda: again.length)
    again.stop()


def test_a_device_that_has_gone_is_named(room):
    with pytest.raises(TenorError, match="Headset could not be opened"):
        Capture(Microphone(Device(99, "Headset", 48_000, 2))).start()


def test_a_device_that_was_renumbered_is_found_by_its_name(room):
    capture = Capture(Microphone(input_devices()[0]._replace(number=99)))
    capture.start()
    until(lambda: capture.length)
    capture.stop()
    with pytest.raises(TenorError, match="no longer listed"):
        Microphone(input_devices()[0]._replace(name="Headset")).open()


def test_a_full_disk_stops_the_recording_and_keeps_what_fitted(tmp_path):
    code = """if True:
        import resource, signal, sys, time, numpy as np
        from pathlib import Path
        from tenor.core.audio.capture import Capture, PlayedSound, Sound
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        capture = Capture(PlayedSound(Sound(np.full(32_000, 0.25)), "steady", speed=100))
        capture.record(Path(sys.argv[1]))
        capture.start()
        while capture.running:
            time.sleep(0.01)
        capture.stop()
        print(capture.problem)
    """
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "a.wav"], capture_output=True)
    assert b"a.wav: cannot be written" in done.stdout
    assert not done.stderr
    assert Sound.load(tmp_path / "a.wav").read(0, 9000).tolist() == [0.25] * 9000


def test_a_played_sound_can_be_stopped(speech):
    capture = Capture(PlayedSound(Sound(np.tile(speech, 100)), "long"))
    capture.start()
    until(lambda: capture.length)
    assert capture.stop() is None
    assert capture.seconds < 100
