"""Kill a process in mid-edit, again and again, and count the confirmed edits that were lost.

python benchmarks/kills.py [KILLS]
"""

import random
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from tenor.core.annotation import editing, tiers
from tenor.core.annotation.board import Board, Slot
from tenor.core.project.records import Recording
from tenor.core.project.store import Project


def label_for_ever(path: Path) -> None:
    project = Project(path)
    (key,) = project.corpus.recordings
    board = Board(project.corpus, "attitude")
    for start in count(len(project.corpus.segments)):
        editing.label(project, board, Slot(key, start, start + 1), "neutral")
        print(start, flush=True)


def main(kills: int) -> None:
    pauses, confirmed, lost, torn = random.Random(0), set(), set(), 0
    with tempfile.TemporaryDirectory() as folder:
        with Project.create(path := Path(folder, "a.tenor")) as project:
            project.edit("", add=[Recording(project.new_id(), "a.wav", "/a.wav")])
            tiers.add_tier(project, "attitude", "attitude")
        for _ in range(kills):
            command = [sys.executable, __file__, str(path)]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
                first = child.stdout.readline()
                time.sleep(pauses.uniform(0, 0.03))
                child.kill()
                confirmed |= set(map(int, (first + child.stdout.read()).split()))
            torn += path.with_name("a.tenor-journal").exists()
            with Project(path) as project:
                lost |= confirmed - {each.start for each in project.corpus.segments}
    print(f"{kills} kills, {torn} in mid-write: {len(confirmed)} edits confirmed, {len(lost)} lost")


if __name__ == "__main__":
    argument = sys.argv[1] if sys.argv[1:] else "200"
    main(int(argument)) if argument.isdecimal() else label_for_ever(Path(argument))
