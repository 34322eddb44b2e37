"""A typological profile as a table, for `text predict` and `text profile`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from walsbench import Task, toolkit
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


def show_profile(tables: Sequence[Table], format: str) -> None:
    """In the terminal, the profile of one file has its name in the title and not in each row."""
    profile, *others = tables
    if format == "table" and len(files := {row["file"] for row in profile.rows}) == 1:
        columns = [column for column in profile.columns if column.key != "file"]
        profile = replace(profile, title=f"{profile.title} of {files.pop()}", columns=columns)
    toolkit.show([profile, *others], format)
