"""The main job, from a folder to a confusion matrix, beside its peers.

python benchmarks/main_job.py [command] [kernels] [window] [shuffled] [--nkululeko PYTHON]

PYTHON is the interpreter of an environment made from nkululeko-requirements.txt.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import nkululeko_peer
from common import EMODB, NEMO, TENOR, clips, machine, run, timed
from timing.plain_features import librosa_set

from tenor.core import evaluate, open_data
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.learning.choices import BALANCES
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.runtime.work import blas_threads, quiet


def command(peer: Path | None) -> None:
    ours = {}
    for corpus in (EMODB, NEMO):
        runs = [
            run([*TENOR, "evaluate", corpus, "--no-cache", "--json"])
            for _ in range(3 if corpus == EMODB else 1)
        ]
        ours[corpus] = middle = sorted(runs)[len(runs) // 2]
        uar = json.loads(middle.output.splitlines()[-1])["results"][0]["uar"]
        print(f"Tenor, {corpus.name}: UAR {uar:.1%}, {middle}")
    with tempfile.TemporaryDirectory() as cache:
        first = run([*TENOR, "evaluate", EMODB], TENOR_CACHE=cache)
        print(f"Tenor, emodb, also building the graph: {first}")
        print(f"Tenor, emodb, cached: {run([*TENOR, 'evaluate', EMODB], TENOR_CACHE=cache)}")
    for features in ("compare", "whisper") if peer else ():
        with tempfile.TemporaryDirectory() as folder:
            theirs = run(
                nkululeko_peer.prepare(features, EMODB, Path(folder), peer), cwd=Path(folder)
            )
            uar = nkululeko_peer.read_uar(Path(folder), theirs.output)
        print(
            f"Nkululeko, {features}: UAR {uar:.1%}, {theirs}; "
            f"Tenor is {theirs.seconds / ours[EMODB].seconds:.1f}x faster"
        )


def kernels(_: object) -> None:
    import warnings

    import opensmile

    warnings.simplefilter("ignore")
    sample, compare = clips(every=4), opensmile.Smile(opensmile.FeatureSet.ComParE_2016)
    seconds = sum(map(len, sample)) / 16_000
    peers = {
        "mrcg": ("ComParE", lambda y: compare(y, 16_000)),
        "librosa": ("librosa", librosa_set),
    }
    with blas_threads(1):
        for name, (title, theirs) in peers.items():
            speeds = []
            for extract in (FEATURE_SETS[name].load(quiet).vector, theirs):
                extract(sample[0])
                speeds.append(seconds / timed(lambda: list(map(extract, sample)), 3))  # noqa: B023
            ours, peer = speeds
            print(f"{name}: {ours:.0f}x real time; {title}: {peer:.0f}x; ratio {ours / peer:.1f}")


_UNTIL_PAINTED = """
import os, sys
from tenor.gui.start.page import StartPage
StartPage.paintEvent = lambda *_: (print(flush=True), os._exit(0))
from tenor.cli.main import main
main([])
"""


def window(_: object) -> None:
    from window import Bench

    bench = Bench()
    opening = timed(lambda: subprocess.check_output([sys.executable, "-c", _UNTIL_PAINTED]), 5)
    print(f"Window on screen: {opening:.2f} s")
    evaluate(EMODB, features=["whisper-base", "mrcg"])
    print(f"Import of emodb: {bench.import_folder(EMODB):.2f} s")
    page = bench.window.show_page("Experiment")
    bench.rest(3)
    from tenor.core.learning.recipe import Recipe

    for choices in [
        *({"classifier": name} for name in CLASSIFIERS),
        {"features": "whisper-base+mrcg"},
    ]:
        page.form.set_recipe(Recipe(**{"target": "emotion", "features": "whisper-base"} | choices))
        old, began = page.result(), time.perf_counter()
        first = bench.until(lambda: page.result() not in (None, old), page.run_button.click)  # noqa: B023
        bench.settle()
        print(f"{choices}: first fold {first:.2f} s, all {time.perf_counter() - began:.2f} s")
    bench.close()


def shuffled(_: object) -> None:
    corpus = open_data(EMODB)
    labels = [each.text for each in corpus.segments if each.tier == "emotion"]
    random.Random(0).shuffle(labels)
    mixed = [s._replace(text=labels.pop()) if s.tier == "emotion" else s for s in corpus.segments]
    print("Shuffled labels, UAR % (chance is 14.3):", *CLASSIFIERS)
    for balance in BALANCES:
        results = evaluate(
            replace(corpus, segments=mixed), classifier=list(CLASSIFIERS), balance=balance
        ).results
        print(f"{balance:12}", *(f"{100 * each.uar:.1f}" for each in results))


if __name__ == "__main__":
    parts = {each.__name__: each for each in (command, kernels, window, shuffled)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--nkululeko", type=Path)
    options = parser.parse_args()
    print(machine())
    for part in options.parts:
        parts[part](options.nkululeko)
