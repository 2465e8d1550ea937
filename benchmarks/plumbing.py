"""What the plain library call would cost, where Tenor has code of its own in its place.

python benchmarks/plumbing.py
"""

import gc
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module

import numpy as np
from common import machine, timed


def stall(work: Callable[[], object]) -> str:
    """Return the longest time for which work on a thread keeps the main one waiting."""
    worker, longest = threading.Thread(target=work), 0.0
    last = time.perf_counter()
    worker.start()
    while True:
        longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
        if not worker.is_alive():
            return f"{1000 * longest:.0f} ms"
        time.sleep(0.002)


def collection() -> None:
    from tenor.core.project.records import Segment
    from tenor.gui.app import warm_up

    warm_up(None)
    held = [Segment(i, i, "tier", None, None, "text") for i in range(250_000)]
    import_module("sklearn.svm")
    print(f"A full garbage collection, with {len(held):,} labels: a stall of {stall(gc.collect)}")


def torch() -> None:
    print(f"A plain import of PyTorch: a stall of {stall(lambda: import_module('torch'))}")


def cholesky() -> None:
    from scipy.linalg import cho_factor

    system = np.eye(6700, dtype=np.float32) + np.float32(1e-5)
    print(f"SciPy's Cholesky at 6,700 rows: a stall of {stall(lambda: cho_factor(system))}")


def svm() -> None:
    from sklearn.svm import LinearSVC

    from tenor.core.learning.classifiers.primal_svm import primal_svm
    from tenor.core.learning.classifiers.table import CLASSIFIERS
    from tenor.core.learning.space import Block, Sample, Space
    from tenor.core.runtime.work import unchecked

    y, cs = np.arange(12_000) % 2, CLASSIFIERS["svm"].grid
    x = np.random.default_rng(0).normal(0.03 * y[:, None], 1, (len(y), 1024)).astype(np.float32)
    sample = Sample(Space([Block(x, len(y))], [1]), np.arange(len(y)), y, unchecked)
    primal_svm(sample, cs[:1], 0)
    ours = timed(lambda: primal_svm(sample, cs, 0))
    theirs = timed(
        lambda: [LinearSVC(C=c, loss="hinge", tol=0.1, max_iter=200).fit(x, y) for c in cs]
    )
    print(f"A linear SVM on 12,000 rows, at 8 values of C: {ours:.1f} s; LinearSVC {theirs:.1f} s")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (collection, torch, cholesky, svm)}
    if sys.argv[1:]:
        parts[sys.argv[1]]()
    else:
        print(machine(), flush=True)
        for name in parts:
            subprocess.run([sys.executable, "-W", "ignore", __file__, name], check=True)
