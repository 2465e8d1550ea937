"""Put what was recorded into a project."""

from collections.abc import Mapping, Sequence
from contextlib import closing

from tenor.core.audio.chunks import SHORTEST_SECONDS
from tenor.core.audio.tape import Tape, tape_path
from tenor.core.formats.names import distinct
from tenor.core.live.library import LiveModel, free_path
from tenor.core.live.sitting import Sitting
from tenor.core.live.stream import Take
from tenor.core.project.records import (
    FREE_TEXT,
    RECOGNISED,
    SOURCE,
    TRANSCRIPT,
    Class,
    Record,
    Recording,
    Scheme,
    Segment,
    Tier,
)
from tenor.core.project.store import Project
from tenor.core.runtime.media import RATE
from tenor.core.speech.recognition import DEFAULT_RECOGNISER


class _Additions:
    """The records of one edit."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.records: list[Record] = []
        self._tiers: dict[str, str] = {}

    def tier(self, name: str, classes: Sequence[Class] = (), scheme: str = "") -> str:
        """Return a tier's name as the project spells it, adding the tier if it is new."""
        corpus = self.project.corpus
        if found := corpus.tier(name):
            return found.name
        if name not in self._tiers:
            if classes:
                scheme = distinct([*(each.name for each in corpus.schemes), name])[-1]
                self.records.append(Scheme(self.project.new_id(), scheme, tuple(classes)))
            self.records.append(Tier(self.project.new_id(), name, scheme))
        return self._tiers.setdefault(name, name)

    def recording(self, tape: Tape) -> int:
        taken = any(each.name == tape.path.name for each in self.project.corpus.recordings.values())
        path, key = tape.path.absolute().as_posix(), self.project.new_id()
        self.records.append(Recording(key, path if taken else tape.path.name, path, tape.seconds))
        return key


def keep_take(project: Project, take: Take, models: Mapping[str, LiveModel], who: str = "") -> int:
    """Add a recording, with the models' answers as suggestions. Return its id.

    Args:
        models: every model that ran, by the name that its readings carry.
        who: the annotator, whose key presses become labels.
    """
    new, tape = _Additions(project), take.tape
    key = new.recording(tape)

    def segment(tier: str, start: float, end: float, text: str) -> list[Segment]:
        start, end = (min(max(t - tape.start / RATE, 0), tape.seconds) for t in (start, end))
        made = Segment(project.new_id(), key, tier, round(start, 3), round(end, 3), text)
        return [made] if end - start >= SHORTEST_SECONDS else []

    def tier_of(name: str) -> str:
        return new.tier(models[name].model.recipe.target, models[name].classes)

    labelled = set()
    for stretch, (name, label) in take.examples.items():
        labelled.add((tier := tier_of(name), stretch.seconds[0]))
        made = segment(tier, *stretch.seconds, label)
        new.records += [each._replace(author=who, origin="person") for each in made]
    for reading in take.readings:
        answer, tier = reading.prediction, tier_of(reading.model)
        if answer.label and (tier, reading.start) not in labelled:
            new.records += [
                each._replace(
                    author=models[reading.model].name,
                    origin="model",
                    note=f"{answer.confidence:.2f}",
                    unsure=answer.status == "not sure",
                )
                for each in segment(tier, reading.start, reading.end, answer.label)
            ]
    for caption in take.captions:
        tier = new.tier(RECOGNISED, scheme=FREE_TEXT)
        made = segment(tier, caption.start, caption.end, caption.text)
        new.records += [each._replace(author=DEFAULT_RECOGNISER) for each in made]
    project.edit("recording", add=new.records)
    return key


def keep_examples(project: Project, target: str, sitting: Sitting, who: str = "") -> None:
    """Add a sitting's takes as labelled recordings. They share a source, so no split parts them."""
    new = _Additions(project)
    folder = tape_path(project.path, "Lesson").with_suffix("")
    for example in sitting.examples():
        label, words = sitting.classes[example.label].name, sitting.sentences[example.sentence]
        path = free_path(folder, f"{label} {example.sentence + 1}", ".wav")
        with closing(Tape(path)) as tape:
            tape.write(example.samples)
        key, tier = new.recording(tape), new.tier(target, sitting.classes)
        made = [
            Segment(project.new_id(), key, tier, None, None, label, who, "person"),
            Segment(project.new_id(), key, new.tier(SOURCE), None, None, folder.name),
            Segment(project.new_id(), key, new.tier(TRANSCRIPT), None, None, words),
        ]
        new.records += made
    project.edit("takes of a lesson", add=new.records)
