"""Random imports, edits, merges, moves, undos and reopenings, against a plain account of them."""

import shutil
import tempfile
from copy import deepcopy
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from study import at, key_of, proposed, read, rename_class, said, write_table

from tenor.core.annotation import editing
from tenor.core.annotation.merging import merge_project
from tenor.core.formats.finder import find_moved
from tenor.core.formats.projects import new_project
from tenor.core.project import edits
from tenor.core.project.schemes import classes_of
from tenor.core.project.store import Project, read_project

PEOPLE = ("Me", "A", "B")
people, colleagues = st.sampled_from(PEOPLE), st.sampled_from(PEOPLE[1:])
picks = st.integers(0, 5)


class Desk:
    """One person's project, and what it must hold.

    `labels` maps an author and a recording to the time of that author's last edit there, and to
    their labels by span. Imported labels have no author. A class is a number, and `names` names it.
    """

    def __init__(self, project, state):
        self.project, self.state = project, state
        self.past, self.future = [], []

    def step(self, act):
        """Make an edit, which may be several steps of the undo history, as one step."""
        before, steps = deepcopy(self.state), len(self.project.done)
        act()
        if steps := len(self.project.done) - steps:
            self.past.append((before, steps))
            self.future.clear()


class DaysWork(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.clock = Path(tempfile.mkdtemp()), count(1)
        self.folder, self.table = self.root / "media", {"0.wav": 0, "1.wav": 1}
        self.write()
        labels = {("", name): (0, {(None, None): c}) for name, c in self.table.items()}
        state = {"labels": labels, "names": ["c0", "c1"], "files": set(self.table)}
        state["met"] = set(self.table)
        self.desks = {"Me": Desk(new_project(self.root / "Me.tenor", read(self.folder)), state)}
        rename_class(self.main.project, "c0", "c0")
        self.main.project.done.clear()
        for who in PEOPLE[1:]:
            self.hand_over(who)

    @property
    def main(self):
        return self.desks["Me"]

    def teardown(self):
        for desk in self.desks.values():
            desk.project.close()
        shutil.rmtree(self.root)

    def write(self):
        write_table(self.folder, *(f"{name},c{c}" for name, c in self.table.items()))

    def hand_over(self, who):
        path = shutil.copy(self.main.project.path, self.root / f"{who}.tenor")
        self.desks[who] = Desk(Project(path), deepcopy(self.main.state))

    def own(self, who, pick):
        """Return a recording of someone's, and their labels on it, to be changed."""
        state = self.desks[who].state
        name = sorted(state["files"])[pick % len(state["files"])]
        labels = state["labels"].get((who, name), (0, {}))[1]
        state["labels"][who, name] = next(self.clock), labels
        return name, labels

    @rule(who=people, pick=picks, third=st.integers(0, 2), label=st.integers(0, 1))
    def label(self, who, pick, third, label):
        desk = self.desks[who]

        def act():
            name, labels = self.own(who, pick)
            span = next((s for s in labels if s[0] // 2 == third), (2 * third, 2 * third + 1))
            editing.label(*at(desk.project, who, name, *span), desk.state["names"][label])
            labels[span] = label

        desk.step(act)

    @rule(who=people, pick=picks, how=st.sampled_from(["delete", "clear", "move"]))
    def correct(self, who, pick, how):
        desk = self.desks[who]

        def act():
            name, labels = self.own(who, pick)
            if not labels:
                return
            span = sorted(labels)[pick % len(labels)]
            key, board = key_of(desk.project, name), editing.Board(desk.project.corpus, "mood", who)
            (slot,) = (s for s in board.slots(key) if s.own and s.own[3:5] == span)
            label = labels.pop(span)
            if how == "move":
                labels[span[0], span[1] + 0.0625] = label
                editing.move(desk.project, board, slot, span[0], span[1] + 0.0625)
            elif how == "clear":
                editing.label(desk.project, board, slot, "")
            else:
                editing.delete(desk.project, board, slot)

        desk.step(act)

    @rule(pick=picks)
    def clear_an_imported_label(self, pick):
        name = sorted(self.main.state["files"])[pick % len(self.main.state["files"])]

        def act():
            edits.set_values(self.main.project, [key_of(self.main.project, name)], "mood", "")
            self.main.state["labels"]["", name] = next(self.clock), {}

        self.main.step(act)

    @rule(label=st.integers(0, 1))
    def rename(self, label):
        def act():
            names, new = self.main.state["names"], f"n{next(self.clock)}"
            rename_class(self.main.project, names[label], new)
            names[label] = new

        self.main.step(act)

    @precondition(lambda self: len(self.main.state["files"]) > 1)
    @rule()
    def remove(self):
        def act():
            self.main.state["files"].remove(name := max(self.main.state["files"]))
            edits.remove_recordings(self.main.project, [key_of(self.main.project, name)])

        self.main.step(act)

    @rule(label=st.integers(0, 1))
    def add_a_file_and_import(self, label):
        self.table[f"{len(self.table)}.wav"] = label
        self.write()

        def act():
            state = self.main.state
            proposal = proposed(self.main.project, self.folder)
            assert not proposal.differences
            proposal.apply(self.main.project)
            for name in self.table.keys() - state["met"]:
                state["labels"]["", name] = 0, {(None, None): self.table[name]}
                state["files"].add(name)
            state["met"] |= self.table.keys()

        self.main.step(act)

    @rule(who=colleagues)
    def merge(self, who):
        def act():
            merge_project(self.main.project, read_project(self.desks[who].project.path), "Me")
            ours, theirs = self.main.state, self.desks[who].state
            for key, later in theirs["labels"].items():
                both = key[1] in ours["files"] & theirs["files"]
                if both and key[0] in PEOPLE[1:] and later[0] > ours["labels"].get(key, (0,))[0]:
                    ours["labels"][key] = deepcopy(later)

        self.main.step(act)

    @rule(who=colleagues)
    def merge_and_send(self, who):
        self.merge(who)
        # A colleague who is sent a project without some recording would start again on it.
        if self.desks[who].state["files"] <= self.main.state["files"]:
            self.desks[who].project.close()
            self.hand_over(who)
            self.main.past.clear()
            self.main.project.done.clear()

    @rule()
    def move_the_media(self):
        self.folder = self.folder.rename(self.root / f"media{next(self.clock)}")
        project = self.main.project
        self.main.step(lambda: edits.relink(project, find_moved(project.corpus, self.folder)))
        assert all(each.file.is_file() for each in project.corpus.recordings.values())

    @rule(who=people, redo=st.booleans())
    def step_back(self, who, redo):
        desk = self.desks[who]
        source, sink = (desk.future, desk.past) if redo else (desk.past, desk.future)
        if not source:
            return
        state, steps = source.pop()
        sink.append((desk.state, steps))
        for _ in range(steps):
            desk.project.redo() if redo else desk.project.undo()
        # To colleagues, undoing one's own edit is a later edit.
        for key in [key for key in (*desk.state["labels"], *state["labels"]) if key[0] == who]:
            state["labels"][key] = next(self.clock), state["labels"].get(key, (0, {}))[1]
        desk.state = state

    @rule(who=people)
    def reopen(self, who):
        self.desks[who].project.close()
        self.desks[who] = Desk(Project(self.desks[who].project.path), self.desks[who].state)

    @invariant()
    def nothing_is_lost_and_nothing_comes_back(self):
        for desk in self.desks.values():
            state, corpus = desk.state, desk.project.corpus
            wanted = {
                (name, "mood", who, *span, state["names"][label])
                for (who, name), (_, labels) in state["labels"].items()
                for span, label in labels.items()
                if name in state["files"]
            }
            assert set(held := said(desk.project)) == wanted and len(held) == len(wanted)
            assert sorted(each.name for each in corpus.recordings.values()) == sorted(
                state["files"]
            )
            assert [each.name for each in classes_of(corpus, "mood")] == state["names"]


TestDaysWork = DaysWork.TestCase
TestDaysWork.settings = settings(
    max_examples=80,
    stateful_step_count=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
