"""Scores that the tests and benchmarks/feedback.py share."""

import csv
import re
from pathlib import Path

import numpy as np

from tenor.core.feedback.wording import is_open
from tenor.core.formats.annotations.files import read_annotations


def speaker_agreement(turns, reference):
    """Return the share of single-speaker time given to the right speaker, in two ways.

    The first counts only the time that Tenor took for speech; the second counts the rest as wrong.
    """
    size = round(100 * max(turn.end for turn in (*turns, *reference))) + 1
    found, truth = np.zeros((2, 2, size), bool)
    for grid, own in ((found, turns), (truth, reference)):
        for turn in own:
            grid[turn.speaker, round(100 * turn.start) : round(100 * turn.end)] = True
    single = truth.sum(axis=0) == 1
    right = max((each == truth).all(axis=0)[single].sum() for each in (found, found[::-1]))
    return right / found.any(axis=0)[single].sum(), right / single.sum()


def textgrid_seconds(path):
    """Add up a TextGrid's intervals that have text, without Tenor's reader."""
    rows = re.findall(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "(.*)"', path.read_text("utf-8"))
    return sum(float(end) - float(start) for start, end, text in rows if text.strip())


def question_pairs(folder, half):
    """Return (the model's label is open, the rules say open) for one half of the questions."""
    with (Path(__file__).parent / "feedback" / "question_labels.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["half"] == half]
    texts = {
        (name, round(cue.start, 2)): re.sub("<[^>]*>", "", cue.text).strip()
        for name in {row["file"] for row in rows}
        for cue in read_annotations(folder / name)[0].cues
    }
    pairs = []
    for row in rows:
        parts = re.split(r"(?<=[.?!])\s+", texts[row["file"], float(row["start"])])
        asked = [each for each in parts if each.endswith("?")]
        pairs.append((row["model_label"] == "open", is_open(asked[int(row["question"])])))
    return pairs
