"""What the user says of a source."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from walsbench.core import errors
from walsbench.core.errors import UsageError
from walsbench.core.spelling import form_of, key
from walsbench.core.task import Feature
from walsbench.files.headings import ROLES
from walsbench.files.table import LAYOUTS


@dataclass(frozen=True)
class SourceOptions:
    """The keywords of `read_source`."""

    ignore: Sequence[str]
    unknown: Sequence[str]
    value: Sequence[str]
    exact: bool
    layout: str | None
    columns: Sequence[tuple[str, str]]

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise errors.unknown("layout", str(self.layout), LAYOUTS)
        if both := set(self.unknown) & set(self.value):
            raise UsageError(f"{min(both)!r} cannot be both --unknown and --value.")

    @property
    def ignored(self) -> set[str]:
        return set(map(key, self.ignore))

    @property
    def form(self) -> Callable[[str], str]:
        """What the spellings of one value have in common."""
        return str.strip if self.exact else form_of

    def verdict(self, text: str, feature: Feature) -> str:
        """What the user has called a feature's text: `value`, `gap here`, `gap` or nothing."""
        form = self.form

        def here(marks: Sequence[str]) -> bool:
            pairs = (mark.split("=", 1) for mark in marks if "=" in mark)
            return any(
                key(x) in names_of(feature) and form(mark) == form(text) for x, mark in pairs
            )

        if here(self.unknown):
            return "gap here"
        if here(self.value) or form(text) in map(form, self.value):
            return "value"
        return "gap" if form(text) in map(form, self.unknown) else ""

    def ignores(self, feature: Feature) -> bool:
        return not self.ignored.isdisjoint(names_of(feature))

    def keeps(self, feature: Feature) -> bool:
        """Whether the user has said that this is a feature, whatever its values look like."""
        return any(role == "feature" and key(x) in names_of(feature) for role, x in self.columns)


def names_of(feature: Feature) -> set[str]:
    return {key(name) for name in (feature.name, feature.id) if name}


def listed(names: str | Iterable[str]) -> list[str]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(map(str, names))


def role_pairs(column: str | Iterable[str] | Mapping[str, str]) -> list[tuple[str, str]]:
    """From `ROLE=HEADING`, or from headings by role."""
    texts = map("=".join, column.items()) if isinstance(column, Mapping) else listed(column)
    pairs = []
    for role, sign, heading in (text.partition("=") for text in texts):
        if not sign:
            raise UsageError(f"--column takes ROLE=HEADING, such as feature={role}.")
        if (role := role.strip().lower()) not in ROLES:
            raise errors.unknown("role", role, ROLES)
        pairs.append((role, heading.strip()))
    return pairs
