"""The accuracy to expect in the gaps, from known cells that are hidden the way the gaps lie.

Cells hidden at random flatter a system: most belong to well-described languages, and have closely
related features beside them. Real gaps lie in thinly described languages, whole topics at a time.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walsbench.imputing.asking import Cells, Predictor
from walsbench.imputing.deciding import too_uncertain
from walsbench.tasks.model import UNKNOWN, Task

_SHARE = 0.1  # of the known cells, hidden in one round
_ENOUGH, _MOST_ROUNDS = 5000, 5  # a small database gets more rounds, for as many cells
_FEWEST_TO_JUDGE = 10
_BANDS = {0: "0", 1: "1–3", 4: "4–9", 10: "10–29", 30: "30–99", 100: "100 or more"}


def hold_out(predictor: Predictor, gaps: Cells, min_probability: float) -> pd.DataFrame:
    """A row per held-out cell that was answered, weighted to stand for the `gaps`."""
    known, encoding = predictor.database.known, predictor.database.encoding
    recorded, rng = known != UNKNOWN, np.random.default_rng(predictor.seed)
    count = min(_MOST_ROUNDS, math.ceil(_ENOUGH / (_SHARE * recorded.sum())))
    rounds = []
    for number in range(1, count + 1):
        hidden = _hide_like(gaps, recorded, rng) if gaps.any() else gaps
        asked, visible = hidden & gaps.any(axis=0), recorded & ~hidden
        answers = predictor.ask(asked, f"Testing on known cells ({number} of {count})", hidden)[0]
        counts = np.bincount(encoding.column[visible], minlength=encoding.width)
        majority = encoding.best(counts[None])[0]
        kept = (answers.value != UNKNOWN) & ~too_uncertain(answers.probability, min_probability)
        rows, columns = np.nonzero(kept)
        cells = {
            "language": rows,
            "feature": columns,
            "band": _bands(visible)[rows],
            "Accuracy": answers.value[kept] == known[kept],
            "Majority": majority[columns] == known[kept],
            "Probability": answers.probability[kept].astype(float),
        }
        rounds.append(pd.DataFrame(cells))
    trial = pd.concat(rounds, ignore_index=True)
    trial["weight"] = _weights(
        trial, {"band": _per_band(gaps, recorded), "feature": gaps.sum(axis=0)}
    )
    return trial[trial["weight"] > 0]


def by_known(trial: pd.DataFrame, gaps: Cells, task: Task) -> pd.DataFrame:
    """A row for all the gaps, and one per band of how many features their language has."""
    sizes = _per_band(gaps, task.known != UNKNOWN)
    groups = [("any", gaps.sum(), trial)]
    groups += [(x, sizes[at], trial[trial["band"] == at]) for at, x in enumerate(_BANDS.values())]
    rows = [{"Known": x, "Filled": int(size), **_summary(cells)} for x, size, cells in groups]
    return pd.DataFrame([rows[0], *(row for row in rows[1:] if row["Filled"])])


def by_feature(trial: pd.DataFrame, gaps: Cells, task: Task) -> pd.DataFrame:
    """A row per feature. `Better` than the majority is missing where too few cells were tested."""
    groups = dict(list(trial.groupby("feature")))
    table = pd.DataFrame(
        {"Parameter_ID": feature.id, "Parameter_Name": feature.name, "Filled": int(size)}
        | _summary(groups.get(at, trial[:0]))
        for at, (feature, size) in enumerate(zip(task.features, gaps.sum(axis=0), strict=True))
    )
    better = (table["Accuracy"] > table["Majority"] + 1e-9).astype("boolean")
    table["Better"] = better.where(table["Tested"] >= _FEWEST_TO_JUDGE)
    return table[table["Filled"] > 0].reset_index(drop=True)


def calibration_error(
    probability: NDArray[np.float64], right: NDArray[np.bool_], weight: NDArray[np.float64]
) -> float:
    """The expected calibration error, over ten bins of equal width."""
    if np.isnan(probability).any():
        return math.nan
    excess = np.bincount((probability * 10).astype(int).clip(0, 9), weight * (probability - right))
    return float(np.abs(excess).sum() / weight.sum())


def _summary(cells: pd.DataFrame) -> dict[str, float]:
    """`Margin` is half a 95% interval of the accuracy, with a language's cells as one draw."""
    summary = dict.fromkeys(("Accuracy", "Margin", "Majority", "Probability", "ECE"), math.nan)
    if len(cells):
        weight = (cells["weight"] / cells["weight"].sum()).to_numpy()
        means = ("Accuracy", "Majority", "Probability")
        summary |= {name: float(weight @ cells[name].to_numpy(float)) for name in means}
        right = cells["Accuracy"].to_numpy()
        summary["ECE"] = calibration_error(cells["Probability"].to_numpy(), right, weight)
        if cells["language"].nunique() >= _FEWEST_TO_JUDGE:
            errors = np.bincount(cells["language"], weight * (right - summary["Accuracy"]))
            summary["Margin"] = 1.96 * float(np.linalg.norm(errors))
    return {"Tested": len(cells), **summary}


def _hide_like(gaps: Cells, recorded: Cells, rng: np.random.Generator) -> Cells:
    """Give some languages the gaps of others. If that hides too few cells, hide more at random."""
    wanted = math.ceil(_SHARE * recorded.sum())
    donors = rng.choice(np.flatnonzero(gaps.any(axis=1)), len(recorded))
    hidden: Cells = recorded & ~recorded[donors]
    sizes, bands = hidden.sum(axis=1), _bands(recorded & ~hidden)
    turn = np.full(len(hidden), np.inf)  # bands take turns, and those with more gaps get more
    for band, total in enumerate(_per_band(gaps, recorded)):
        members = rng.permutation(np.flatnonzero(bands == band))
        turn[members] = sizes[members].cumsum() / math.sqrt(total) if total else np.inf
    order = np.argsort(turn, kind="stable")
    hidden[order[(sizes[order].cumsum() > wanted) | np.isinf(turn[order])]] = False
    more = rng.choice(np.flatnonzero(recorded & ~hidden), wanted - hidden.sum(), replace=False)
    hidden.flat[more] = True
    return hidden


def _per_band(gaps: Cells, recorded: Cells) -> NDArray[Any]:
    return np.bincount(_bands(recorded), gaps.sum(axis=1), len(_BANDS))


def _bands(visible: Cells) -> NDArray[np.intp]:
    return np.digitize(np.asarray(visible.sum(axis=1)), list(_BANDS)[1:])


def _weights(trial: pd.DataFrame, totals: dict[str, NDArray[Any]]) -> NDArray[np.float64]:
    """Raked until each band and each feature weighs as much as it does among the gaps."""
    weight = np.ones(len(trial))
    for name, total in [*totals.items()] * 10:
        group = trial[name].to_numpy()
        weight *= (total / np.bincount(group, weight, len(total)).clip(min=1e-12))[group]
    return weight
