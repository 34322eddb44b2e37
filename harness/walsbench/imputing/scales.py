"""Features whose values lie on a scale, such as a number of cases."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from walsbench.core.prediction import Prediction
from walsbench.core.task import UNKNOWN, Feature

_SHARED = 0.25  # of a value's probability, which goes to the values near it
_SUPPORT = 0.75  # the power of the probability around a value, by which its own is scaled
_FEWEST_STEPS = 3

_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DEGREES = {
    "never": 0,
    **dict.fromkeys(("small", "low", "few", "rare", "rarely", "simple", "weak", "short"), 1),
    **dict.fromkeys(("moderately small", "moderately low"), 2),
    **dict.fromkeys(("average", "medium", "mid", "moderate", "moderately complex", "sometimes"), 3),
    **dict.fromkeys(("moderately large", "moderately high"), 4),
    **dict.fromkeys(("large", "high", "many", "often", "complex", "strong", "long"), 5),
    "always": 6,
}
_NOTHING = re.compile(r"(no|none|absent)\b")
_COUNT = re.compile(
    r"(?:(> ?|more than )|(< ?|less than |fewer than ))?"
    rf"(\d+(?:\.\d+)?|{'|'.join(_NUMBER_WORDS)})(?:$|[-–+% ])"
)
_QUANTITY = re.compile(
    r"\b(number of|no +of|num|count|how many|size|cases|genders|classes|tones|vowels|consonants)\b"
    r"|^n\b|#"
)


def on_scales(reply: Prediction) -> Prediction:
    """The reply with some of each ordered value's probability moved to the values around it."""
    if reply.probabilities is None or reply.task is None:
        return reply
    encoding, shares, values = reply.task.encoding, reply.probabilities.copy(), reply.values.copy()
    for at, feature in enumerate(reply.task.features):
        if np.isnan(steps := scale_of(feature)).all():
            continue
        span, rows = encoding.span(at), np.flatnonzero(values[:, at] != UNKNOWN)
        cells = np.ix_(rows, span.start + np.flatnonzero(~np.isnan(steps)))
        shares[cells] = _smoothed(shares[cells], steps[~np.isnan(steps)])
        values[rows, at] = encoding.number[span][shares[rows, span].argmax(axis=1)]
    return replace(reply, values=values, probabilities=shares)


def _smoothed(shares: NDArray[np.float32], steps: NDArray[np.float64]) -> NDArray[np.float64]:
    """Cells by values. Each cell keeps its sum. A distance is counted in the usual step."""
    nearness = np.exp(np.abs(steps[:, None] - steps) / -np.median(np.diff(np.sort(steps))))
    others = nearness - np.eye(len(steps))
    given = _SHARED * others / np.maximum(others.sum(axis=1, keepdims=True), others.max())
    spread = shares * (1 - given.sum(axis=1)) + shares @ given
    odds = spread * (shares @ nearness) ** _SUPPORT
    return np.asarray(odds * (shares.sum(axis=1) / odds.sum(axis=1).clip(min=1e-30))[:, None])


def scale_of(feature: Feature) -> NDArray[np.float64]:
    """Each value's place on the feature's scale, going by its label, or NaN.

    All values but one must have a place of their own.
    """
    labels = [(label or str(number)).lower().strip() for number, label in feature.labels.items()]
    for read in (_count_in, _degree_in):
        steps = np.array([0 if _NOTHING.match(x) else read(x) for x in labels], float)
        placed = steps[~np.isnan(steps)]
        is_scale = len(set(placed)) == len(placed) >= max(_FEWEST_STEPS, len(labels) - 1)
        if is_scale and not _may_be_codes(labels, feature.name):
            return steps
    return np.full(len(labels), np.nan)


def _may_be_codes(labels: list[str], name: str) -> bool:
    """As in `1 SOV` and `2 SVO`, or in small bare numbers under a name that suggests no count."""
    if all(label.isdecimal() for label in labels):
        are_small = max(map(int, labels)) <= max(9, 2 * len(labels))
        return are_small and not _QUANTITY.search(re.sub("[_.]", " ", name.lower()))
    units = {word[:3] for label in labels for word in re.findall(r"^\d+ (\w+)", label)}
    return len(units - {"or", "to"}) > 1


def _count_in(label: str) -> float:
    """The number that a label starts with, in figures or as a word."""
    if not (match := _COUNT.match(label)):
        return np.nan
    above, below, number = match.groups()
    count = _NUMBER_WORDS.index(number) if number in _NUMBER_WORDS else float(number)
    return count + bool(above) - bool(below)


def _degree_in(label: str) -> float:
    words = re.findall("[a-z]+", label)
    return _DEGREES.get(" ".join(words[:2]), _DEGREES.get(" ".join(words[:1]), np.nan))
