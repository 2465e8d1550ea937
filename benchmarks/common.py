"""What the benchmarks share: the corpora, a stopwatch, and a way to time a whole command."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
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
    from tenor.core.audio.media import is_media
    from tenor.core.audio.sound import Sound

    return [Sound.load(path).read() for path in sorted(filter(is_media, folder.iterdir()))[::every]]


def machine() -> str:
    system = f"{platform.system()} {platform.machine()}"
    return f"{system}, {os.cpu_count()} cores, Python {platform.python_version()}"
