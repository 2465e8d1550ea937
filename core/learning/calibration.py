"""From a classifier's scores to probabilities, and to knowing when to say "not sure"."""

import numpy as np

from tenor.core.runtime.arrays import Floats, Ints

_WRONG_ANSWER_COST = 2
_LEAST_THRESHOLD = 0.5


def softmax(scores: Floats, temperature: float) -> Floats:
    """A class that the classifier never saw has a score of minus infinity, and gets 0."""
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / temperature)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fit_temperature(scores: Floats, truth: Ints) -> float:
    """Return the temperature at which held-out scores best predict the truth.

    One number cannot overfit, and never changes which class wins. As in Platt's method, the
    targets stop short of certainty, so a perfect held-out score does not claim it.
    """
    known = np.isfinite(scores[np.arange(len(truth)), truth])
    scores, truth = scores[known], truth[known]
    if not len(truth):
        return 1.0
    seen = np.isfinite(scores)
    gaps = np.where(seen, scores - scores.max(axis=1, keepdims=True), 0)
    doubt = 1 / (len(truth) + 2)
    aim = (1 - doubt) * gaps[np.arange(len(truth)), truth] + doubt * gaps.sum(1) / seen.sum(1)
    scale = float(-gaps.mean()) or 1.0
    # The loss is convex in 1 / temperature, and least where the expected gap meets the aim.
    low, high = np.log(scale / 1e4), np.log(scale * 1e3)
    for _ in range(20):
        middle = (low + high) / 2
        if (softmax(scores, np.exp(middle)) * gaps).sum() > aim.sum():
            low = middle
        else:
            high = middle
    return float(np.exp(high))


def fit_threshold(probabilities: Floats, truth: Ints) -> float:
    """Return the confidence below which held-out answers were wrong a third of the time or more.

    An answer that is more likely wrong than right is never sure.
    """
    confidence = probabilities.max(axis=1)
    order = np.argsort(-confidence, kind="stable")
    right = probabilities.argmax(axis=1)[order] == truth[order]
    gains = np.cumsum(np.where(right, 1, -_WRONG_ANSWER_COST))
    # A cut cannot fall between two equal confidences.
    gains = np.where(np.diff(confidence[order], append=-1) < 0, gains, 0)
    if gains.max() <= 0:
        return 1.0
    unsure = confidence[order][gains.argmax() + 1 :]
    if not len(unsure):
        return max(min(float(confidence.min()), 1 - 1 / (1 + _WRONG_ANSWER_COST)), _LEAST_THRESHOLD)
    return max(float(unsure[0] + confidence[order][gains.argmax()]) / 2, _LEAST_THRESHOLD)
