"""The public `impute`."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from walsbench.imputing.reading import read_joined
from walsbench.imputing.result import Imputation
from walsbench.imputing.steps import Options, fill
from walsbench.plugins.calling import generators_restored
from walsbench.plugins.registry import SystemLike, configured, find
from walsbench.sources.options import listed
from walsbench.sources.reading import SourceLike
from walsbench.sources.source import Source


@generators_restored()
def impute(
    source: "SourceLike | Source",
    system: SystemLike = "stacked",
    *,
    languages: str | Collection[str] = (),
    features: str | Collection[str] = (),
    with_: "SourceLike | Source | Sequence[SourceLike | Source]" = (),
    map: str | Collection[str] | Mapping[str, str] = (),
    all_features: bool = False,
    min_probability: float = 0,
    without: str | Collection[str] = (),
    everywhere: bool = False,
    draws: int = 0,
    labels: bool = False,
    explain: bool = False,
    review: bool = False,
    ask_next: int = 0,
    seed: int = 0,
    **reading: Any,
) -> Imputation:
    """Fill the gaps of whatever `read_source` reads, whose options `reading` passes on.

    `languages` and `features` select cells by code or name, and the rest still serve as evidence.
    `with_` names other databases to draw on, and `all_features` predicts their features too.
    `map` matches the source's own values with theirs, as in `Tone:yes=2,3`. `without` withholds
    `genealogy` or `geography`. `everywhere` fills a gap even where the feature seems not to apply.
    `draws` asks for that many tables drawn at random, with the names of the values if `labels`.
    `explain` puts the evidence for each prediction into its `Note`. `review` also predicts every
    observed cell without it, to find coding errors. `ask_next` lists that many features to find out
    for each language.

    >>> welsh = impute("wals", languages="Welsh")
    >>> welsh.cells.query("Status == 'predicted'")[["Parameter_Name", "Value_Name", "Probability"]]
    """
    options = Options(
        features=listed(features),
        min_probability=min_probability,
        without=listed(without),
        everywhere=everywhere,
        draws=draws,
        labels=labels,
        explain=explain,
        review=review,
        ask_next=ask_next,
        seed=seed,
    )
    others = with_ if isinstance(with_, list | tuple) else [with_]
    loaded = configured(system, find(system, seed), None, {})
    joined = read_joined(source, others, listed(languages), all_features, map=map, **reading)
    return Imputation(fill(joined, loaded, options))
