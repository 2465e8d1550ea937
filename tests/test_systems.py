"""What the libraries, and other operating systems, do that is easily overlooked."""

import os
import pickle  # noqa: TID251 (it is how Dask sends a task)
import runpy
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

from tenor.core.audio.capture import input_devices
from tenor.core.errors import FileError, TenorError
from tenor.core.formats.finder import files_under
from tenor.core.runtime.places import replacing


def test_onnxruntime_keeps_no_telemetry(tmp_path):
    code = "from tenor.core.pretrained import sessions; sessions._products_saturate()"
    # The variable that this process has set must not be passed on.
    environment = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert not list(tmp_path.rglob(".onnxruntime"))


def test_a_sound_system_that_does_not_start_is_a_clear_message(tmp_path, monkeypatch):
    (tmp_path / "sounddevice.py").write_text("raise Exception('Error initializing PortAudio')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    with pytest.raises(TenorError, match="the sound system did not start"):
        input_devices()


@pytest.mark.usefixtures("linux")
@pytest.mark.extended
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


@pytest.mark.parametrize(
    ("target", "release", "cause"),
    [
        ("linux-x86_64", "2.36", None),
        ("macosx-arm64", "14.0", None),
        ("macosx-arm64", "26.1", None),
        ("win-amd64", "", None),
        ("linux-x86_64", "2.31", "glibc is 2.31"),
        ("linux-aarch64", "2.39", "aarch64"),
        ("macosx-arm64", "13.6", "macOS 13.6"),
        ("macosx-x86_64", "15.0", "Intel Mac"),
        ("win-arm64", "", "win-arm64"),
    ],
)
def test_the_launcher_knows_the_machines_that_lack_wheels(target, release, cause):
    found = runpy.run_path(str(ROOT / "scripts/run.py"))["unsupported"](target, release)
    assert cause in found if cause else found is None


def test_a_path_that_is_sent_to_a_cluster_names_no_system():
    from tenor.core import open_data
    from tenor.core.learning.items import items_of
    from tenor.core.runtime import executor

    items = items_of(open_data("demo"), "valence")
    sent = pickle.dumps(executor._Sealed(items))
    assert b"PosixPath" not in sent and b"WindowsPath" not in sent
    assert pickle.loads(sent).value == items


@pytest.mark.extended
def test_networks_take_turns_on_apples_gpu(monkeypatch):
    from tenor.core.features import audeep, networks

    inside, most = [], []
    real = audeep.padded

    def watched(pieces):
        inside.append(None)
        time.sleep(0.02)
        most.append(len(inside))
        inside.pop()
        return real(pieces)

    monkeypatch.setattr(networks, "_is_apple_gpu", lambda: True)
    monkeypatch.setattr(audeep, "padded", watched)
    model = audeep.AuDeep(60, audeep.Encoder().to(networks.device()))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(model.encode, [[np.zeros((9, audeep.BANDS), np.float32)]] * 8))
    assert most == [1] * 8


def test_elan_is_told_its_own_name_for_wav(tmp_path, monkeypatch):
    from tenor.core.formats.annotations.files import write_annotations
    from tenor.core.formats.annotations.model import Cue, track_of

    monkeypatch.setattr("mimetypes.guess_type", lambda _: ("audio/vnd.wave", None))
    tracks = [track_of("mood", [Cue(0, 1, "calm")])]
    write_annotations(tmp_path / "a.eaf", tracks, media=tmp_path / "a.WAV")
    assert 'MIME_TYPE="audio/x-wav"' in (tmp_path / "a.eaf").read_text()


def test_a_mac_is_told_its_own_keys(monkeypatch):
    from tenor.gui.widgets.basic import key_names

    monkeypatch.setattr(sys, "platform", "darwin")
    assert key_names("Ctrl+Z, or Alt+Left") == "Cmd+Z, or Option+Left"
