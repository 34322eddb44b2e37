"""A typological profile as a table, for `text predict` and `text profile`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from numpy.typing import NDArray

from walsbench import Task
from walsbench.toolkit import Column, Table

_COLUMNS = ("file", "line", "feature", "feature_name", "value", "value_name", "probability")


def profile_rows(
    table: Task, features: Iterable[int], probabilities: NDArray[Any], place: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    """The likeliest value of each of these features."""
    shares = probabilities.tolist()
    for at in features:
        feature, own = table.features[at], shares[table.encoding.span(at)]
        value = list(feature.labels)[own.index(max(own))]
        yield place | {
            "feature": feature.id,
            "feature_name": feature.name,
            "value": value,
            "value_name": feature.labels[value],
            "probability": round(max(own), 4),
        }


def profile_table(rows: Sequence[dict[str, Any]], per_line: bool = False) -> Table:
    columns = [Column(key, key.replace("_", " ")) for key in _COLUMNS if per_line or key != "line"]
    return Table("Typological profile", columns, rows)
