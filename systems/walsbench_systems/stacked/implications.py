"""What a language's visible values imply about one feature."""

import numpy as np

from walsbench_systems.stacked.associations import Associations
from walsbench_systems.stacked.table import Floats, Indices, Mask, Table

PREMISES = 12
"""How many of a language's visible features are heard: those most tied to the target."""


def implications(
    table: Table, links: Associations, target: int, languages: Indices, visible: Mask, prior: Floats
) -> list[Floats]:
    """Summaries of the log-ratios of P(value | premise) to P(value), each values by languages."""
    strength = links.strength[:, target]
    order = np.argsort(-strength, kind="stable")
    features = order[np.argsort(~visible[:, order], axis=1, kind="stable")[:, :PREMISES]].T
    heard = visible[np.arange(len(languages)), features]  # premises by languages
    premises = np.where(heard, table.encoding.column[languages, features], -1)

    nothing = np.zeros_like(prior)  # a last column, for no premise
    pairs = np.hstack([links.pairs[table.encoding.span(target)], nothing])
    shares = (pairs + 2 * prior) / (pairs.sum(axis=0) + 2)
    ratios = np.log(shares / prior)
    surprise = (shares * ratios).sum(axis=0)[premises]
    telling = premises[surprise.argmax(axis=0), np.arange(len(languages))]
    each = ratios.take(premises, axis=1)  # values by premises by languages
    say = links.say[features, target] * heard
    weighted = np.einsum("vpl,pl->vl", each, say)
    return [
        each.sum(axis=1) / 4,
        weighted,
        weighted / (say.sum(axis=0) + 0.02),
        each.max(axis=1),
        each.min(axis=1),
        each[:, 0],
        ratios[:, telling],
        shares[:, telling],
    ]
