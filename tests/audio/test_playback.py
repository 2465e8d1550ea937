import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import correlate

from tenor.core.audio.playback import Player
from tenor.core.audio.sound import Sound

TONE = (0.5 * np.sin(np.arange(16_000) * 2 * np.pi / 40)).astype(np.float32)


@pytest.fixture
def player(room):
    with closing(Player()) as made:
        yield made


@pytest.fixture
def fault(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("faulty")))
    monkeypatch.setenv("TENOR_FAULT", str(tmp_path / "fault"))
    return tmp_path / "fault"


@contextmanager
def listening(path, sink="room"):
    """Yield what reads all that a virtual loudspeaker has played since."""
    command = ["parec", "--format=float32le", "--rate=16000", "--channels=1", "--latency-msec=20"]
    with (
        path.open("wb") as file,
        subprocess.Popen([*command, f"--device={sink}.monitor"], stdout=file) as listener,
    ):
        try:
            until(lambda: path.stat().st_size)
            yield lambda: np.fromfile(path, np.float32)
        finally:
            listener.terminate()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def sounds(heard):
    return np.abs(heard()[-1600:]).max() > 0.2


def test_the_chosen_span_reaches_the_device_and_the_position_moves(player, speech, tmp_path):
    with listening(tmp_path / "heard") as recorded:
        positions = []
        player.play(Sound(speech), 1.0, 2.0)
        while (position := player.position()) is not None:
            positions.append(position)
            time.sleep(0.02)
        time.sleep(0.3)
    heard = recorded()
    # Short pieces are matched, so that a busy machine's drop-outs do not matter.
    pieces = speech[16_000:32_000].reshape(10, -1)
    assert np.median([correlate(heard, piece).max() / (piece @ piece) for piece in pieces]) > 0.8
    assert heard @ heard < 1.2 * np.square(pieces).sum()
    assert positions == sorted(positions) and positions[0] >= 1 and 1.7 < positions[-1] <= 2


@pytest.mark.parametrize("speed", [1, 0.5])
def test_a_sound_that_is_still_being_read_plays_on(player, speed):
    player.play(sound := Sound(TONE[:12_000]), speed=speed)
    until(lambda: player.position() > 0.05)
    sound.append(TONE[:8000])
    reached = [0]
    until(lambda: reached.append(player.position()) or reached[-1] is None)
    assert reached[-2] > 1


def test_rapid_plays_and_stops_keep_one_stream_and_end_in_silence(player, fault, tmp_path):
    def streams():
        listed = subprocess.check_output(["pactl", "list", "short", "sink-inputs"], text=True)
        return [line.split()[0] for line in listed.splitlines()]

    with listening(tmp_path / "heard") as heard:
        player.play(sound := Sound(TONE), loop=True)
        until(lambda: sounds(heard))
        before = streams()
        for pause in np.random.default_rng(0).exponential(0.002, 500):
            player.play(sound, loop=True)
            time.sleep(pause)
            player.stop()
        until(lambda: not sounds(heard))
        assert player.position() is None
        player.play(sound, loop=True)
        until(lambda: sounds(heard))
        assert streams()[-1] == before[-1]


@pytest.mark.parametrize("kind", ["hang", "abort"])
def test_sound_returns_after_the_device_fails(player, fault, tmp_path, kind):
    problems = []
    with listening(tmp_path / "heard") as heard:
        player.play(Sound(TONE), loop=True, failed=problems.append)
        until(lambda: sounds(heard))
        fault.write_text(kind)
        until(lambda: not fault.exists())
        until(lambda: not np.abs(heard()[-400:]).max())
        until(lambda: sounds(heard))
    assert not problems and player.position() is not None


def test_sound_moves_to_headphones_that_become_the_default(player, tmp_path):
    load = ["pactl", "load-module", "module-null-sink", "sink_name=phones", "norewinds=1"]
    module = subprocess.check_output(load, text=True).strip()
    try:
        with listening(tmp_path / "a") as room, listening(tmp_path / "b", "phones") as phones:
            player.play(Sound(TONE), loop=True)
            until(lambda: sounds(room))
            subprocess.run(["pactl", "set-default-sink", "phones"], check=True)
            until(lambda: sounds(phones) and not sounds(room))
    finally:
        subprocess.run(["pactl", "set-default-sink", "room"], check=True)
        subprocess.run(["pactl", "unload-module", module], check=True)


def test_on_a_mac_a_change_of_device_ends_the_span_and_the_next_plays(player, fault):
    for _ in range(2):
        player.play(Sound(TONE), loop=True)
        until(lambda: player.position() > 0.2)
        fault.write_text("unplug")
        until(lambda: player.position() is None)


def test_a_sound_system_that_does_not_start_is_a_clear_message(player, tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise Exception('Error initializing PortAudio')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    player.play(Sound(TONE), failed=(problems := []).append)
    until(lambda: player.position() is None)
    assert len(problems) == 1 and "the sound system did not start" in problems[0]
