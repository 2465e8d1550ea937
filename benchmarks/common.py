"""What the benchmarks share: the corpora, stopwatches, a virtual sound card, and their tables."""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("TENOR_TEST_DATA", ROOT.parent / "shared")).resolve() / "data"
EMODB, NEMO = DATA / "emodb", DATA / "nemo"
TENOR = [sys.executable, str(ROOT / "main.py")]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(command: Sequence[object], *, cwd: Path | None = None, **variables: object) -> Run:
    """Time a process, and take its peak memory. Its two outputs come back as one."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    with tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=environment, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - began, status
        log.seek(0)
        output = log.read()
    if status:
        raise SystemExit(f"{command} failed:\n{output[-3000:]}")
    return Run(seconds, usage.ru_maxrss / 1024, output)


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the median seconds that the work takes."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def clips(folder: Path = EMODB, every: int = 1) -> list[np.ndarray]:
    from tenor.core.audio.sound import Sound
    from tenor.core.runtime.media import is_media

    return [Sound.load(path).read() for path in sorted(filter(is_media, folder.iterdir()))[::every]]


@contextmanager
def virtual_microphone(folder: Path) -> Iterator[None]:
    (folder / "alsa.conf").write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
    os.environ.update(
        XDG_RUNTIME_DIR=str(folder),
        PULSE_SERVER=f"unix:{folder}/pulse/native",
        PULSE_STATE_PATH=str(folder),
        ALSA_CONFIG_PATH=str(folder / "alsa.conf"),
    )
    modules = [
        "module-native-protocol-unix auth-anonymous=1",
        "module-null-sink sink_name=room rate=48000 norewinds=1",
    ]
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"-L{each}" for each in modules)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            time.sleep(2)
            subprocess.run(["pactl", "set-default-source", "room.monitor"], check=True)
            yield
        finally:
            server.terminate()


def table_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", default="", help="only the rows with this in their name")
    choice.add_argument("--write", action="store_true", help="rewrite docs/benchmarks.md")
    return parser


def publish(name: str, heads: Sequence[str], rows: Iterable[Sequence[str]], write: bool) -> None:
    """Print a Markdown table and, with `write`, put it under its name in docs/benchmarks.md."""
    text = "".join(f"| {' | '.join(row)} |\n" for row in (heads, ["---"] * len(heads), *rows))
    print(f"\n{text}", flush=True)
    if write:
        page, old = ROOT / "docs" / "benchmarks.md", rf"(?<=<!-- {name} -->\n\n)(\|.*\n)*"
        page.write_text(re.sub(old, text, page.read_text("utf-8")), "utf-8")


def machine() -> str:
    system = f"{platform.system()} {platform.machine()}"
    return f"{system}, {os.cpu_count()} cores, Python {platform.python_version()}"
