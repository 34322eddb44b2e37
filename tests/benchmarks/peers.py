"""General-purpose imputers as systems, to measure ours against."""

import warnings
from pathlib import Path

import numpy as np

from walsbench import UNKNOWN, Prediction, System


def peer_file(name):
    """Write a file that `walsbench run` takes for the peer of this name."""
    tests = str(Path(__file__).parents[1])
    imports = f"import sys; sys.path.append({tests!r})\nfrom benchmarks import peers"
    (path := Path(f"{name}.py")).write_text(
        f"{imports}\nclass Peer(peers.{name}): name = {name!r}\n"
    )
    return path


def onehot_and_seen(task):
    """The known cells as ones, and which entries of that matrix belong to a known cell."""
    encoding = task.encoding
    return encoding.onehot().astype(float), (encoding.column >= 0)[:, encoding.feature]


class SoftImpute(System):
    """Matrix completion by repeated soft-thresholded SVD (Mazumder, Hastie and Tibshirani 2010)."""

    name = "softimpute"
    iterations: int = 40
    shrinkage: float = 3

    def predict(self, task, context):
        ones, seen = onehot_and_seen(task)
        means = ones.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
        estimate = np.zeros_like(ones)
        for done in range(self.iterations):
            context.progress(done, self.iterations)
            filled = np.where(seen, ones - means, estimate)
            left, strengths, right = np.linalg.svd(filled, full_matrices=False)
            estimate = (left * np.maximum(strengths - self.shrinkage, 0)) @ right
        return Prediction.from_scores(task, np.maximum(estimate + means, 0))


class RandomForest(System):
    """A scikit-learn random forest per feature, on the other features."""

    name = "forest"
    trees: int = 100

    def predict(self, task, context):
        from sklearn.ensemble import RandomForestClassifier

        encoding = task.encoding
        ones = encoding.onehot()
        scores = np.zeros_like(ones)
        for feature in np.flatnonzero(task.asked.any(axis=0) & (encoding.sizes > 0)):
            context.progress(feature, len(task.features))
            inputs, answers = ones[:, encoding.feature != feature], encoding.column[:, feature]
            known, asked = answers >= 0, task.asked[:, feature]
            forest = RandomForestClassifier(self.trees, random_state=context.seed)
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # few languages
                forest.fit(inputs[known], answers[known])
            scores[np.ix_(asked, forest.classes_)] = forest.predict_proba(inputs[asked])
        return Prediction.from_scores(task, scores)


class KnnImputer(System):
    """scikit-learn's `KNNImputer`."""

    name = "knnimputer"
    neighbours: int = 20

    def predict(self, task, context):
        from sklearn.impute import KNNImputer

        ones, seen = onehot_and_seen(task)
        table = np.where(seen, ones, np.nan)
        imputer = KNNImputer(n_neighbors=self.neighbours, keep_empty_features=True).fit(table)
        return Prediction.from_scores(task, imputer.transform(table[task.asked.any(axis=1)]))


class MissForest(System):
    """Stekhoven and Bühlmann's (2012) iterated imputation, on scikit-learn's random forests.

    The gaps start at the commonest value. Each round refits a forest per feature, those with the
    fewest gaps first. It stops when a round changes more cells than the last, which then stands.
    """

    name = "missforest"
    trees: int = 100
    rounds: int = 10

    def predict(self, task, context):
        from sklearn.ensemble import RandomForestClassifier

        gaps = task.known == UNKNOWN
        commonest = task.encoding.best(task.encoding.onehot().sum(axis=0, keepdims=True))
        table, changed = np.where(gaps, commonest, task.known), np.inf
        features = [x for x in np.argsort(gaps.sum(axis=0), kind="stable") if gaps[:, x].any()]
        for done in range(self.rounds):
            context.progress(done, self.rounds)
            before = table.copy()
            for feature in features:
                inputs, missing = np.delete(table, feature, axis=1), gaps[:, feature]
                forest = RandomForestClassifier(self.trees, random_state=context.seed + done)
                forest.fit(inputs[~missing], table[~missing, feature])
                table[missing, feature] = forest.predict(inputs[missing])
            if (table != before).sum() >= changed:
                return Prediction(before)
            changed = (table != before).sum()
        return Prediction(table)
