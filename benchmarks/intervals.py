"""How often the 95% interval holds the score of the whole population of speakers.

python benchmarks/intervals.py            # simulated speakers
python benchmarks/intervals.py cremad     # also draws from CREMA-D's 91 held-out speakers
"""

import sys
from collections.abc import Callable

import numpy as np
from common import DATA
from scipy.special import expit

from tenor.core import evaluate
from tenor.core.learning.uncertainty import mean_recall

SPEAKERS = (3, 5, 10, 24)
TRIALS = 4000
Sample = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Whether each item is right, its class and its speaker."""

random = np.random.default_rng(2027)


def simulated(
    classes: int, each: int, mean: float, spread: float, design: str = "even"
) -> Callable[[int], Sample]:
    """Speakers' log-odds of a right answer vary by `spread`, and by 0.5 more between classes."""

    def draw(speakers: int) -> Sample:
        counts = np.full((speakers, classes), each)
        if design == "uneven":
            talk = random.lognormal(0, 0.7, (speakers, 1))
            counts = 1 + random.poisson(each * talk * np.linspace(1.6, 0.4, classes))
        elif design == "nested":
            counts = counts * (np.arange(speakers)[:, None] % classes == np.arange(classes))
        odds = random.normal(mean, spread, (speakers, 1)) + random.normal(0, 0.5, counts.shape)
        unit, label = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), classes)
        return random.random(len(unit)) < expit(odds)[unit, label], label, unit

    return draw


POPULATIONS = {
    "Six classes, UAR near 65": simulated(6, 10, 0.7, 0.6),
    "Seven classes, UAR near 90": simulated(7, 8, 2.5, 0.6),
    "Three classes, near chance": simulated(3, 12, -0.5, 0.3),
    "Speakers who differ widely": simulated(4, 25, 0.8, 1.1),
    "Uneven speakers and classes": simulated(4, 12, 1.0, 0.7, "uneven"),
    "One class for each speaker": simulated(2, 30, 0.8, 0.8, "nested"),
}


def real(corpus: str) -> Callable[[int], Sample]:
    result = evaluate(DATA / corpus / "labels.csv", target="emotion").results[0]
    truth, units = result.setup.truth[result.tested], result.setup.units[result.tested]
    right = result.predicted[result.tested] == truth
    own = [np.flatnonzero(units == unit) for unit in np.unique(units)]

    def draw(speakers: int) -> Sample:
        drawn = [own[i] for i in random.integers(len(own), size=speakers)]
        at = np.concatenate(drawn)
        return right[at], truth[at], np.repeat(np.arange(speakers), [*map(len, drawn)])

    return draw


def coverage(draw: Callable[[int], Sample], trials: int = TRIALS) -> list[float]:
    truth = mean_recall(*draw(20_000)).score
    shares = []
    for speakers in SPEAKERS:
        ends = np.array([mean_recall(*draw(speakers)).interval() for _ in range(trials)])
        shares.append(100 * np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1])))
    return shares


if __name__ == "__main__":
    print(f"{'Coverage in %, by speakers':30}", *(f"{n:5}" for n in SPEAKERS))
    for name, draw in (POPULATIONS | {name: real(name) for name in sys.argv[1:]}).items():
        print(f"{name:30}", *(f"{share:5.1f}" for share in coverage(draw)), flush=True)
