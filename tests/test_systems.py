"""What the libraries, and other operating systems, do that is easily overlooked."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

from tenor.core.audio.capture import input_devices
from tenor.core.audio.playback import output_problem
from tenor.core.errors import FileError, TenorError
from tenor.core.formats.finder import files_under
from tenor.core.places import replacing


def test_onnxruntime_keeps_no_telemetry(tmp_path):
    code = "from tenor.core import sessions; sessions._products_saturate()"
    # The variable that this process has set must not be passed on.
    environment = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert not list(tmp_path.rglob(".onnxruntime"))


def test_a_sound_system_that_does_not_start_is_a_clear_message(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise Exception('Error initializing PortAudio')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    assert "the sound system did not start" in output_problem()
    with pytest.raises(TenorError, match="the sound system did not start"):
        input_devices()


@pytest.mark.usefixtures("linux")
def test_opensmile_under_a_name_with_an_accent_says_what_to_do(tmp_path, monkeypatch):
    import opensmile

    from tenor.core.features import smile

    (moved := tmp_path / "Jos\u00e9").symlink_to(Path(opensmile.__file__).parent / "core/config")
    monkeypatch.setattr(opensmile.Smile, "default_config_root", str(moved))
    with pytest.raises(TenorError, match=r"Jos\u00e9.*Install Tenor in a folder"):
        smile.load.__wrapped__("eGeMAPSv02")


def test_a_file_that_another_program_holds_is_left_whole(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    (path := tmp_path / "scores.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(FileError, match="close it there"), replacing(path) as scratch:
        scratch.write_text("new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_the_recycle_bin_of_a_drive_is_not_imported(tmp_path):
    for folder in ("$RECYCLE.BIN", "talks"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.wav").touch()
    assert files_under(tmp_path) == [tmp_path / "talks/a.wav"]


@pytest.mark.usefixtures("linux")
def test_the_launcher_lets_the_program_tidy_up_after_ctrl_c():
    program = """if True:
        import time
        try:
            print(flush=True)
            time.sleep(60)
        except KeyboardInterrupt:
            time.sleep(0.6)
            print("tidy")
    """
    code = "import run, sys; run.PYTHON = sys.executable; sys.exit(run.hand_over(*sys.argv[1:]))"
    with subprocess.Popen(
        [sys.executable, "-c", code, "-c", program],
        cwd=ROOT / "scripts",
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as launcher:
        launcher.stdout.readline()
        os.killpg(launcher.pid, signal.SIGINT)
        assert (launcher.stdout.read(), launcher.wait()) == (b"tidy\n", 0)
