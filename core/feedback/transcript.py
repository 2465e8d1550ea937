"""Recognise the words of each turn.

Whisper takes as long over 2 s as over 30 s, and gives no times. So several turns of one speaker
are heard together, and their words are then shared out among them.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tenor.core.audio.sound import Sound
from tenor.core.feedback.review import Turn
from tenor.core.feedback.wording import is_spaced, without_mark_up
from tenor.core.runtime.work import Progress
from tenor.core.speech.recognition import Recogniser

_PIECE_SECONDS = 27
_PIECES = 16
_JOIN_SECONDS = 0.2
_EDGE_SECONDS = 0.25
"""A turn's margins and its drawn-out last syllable, which hold no more words."""

_BREAK_COSTS = {".": 0.0, "?": 0.0, "!": 0.0, "\u3002": 0.0, "\uff1f": 0.0, ",": 0.4}


def shared_out(text: str, turns: Sequence[Turn]) -> list[str]:
    """Give each turn its words: near an even pace, and parted where sentences end if they can."""
    glue = " " if is_spaced(text) else ""
    words = text.split() if glue else list(text)
    if not words:
        return [""] * len(turns)
    seconds = np.array([max(turn.seconds - _EDGE_SECONDS, 0.1) for turn in turns])
    sizes = [1 + sum(3 if sign.isdigit() else sign.isalnum() for sign in word) for word in words]
    reached = np.cumsum([0, *sizes]) * seconds.sum() / sum(sizes)
    taken = reached[None, :] - reached[:, None]
    breaks = np.array([0, *(_BREAK_COSTS.get(word[-1], 1.0) for word in words[:-1]), 0])
    costs, steps = np.where(reached == 0, 0, np.inf), []
    for i, turn in enumerate(turns):
        # A sentence may well run on over a short pause, but seldom over someone else's turn.
        far = i + 1 < len(turns) and turns[i + 1].start - turn.end > 1
        misfit = 4 * np.square(taken - seconds[i]) / (seconds[i] + 0.5) + breaks * (6 if far else 1)
        total = costs[:, None] + np.where(taken >= 0, misfit, np.inf)
        steps.append(total.argmin(axis=0))
        costs = total.min(axis=0)
    texts, end = [], len(words)
    for step in reversed(steps):
        texts.append(glue.join(words[step[end] : end]))
        end = step[end]
    return texts[::-1]


def _pieces(turns: Sequence[Turn]) -> list[list[tuple[int, Turn]]]:
    """Gather each speaker's turns, with their places. A long turn is heard in parts."""
    pieces: list[list[tuple[int, Turn]]] = []
    # Shorter pieces keep words nearer to their turns, where the time for them can be afforded.
    size = float(np.clip(sum(turn.seconds for turn in turns) / _PIECES, 10, _PIECE_SECONDS))
    room = 0.0
    for i, turn in sorted(enumerate(turns), key=lambda each: each[1].speaker):
        edges = np.linspace(turn.start, turn.end, int(turn.seconds // _PIECE_SECONDS) + 2).tolist()
        for start, end in pairwise(edges):
            if end - start > room or pieces[-1][0][1].speaker != turn.speaker:
                pieces.append([])
                room = size
            pieces[-1].append((i, turn._replace(start=start, end=end)))
            room -= end - start + _JOIN_SECONDS
    return pieces


def with_words(
    turns: Sequence[Turn], sounds: Sequence[Sound], recogniser: Recogniser, progress: Progress
) -> list[Turn]:
    """Return the turns with their words. `sounds` holds the sound of each speaker."""
    pieces = _pieces(turns)
    heard = recogniser.texts(
        [(sounds[each[0][1].speaker], [(t.start, t.end) for _, t in each]) for each in pieces]
    )
    texts = [""] * len(turns)
    progress("Recognising words", 0, len(pieces))
    for done, (piece, text) in enumerate(zip(pieces, heard, strict=True), 1):
        parts = shared_out(without_mark_up(text), [turn for _, turn in piece])
        for (i, _), part in zip(piece, parts, strict=True):
            texts[i] = f"{texts[i]} {part}".strip()
        progress("Recognising words", done, len(pieces))
    return [turn._replace(text=text) for turn, text in zip(turns, texts, strict=True)]
