"""What the network is told about a cell: the process's forecast, votes and implications."""

from dataclasses import dataclass

import numpy as np

from walsbench_systems.stacked.observations import Floats, Indices
from walsbench_systems.stacked.process import VOTE_POWERS, Process
from walsbench_systems.stacked.profiles import Queries

FINALISTS = 4
"""How many of a cell's likeliest values the network corrects. The others keep their odds."""
PREMISES = 12
"""How many of a language's visible features imply anything: those most tied to the target."""

_PRIOR_VOTES, _PRIOR_LANGUAGES = 0.2, 2  # the weight of the prior in a vote and in an implication
_LEAST_WEIGHT, _LEAST_PROBABILITY = 0.02, 1e-3

Inputs = dict[str, Floats | np.floating | float]
"""By name. Each is finalists by cells, or one number per cell, or one for the feature."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """About one feature of some queries."""

    target: int
    rows: Indices
    """The queries."""
    probabilities: Floats
    """Values by cells, as the process has them."""
    finalists: Indices
    """Finalists by cells: the likeliest values, in order."""
    inputs: Inputs


def gather(process: Process, queries: Queries, rows: Indices) -> Evidence:
    associations, observations = process.associations, queries.region.observations
    forecast, span = process.forecast(queries, rows), associations.span
    finalists = np.argsort(-forecast.probabilities, axis=0, kind="stable")[:FINALISTS]
    places = finalists * len(rows) + np.arange(len(rows))
    probability, prior = forecast.probabilities.take(places), associations.prior.take(finalists)
    inputs: Inputs = {
        "probability": probability,
        "log probability": np.log(probability + _LEAST_PROBABILITY),
        "posterior mean": forecast.mean.take(places),
        "mean from kinship": forecast.kin_mean.take(places),
        "prior": prior,
        "log prior": np.log(prior),
        "first-pass probability": queries.ones[span].take(rows, axis=1).take(places),
        "top probability": probability[0],
        "concentration": (forecast.probabilities**2).sum(axis=0),
        "described": forecast.described,
        "log visible cells": np.log1p(queries.visible_cells[rows]),
        "log donors": np.log1p(len(process.donors)),
        "log values": np.log(len(associations.prior)),
        "prior concentration": (associations.prior**2).sum(),
        "best association": associations.strength.max(),
        "unexplained variance": process.unexplained.take(finalists),
    }
    if "votes" not in observations.without:
        for power, votes in zip(VOTE_POWERS, forecast.votes, strict=True):
            turnout = votes.sum(axis=0) + _PRIOR_VOTES
            share = (votes.take(places) + _PRIOR_VOTES * prior) / turnout
            inputs[f"vote by kinship^{power}"] = share
            inputs[f"log lift of the vote by kinship^{power}"] = np.log(share / prior)
            inputs[f"log turnout by kinship^{power}"] = np.log(turnout)
    if "implications" not in observations.without:
        inputs |= _implications(process, queries, rows, finalists)
    return Evidence(associations.target, rows, forecast.probabilities, finalists, inputs)


def _implications(process: Process, queries: Queries, rows: Indices, finalists: Indices) -> Inputs:
    """Summaries of the log lifts, log P(value | premise) - log P(value), over the premises."""
    associations, prior = process.associations, process.associations.prior
    by_strength = np.argsort(-associations.strength, kind="stable")
    ranks = queries.demotions[rows]
    ranks += np.argsort(by_strength).astype(np.int32)
    ranks.partition(min(PREMISES, len(by_strength)) - 1)
    features = by_strength[np.sort(ranks[:, :PREMISES]) % len(by_strength)]
    premises = queries.columns[rows[:, None], features].T  # premises by cells; -1 for none

    pairs = np.hstack([associations.pairs, np.zeros_like(prior)])  # so -1 gives the prior
    shares = (pairs + _PRIOR_LANGUAGES * prior) / (pairs.sum(axis=0) + _PRIOR_LANGUAGES)
    log_lifts = np.log(shares / prior)
    information = (shares * log_lifts).sum(axis=0)
    most_telling = premises[information[premises].argmax(axis=0), np.arange(len(rows))]
    starts = finalists * pairs.shape[1]
    each = log_lifts.take(starts + premises[:, None] % pairs.shape[1])  # premises, finalists, cells
    weights = (associations.strength / process.redundancy)[features.T] * (premises >= 0)
    weighted = np.einsum("pfc,pc->fc", each, weights)
    return {
        "sum of implications": each.sum(axis=0),
        "weighted sum of implications": weighted,
        "weighted mean of implications": weighted / (weights.sum(axis=0) + _LEAST_WEIGHT),
        "strongest implication for": each.max(axis=0),
        "strongest implication against": each.min(axis=0),
        "implication of the best predictor": each[0],
        "most telling implication": log_lifts[finalists, most_telling],
        "share by the most telling premise": shares[finalists, most_telling],
    }
