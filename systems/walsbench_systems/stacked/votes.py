"""Votes on a cell's value, by relatives, neighbours and typologically similar languages."""

import numpy as np

from walsbench_systems.stacked.kinship import Kinship
from walsbench_systems.stacked.table import Floats, Indices


class Votes:
    def __init__(self, kinship: Kinship, ones: Floats, places: Indices) -> None:
        """Kin vote on all features at once, for the queries at these `places` in the region."""
        distinct, self.index = np.unique(places, return_inverse=True)
        self.cast = [ones.T @ voters[distinct].T for voters in kinship.voters]

    def about(
        self, span: slice, rows: Indices, answers: Floats, likeness: Floats, prior: Floats
    ) -> list[Floats]:
        """Of each electorate, the smoothed shares, their log-ratios to the prior, and its size."""
        ballots = [cast[span].take(self.index[rows], axis=1) for cast in self.cast]
        alike = np.square(np.square(likeness))
        ballots += [answers @ alike.T, 30 * answers @ np.square(alike).T]
        clues = []
        for ballot in ballots:
            size = ballot.sum(axis=0)
            shares = (ballot + 0.5 * prior) / (size + 0.5)
            clues += [shares, np.log(shares / prior), np.log1p(size)]
        return clues
