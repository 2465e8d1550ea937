"""Draw the manual's pictures from the real window, on EmoDB and the synthetic demos.

xvfb-run python scripts/screenshots.py [--theme light] [--size 1920x1080] [--out FOLDER]
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from tenor.core.annotation import tiers
from tenor.core.audio.sound import Sound
from tenor.core.learning.recipe import Recipe

sys.path.insert(0, str(Path(__file__).parent.parent / "benchmarks"))
from common import EMODB, ROOT
from window import Bench


def main(theme: str, size: list[int], out: Path, scratch: Path) -> None:
    bench = Bench()
    window, session = bench.window, bench.session
    window.set_theme(theme)
    window.resize(*size)

    def save(name: str) -> None:
        bench.rest(0.4)
        window.grab().save(str(out / f"{name}.png"))

    save("start")
    bench.import_folder(EMODB)
    bench.settle(lambda: window.page("Data").table.selectRow(42))
    save("data")

    page = window.show_page("Experiment")
    bench.settle()
    features, classifiers = ["whisper-base", "mrcg"], ["lda", "svm", "1nn"]
    page.form.set_recipe(Recipe(target="emotion", features=features, classifier=classifiers))
    bench.settle(page.run_button.click)
    page.results.confusion.matrix.pick(4 * 7)
    save("experiment")

    names = ["a01Wa", "a02Nc", "a04Fd", "a05Tc", "a07Wc", "b01Nb", "b02Wb", "b03Tc", "b09Nc"]
    clips = [np.pad(Sound.load(EMODB / f"03{name}.flac").read(), 7000) for name in names]
    soundfile.write(talk := scratch / "sentences.flac", np.concatenate(clips), 16_000)
    bench.import_folder(scratch)
    session.edit(tiers.add_tier, "emotion", ["anger", "happiness", "neutral", "sadness"])
    page = window.show_page("Annotate")
    for start in (page.helpers.cut, page.helpers.transcribe):
        bench.settle(partial(bench.agreeing, start))
    for label in ("anger", "neutral", "happiness"):
        page.desk.label(label)
    page.timeline.stop()
    page.timeline.banner.clear()
    page.timeline.canvas.show_span(0, 16)
    save("annotate")

    page = window.show_page("Live")
    bench.settle()
    bench.picking(talk, page.controls.play_file.click)
    bench.rest(15)
    save("live")

    bench.settle(window.opener.open_consultation)
    save("feedback")
    bench.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--theme", default="dark")
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        (folder := Path(temporary, "Sentences")).mkdir()
        main(options.theme, list(map(int, options.size.split("x"))), options.out, folder)
