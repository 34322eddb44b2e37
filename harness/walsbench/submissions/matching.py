"""From what a submission writes to the task's languages, features and values."""

from collections.abc import Iterable

from walsbench.core.spelling import key
from walsbench.core.task import UNKNOWN, Task
from walsbench.datasets.roster import Roster
from walsbench.files import sigtyp_cells
from walsbench.files.gaps import suspicion
from walsbench.files.sigtyp_cells import Cell

NO_SUCH_FEATURE = -1
NO_SUCH_LABEL = UNKNOWN - 1

Item = str | tuple[str, str]
"""The text between two bars, or a table's feature and value."""


class Meanings(dict[Item, tuple[int, ...]]):
    """Each spelling's feature index and value number (or several such pairs), parsed once."""

    def __init__(self, task: Task) -> None:
        self.task = task
        ids = {key(x.id): at for at, x in enumerate(task.features) if x.id}
        self.features = ids | {key(x.name): at for at, x in enumerate(task.features)}
        self.strangers: list[str] = []
        """The names that are no feature's. The one at `n` has the index `NO_SUCH_FEATURE - n`."""

    def __missing__(self, item: Item) -> tuple[int, ...]:
        if isinstance(item, str):
            parsed = sigtyp_cells.parse(item, self.features)
        else:
            parsed = [sigtyp_cells.parse_value(*item)]
        self[item] = tuple(number for cell in parsed for number in self._pair(cell))
        return self[item]

    def as_labels(self, items: Iterable[tuple[str, str]]) -> dict[Item, tuple[int, ...]]:
        """What a table's bare numbers mean if it answers by label throughout, or else nothing.

        Where a feature has the labels `2`, `3` and `many`, only the rest of the file can tell the
        label `2` from the value number 2.
        """
        bare, has_words = dict[Item, tuple[int, ...]](), False
        for item in items:
            (feature, number), text = self[item], item[1].removesuffix(".0")
            if feature > NO_SUCH_FEATURE and number >= 0:
                if (labelled := self._labelled(feature, text)) is None:
                    return {}
                has_words |= not text.isdecimal()
                bare[item] = feature, labelled
        return bare if has_words else {}

    def _pair(self, cell: Cell) -> tuple[int, int]:
        at = self.features.get(key(cell.feature))
        if at is None:
            self.strangers.append(cell.feature)
            return NO_SUCH_FEATURE - (len(self.strangers) - 1), UNKNOWN
        if not cell.label:
            return at, UNKNOWN if cell.number is None else cell.number
        if cell.number is not None and self.task.features[at].labels.get(cell.number) == cell.label:
            return at, cell.number
        text = cell.label if cell.number is None else f"{cell.number} {cell.label}"
        if (number := self._labelled(at, text)) is not None:  # such as the label `2 genders`
            return at, number
        if cell.number is not None:
            return at, cell.number
        return at, UNKNOWN if suspicion(text) else NO_SUCH_LABEL

    def _labelled(self, at: int, text: str) -> int | None:
        """The number of the value with this label."""
        feature = self.task.features[at]
        numbers = [number for number, label in feature.labels.items() if label == text]
        numbers = numbers or [n for n, label in feature.labels.items() if key(label) == key(text)]
        if len(numbers) > 1:
            raise ValueError(f"several values of {feature.name} are {text!r}: give a number")
        return numbers[0] if numbers else None


class Languages:
    """Finds a row's language by its code, or else by its name."""

    def __init__(self, task: Task) -> None:
        self.task, self.roster = task, Roster(task.languages)
        self.found: dict[tuple[str, str, str], int | None] = {}

    def find(self, spelling: tuple[str, str, str]) -> int | None:
        """From code, name and family, the task's index, if any. Raises `ValueError` if in doubt."""
        if spelling not in self.found:
            self.found[spelling] = self._find(*spelling)
        return self.found[spelling]

    def _find(self, code: str, name: str, family: str) -> int | None:
        languages, roster = self.task.languages, self.roster
        coded = roster.coded(code)
        if coded is None and name:  # beside a name, `Abu` can only be a code
            coded = roster.coded(code.lower())
        if coded is not None and name in ("", languages[coded].name):
            return coded
        named = roster.named(name or code)
        if coded is not None:
            if named and coded not in named:
                raise ValueError(
                    f"{name} has the code {languages[named[0]].code!r} in this task, and {code!r} "
                    f"is {languages[coded].name}. Use the task's codes, which are not ISO 639-3"
                )
            return coded
        if len(named) > 1:
            named = [at for at in named if key(languages[at].family) == key(family)] or named
            named = [at for at in named if self.task.asked[at].any()] or named
        if len(named) > 1:
            codes = " and ".join(repr(languages[at].code) for at in named[:2])
            raise ValueError(f"{name or code!r} is the name of both {codes}: add a column of codes")
        return named[0] if named else None if code else roster.codes.get(name)
