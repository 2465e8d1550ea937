"""One sitting of guided recording: which sentence comes next, and the takes so far."""

from collections.abc import Sequence

from tenor.core.errors import TenorError
from tenor.core.live.teaching import FEWEST_TAKES, Example
from tenor.core.project.records import Class
from tenor.core.project.schemes import MOST_CLASSES
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

SENTENCES = (
    "We are meeting on Tuesday at half past ten.",
    "I left the keys on the kitchen table.",
    "So that is what they decided to do.",
    "The next train leaves in twenty minutes.",
    "You have already told me about that.",
)
"""Every class gets the same words, so that only the way of saying them can be learnt."""

MOST_SENTENCES = 20
_SHORTEST_TAKE = round(1.1 * RATE)
"""With its margins. A shorter sound is a cough or a false start."""

Place = tuple[int, int]
"""The numbers of a class and of a sentence."""


class Sitting:
    """Attributes:
    place: the take that is prompted.
    previous: the take that was made last.
    """

    def __init__(self, classes: Sequence[Class], sentences: Sequence[str]) -> None:
        if not 2 <= len(classes) <= MOST_CLASSES:
            raise TenorError(f"Name 2 to {MOST_CLASSES} classes, with commas between them.")
        if not FEWEST_TAKES <= len(sentences) <= MOST_SENTENCES:
            raise TenorError(f"Write {FEWEST_TAKES} to {MOST_SENTENCES} different sentences.")
        self.classes, self.sentences = classes, sentences
        self.places = [(c, s) for c in range(len(classes)) for s in range(len(sentences))]
        self.takes: dict[Place, Floats] = {}
        self.place: Place = (0, 0)
        self.previous: Place | None = None

    @property
    def complete(self) -> bool:
        return len(self.takes) == len(self.places)

    def take(self, samples: Floats) -> None:
        """Keep the prompted take, in place of any earlier one, and prompt the next missing."""
        if len(samples) < _SHORTEST_TAKE:
            raise TenorError("That was too short. Read the whole sentence, without a pause.")
        self.takes[self.place], self.previous = samples, self.place
        at = self.places.index(self.place) + 1
        ahead = self.places[at:] + self.places[:at]
        self.place = next((each for each in ahead if each not in self.takes), ahead[0])

    def lack(self) -> str | None:
        """Say what must still be recorded before a model can be trained."""
        for label, each in enumerate(self.classes):
            if sum(place[0] == label for place in self.takes) < FEWEST_TAKES:
                return f"Record at least {FEWEST_TAKES} sentences for {each.name}."
        return None

    def examples(self) -> list[Example]:
        return [Example(*place, self.takes[place]) for place in sorted(self.takes)]
