"""Tell two voices apart in one channel, by the first layer of Whisper's encoder.

Speech is cut into cells of 0.1 s. The ways in which one voice varies, learnt beforehand by
scripts/make_voice_whitening.py, are scaled down. What is left is clustered.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tenor.core.audio.sound import Sound
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.feedback.review import Turn
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import Progress, blas_threads, cores, in_parallel
from tenor.core.speech.detection import Stretch

Mask = NDArray[np.bool_]

FEATURES = "whisper-base"
_WIDTH = 512
"""The columns of the encoder's first layer. Later layers keep more of the words than the voice."""
_CELL = RATE // 10
_PIECE = 12
"""Cells that are encoded together: so few that a cell hears little of the other speaker."""
_REACH = 3
"""Cells on each side that are averaged with one: about two syllables, which evens out the words."""
_DIRECTIONS = 16
"""The slowly changing directions that are kept. Few enough to estimate from a short recording."""
_SHRINKAGE = 1.0
"""Weighs a round covariance equally with the measured one, which little speech leaves uncertain."""
_FAINT_DB = 22
"""A cell this far under the loud ones of its stretch holds more room than voice."""
_SWITCH_COST, _SWITCH_COST_AT_PAUSE = 2.0, 0.5
"""A clear cell's evidence is about 1, so a change needs two such cells, or less after a pause."""
_FEWEST_CELLS = 10
"""A side with under a second of speech is taken for noise, not a voice."""
_EXAMPLE_SECONDS = 1.0
"""A shorter turn is too uncertain to stand for its speaker."""
_APART, _APART_BY_CHANCE = 2.75, 170
"""Any one voice can be cut into halves that lie apart, and further the fewer its cells are."""


class TwoVoices(NamedTuple):
    """Attributes:
    second: for each cell, whether it is of the voice that was heard second.
    places: shape (cells, directions).
    distance: between the two voices, in standard deviations of a voice's cells.
    """

    second: Mask
    places: Floats
    distance: float

    @property
    def distinct(self) -> bool:
        """Whether they are further apart than one voice's halves, which less speech parts more."""
        return self.distance > _APART + _APART_BY_CHANCE / len(self.second)


@cache
def _whitening() -> Floats:
    with (files("tenor.resources") / "voices" / "whitening.npz").open("rb") as file:
        stored = np.load(file)
        return stored["matrix"].astype(np.float32) / stored["scale"][:, None]


def cells_of(
    sound: Sound, stretches: Sequence[Stretch], jobs: int | None, progress: Progress
) -> tuple[Floats, Ints, Floats]:
    """Return the features, stretch number and start time of each cell that is not faint."""
    encoder = sound_sets(sets_in(FEATURES))[0].load(progress)
    grids = [
        np.arange(round(a * RATE), min(round(b * RATE), len(sound)) - _CELL + 1, _CELL)
        for a, b in stretches
    ]
    powers = [
        np.array([np.square(sound.read(at, at + _CELL)).mean() for at in g.tolist()]) for g in grids
    ]
    starts, level = np.concatenate(grids), np.sqrt(np.concatenate(powers).mean())
    pieces = np.resize(starts, (-(-len(starts) // _PIECE), _PIECE))

    def encoded(piece: Ints) -> Floats:
        samples = np.concatenate([sound.read(at, at + _CELL) for at in piece.tolist()])
        frames = encoder.frames(samples * np.float32(0.05 / level))
        return frames[:, :_WIDTH].reshape(_PIECE, -1, _WIDTH).mean(axis=1)

    found = []
    with blas_threads(1):
        for each in in_parallel(encoded, pieces, cores(jobs)):
            found.append(each)
            progress("Telling the voices apart", len(found), len(pieces))
    # The encoder marks each frame with its position, which would outweigh the voice.
    features = (np.array(found) - np.mean(found, axis=0)).reshape(-1, _WIDTH)[: len(starts)]
    stretch = np.repeat(np.arange(len(grids)), [len(each) for each in grids])
    kept = np.concatenate([p >= np.percentile(p, 90) * 10 ** (-_FAINT_DB / 10) for p in powers])
    return features[kept], stretch[kept], starts[kept] / RATE


def smoothed(values: Floats, stretch: Ints, reach: int = _REACH) -> Floats:
    sums = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
    at = np.arange(len(values))
    low = np.maximum(at - reach, np.searchsorted(stretch, stretch))
    high = np.minimum(at + reach + 1, np.searchsorted(stretch, stretch, "right"))
    return (sums[high] - sums[low]) / (high - low)[:, None]


def _best_path(evidence: Floats, costs: Sequence[float]) -> Mask:
    """Viterbi's search for two states, which needs only the lead of one over the other."""
    leads, lead = [], 0.0
    for value, cost in zip(evidence.tolist(), costs, strict=True):
        leads.append(lead)
        lead = min(max(lead, -cost), cost) + value
    path, state = [], lead > 0
    for lead, cost in zip(reversed(leads), reversed(costs), strict=True):
        path.append(state)
        state = lead > 0 if abs(lead) > cost else state
    return np.array(path[::-1])


def split_cells(features: Floats, stretch: Ints, times: Floats) -> TwoVoices:
    """Part cells into two voices. A change of voice is likelier at a pause."""
    cells = (features - features.mean(axis=0)) @ _whitening()
    slow = smoothed(cells, stretch)
    axes = np.linalg.eigh(slow.T @ slow)[1][:, : -_DIRECTIONS - 1 : -1]
    # What changes within a second or so of this recording is not the voice either.
    cells = cells @ axes
    quick = cells - smoothed(cells, stretch, 2 * _REACH)
    spread = quick.T @ quick / len(quick)
    spread += (_SHRINKAGE * spread.diagonal().mean() + 1e-9) * np.eye(len(spread))
    cells = cells @ np.linalg.inv(np.linalg.cholesky(spread)).T
    slow = smoothed(cells, stretch, 2 * _REACH)
    slow = slow @ np.linalg.eigh(slow.T @ slow)[1][:, ::-1]
    costs = np.select(
        [np.diff(stretch, prepend=-1) > 0, np.diff(times, prepend=0) > 1.5 * _CELL / RATE],
        [_SWITCH_COST_AT_PAUSE, (_SWITCH_COST + _SWITCH_COST_AT_PAUSE) / 2],
        _SWITCH_COST,
    ).tolist()
    best, best_spread, distance = np.zeros(len(cells), bool), 0.0, 0.0
    for axis in range(4):
        side = slow[:, axis] > 0
        for _ in range(7):
            if min(side.sum(), (~side).sum()) < _FEWEST_CELLS:
                break
            one, other = cells[~side].mean(axis=0), cells[side].mean(axis=0)
            gap = other - one
            lean = (cells - (one + other) / 2) @ gap / (gap @ gap + 1e-9)
            held, side = side, _best_path(2 * lean, costs)
        else:
            if (between := gap @ gap * held.var()) > best_spread:
                best, best_spread = held, between
                distance = float(1 / (np.std(lean - held) + 1e-9))
    return TwoVoices(best != best[0], cells, distance)


def two_voices(
    sound: Sound, stretches: Sequence[Stretch], jobs: int | None, progress: Progress
) -> tuple[list[Turn], bool]:
    """Return the turns, and whether there really seem to be two voices."""
    features, stretch, times = cells_of(sound, stretches, jobs, progress)
    split = split_cells(features, stretch, times)
    changes = np.flatnonzero((np.diff(stretch) != 0) | np.diff(split.second)) + 1
    middles = ((times[:-1] + _CELL / RATE + times[1:]) / 2).round(3).tolist()
    turns = []
    for cells in np.split(np.arange(len(stretch)), changes):
        first, last, own = cells[0], cells[-1], stretch[cells[0]]
        start = middles[first - 1] if first and stretch[first - 1] == own else stretches[own][0]
        runs_on = last + 1 < len(stretch) and stretch[last + 1] == own
        end = middles[last] if runs_on else stretches[own][1]
        voice = tuple(split.places[cells].mean(axis=0).round(2).tolist())
        turns.append(Turn(int(split.second[first]), start, end, voice=voice))
    return turns, split.distinct


def relabelled(turns: Sequence[Turn]) -> list[Turn]:
    """Give each turn that nobody has corrected to the nearer voice, learning from the corrected."""
    if not all(turn.voice for turn in turns):
        return list(turns)
    places = np.array([turn.voice for turn in turns])
    seconds = np.array([turn.seconds for turn in turns])
    fixed = np.array([turn.fixed for turn in turns])
    given = speakers = np.array([turn.speaker for turn in turns])
    for _ in range(5):
        if len(set(speakers.tolist())) < 2:
            break
        distances = []
        for own in (speakers == 0, speakers == 1):
            # A voice is its middle, and each example of it that is long enough to go by.
            middle = np.average(places[own], axis=0, weights=seconds[own])
            known = np.vstack([middle, places[own & fixed & (seconds >= _EXAMPLE_SECONDS)]])
            distances.append(np.square(places[:, None] - known).sum(axis=2).min(axis=1))
        speakers = np.where(fixed, given, np.argmin(distances, axis=0))
    return [turn._replace(speaker=int(who)) for turn, who in zip(turns, speakers, strict=True)]
