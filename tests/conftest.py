import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("tenor", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("tenor")

ROOT = Path(__file__).parent.parent


NEED_EXTRAS = ("test_definitions.py", "test_cluster.py")


def pytest_addoption(parser):
    parser.addoption("--extended", action="store_true", help="run the extended tests instead")


def pytest_ignore_collect(collection_path, config):
    return (collection_path.name in NEED_EXTRAS and not config.getoption("extended")) or None


def _is_extended(item):
    """Say whether a test needs the real corpora, an extra, or a model other than Whisper base."""
    from tenor.core.features.sets import FEATURE_SETS
    from tenor.core.features.spec import FeatureSet

    given = getattr(item, "callspec", None)
    values = (
        FEATURE_SETS.get(v) if isinstance(v, str) else v
        for v in (given.params.values() if given else ())
    )
    heavy = any(
        spec.extra or getattr(spec, "readers", ()) or (spec.weights and spec.name != "whisper-base")
        for spec in values
        if isinstance(spec, FeatureSet)
    )
    marked = item.get_closest_marker("extended") or item.path.name in NEED_EXTRAS
    return bool(heavy or marked or "shared" in item.fixturenames)


def pytest_collection_modifyitems(config, items):
    wanted = config.getoption("extended")
    config.hook.pytest_deselected(items=[each for each in items if _is_extended(each) != wanted])
    items[:] = [each for each in items if _is_extended(each) == wanted]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Tests share one cache, which is not the user's. TENOR_TEST_CACHE keeps it between runs."""
    kept = os.environ.get("TENOR_TEST_CACHE")
    os.environ["TENOR_CACHE"] = kept or str(tmp_path_factory.mktemp("cache"))
    os.environ["TENOR_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TENOR_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def linux():
    if sys.platform != "linux":
        pytest.skip("this test sets its scene with Linux's links, signals, limits or display")


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("TENOR_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("TENOR_TEST_DATA", ROOT.parent / "shared")).resolve()
    if not (folder / "data" / "emodb").is_dir():
        pytest.skip("the real test corpora are absent; TENOR_TEST_DATA names their folder")
    return folder


@pytest.fixture(scope="session")
def emodb(shared):
    return shared / "data" / "emodb"


@pytest.fixture(scope="session")
def speech():
    """Three seconds of synthetic speech at 16 kHz, from the demo."""
    from tenor.core.audio.sound import Sound

    return Sound.load(ROOT / "resources" / "demo" / "story-01.opus").read(0, 48_000)


@pytest.fixture(scope="session")
def _pulse():
    if sys.platform != "linux" or not shutil.which("pulseaudio"):
        yield None
        return
    with tempfile.TemporaryDirectory() as runtime, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_RUNTIME_DIR", runtime)
        patch.setenv("PULSE_SERVER", f"unix:{runtime}/pulse/native")
        patch.setenv("PULSE_STATE_PATH", runtime)
        # ALSA reads this file, and so sends PortAudio's default device to the server.
        config = Path(runtime, "alsa.conf")
        config.write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
        patch.setenv("ALSA_CONFIG_PATH", str(config))
        modules = [
            "module-native-protocol-unix auth-anonymous=1",
            "module-null-sink sink_name=room rate=48000 norewinds=1",
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"-L{m}" for m in modules)]
        server = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        try:
            for _ in range(200):
                ready = ["pactl", "set-default-source", "room.monitor"]
                if not subprocess.run(ready, capture_output=True).returncode:
                    break
                time.sleep(0.05)
            yield server
        finally:
            server.terminate()
            server.wait()


@pytest.fixture(scope="session", autouse=True)
def _silent_room(_pulse):
    """Start the virtual sound card before PortAudio first looks, so no test reaches a real one."""


@pytest.fixture
def room(_pulse):
    """A real PortAudio device: what is played into it is heard by its microphone."""
    if _pulse is None:
        pytest.skip("the virtual sound card needs PulseAudio, on Linux")
