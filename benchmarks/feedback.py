"""Measure the feedback: who spoke when, talk time, question types, and speed.

    python benchmarks/feedback.py [speakers] [spliced] [talk] [questions] [moments] [speed]

With no part named, all but `moments` run. TENOR_TEST_DATA names the folder of real data.
"""

import csv
import os
import random
import sys
import tempfile
import time
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
import soundfile

from tenor.core.feedback import voices
from tenor.core.feedback.analysis import Choices, analyse, load_sound, stages
from tenor.core.feedback.imported import read_turns
from tenor.core.feedback.measures import Conversation
from tenor.core.feedback.moments import moments_of
from tenor.core.feedback.report import Contents, write_report
from tenor.core.feedback.review import Turn
from tenor.core.runtime.media import RATE, clock
from tenor.core.runtime.work import quiet
from tenor.core.speech.detection import Detector

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("TENOR_TEST_DATA", ROOT.parent / "shared")) / "data"
sys.path.append(str(ROOT / "tests"))

from feedback_scores import question_pairs, speaker_agreement, textgrid_seconds  # noqa: E402


def speakers() -> None:
    folder = DATA / "conversations"
    for name in ("phone_call", "bank_call_mono", "bank_call_stereo"):
        path = folder / f"{name}.flac"
        review = analyse(path, load_sound(path), choices=Choices(words=False))
        reference = read_turns([folder / f"{name.partition('_call')[0]}_call.rttm"])[1]
        heard, whole = speaker_agreement(review.turns, reference)
        print(f"{name}, by {review.source}: {whole:.1%} ({heard:.1%} of the speech found)")


def _corrected(turns: list[Turn], reference: list[Turn]) -> tuple[list[Turn], list[Turn]]:
    """Correct the longest wrong turn. Return the turns without, and with, learning from it."""

    def truth(turn: Turn) -> int:
        return max(reference, key=lambda t: min(t.end, turn.end) - max(t.start, turn.start)).speaker

    if sum(t.seconds * (1 if t.speaker == truth(t) else -1) for t in turns) < 0:
        turns = [turn._replace(speaker=1 - turn.speaker) for turn in turns]
    worst = max(turns, key=lambda turn: turn.seconds * (turn.speaker != truth(turn)))
    turns = [t._replace(speaker=truth(t), fixed=True) if t is worst else t for t in turns]
    return turns, voices.relabelled(turns)


def spliced() -> None:
    """Splice nEMO's neutral and happy clips into 30 s of one voice, or of each pair of voices."""
    from tenor.core.audio.sound import Sound

    clips = defaultdict(list)
    with (DATA / "nemo" / "labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["emotion"] in ("neutral", "happiness"):
                clips[row["speaker"]].append(DATA / "nemo" / row["file"])
    rng, found, scores = random.Random(1), defaultdict(list), []
    for names in [*combinations(clips, 1), *combinations(clips, 2)]:
        pools = [rng.sample(clips[name], len(clips[name])) for name in names]
        sound, reference, who = Sound(), [], 0
        while sound.seconds < 30:
            who, start = (who + (rng.random() < 0.7)) % len(names), sound.seconds
            samples = load_sound(pools[who].pop()).read()
            sound.append(0.05 * samples / samples.std())
            reference.append(Turn(who, start, sound.seconds))
            sound.append(np.zeros(round(rng.uniform(0, 0.6) * RATE), np.float32))
        turns, distinct = voices.two_voices(sound, Detector().stretches(sound), None, quiet)
        found[len(names)].append(distinct)
        if len(names) == 2:
            forms = turns, *_corrected(turns, reference)
            scores.append([speaker_agreement(each, reference)[0] for each in forms])
    for count, own in found.items():
        print(f"{count} voice(s): taken for two in {sum(own)} of {len(own)}")
    line = "Pairs: {:.1%} unaided, {:.1%} with one turn corrected, {:.1%} once the rest learn"
    print(line.format(*np.mean(scores, axis=0)))


def _consultations() -> list[list[Path]]:
    paths = sorted((DATA / "consultations").glob("*.TextGrid"))
    return [paths[i : i + 2] for i in range(0, len(paths), 2)]


def talk() -> None:
    misses = [
        abs(analyse(None, None, pair).talk_seconds(who) / textgrid_seconds(path) - 1)
        for pair in _consultations()
        for who, path in enumerate(pair)
    ]
    print(f"Talk seconds of {len(misses)} speakers: at most {max(misses):.3%} from the TextGrids")


def questions() -> None:
    for half in ("development", "held out"):
        label, rule = np.array(question_pairs(DATA / "consultations", half)).T
        print(
            f"Questions, {half}: {(label == rule).mean():.0%} agreement with model labels "
            f"(always closed: {1 - label.mean():.0%}); {(label & rule).sum()} of {label.sum()} "
            f"open ones found, {(rule & ~label).sum()} closed ones called open"
        )


def moments() -> None:
    for pair in _consultations():
        c = Conversation(analyse(None, None, pair))
        print(f"\n{c.review.title}")
        for each in moments_of(c):
            print(f"  {clock(each.start)} {each.title}. {each.why}")
            for who, text in c.words_between(each.start, each.end):
                print(f"      {c.review.speakers[who]}: {text}")


def speed() -> None:
    """Ten minutes of the synthetic demo, in one channel, from the file to the HTML report."""
    demo = sorted((ROOT / "resources" / "consultation").glob("*.opus"))
    samples = np.resize(np.concatenate([load_sound(each).read() for each in demo]), 600 * RATE)
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(path := Path(folder, "ten.flac"), samples, RATE)
        began = time.perf_counter(), time.process_time()

        def reached(stage: str) -> None:
            wall, cpu = time.perf_counter() - began[0], time.process_time() - began[1]
            print(f"{stage}: after {wall:.1f} s ({cpu:.1f} s of CPU)", flush=True)

        sound = load_sound(path)
        names = iter(("Turns and timing", "Words", "Ribbon"))
        for review in stages(path, sound, (), Choices(model="arousal")):
            values = Conversation(review).values
            reached(next(names))
        write_report(Path(folder, "report.html"), review, sound, Contents())
        reached(f"Report ({len(review.turns)} turns, {values[0]['questions'].number} questions)")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (speed, speakers, spliced, talk, questions, moments)}
    for part in sys.argv[1:] or list(parts)[:-1]:
        parts[part]()
