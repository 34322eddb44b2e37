"""From what a submission writes to the task's languages, features and values."""

from functools import cached_property

from walsbench.formats import cells
from walsbench.formats.cells import Cell, key
from walsbench.formats.predictions import Answers, Item
from walsbench.tasks.model import UNKNOWN, Task

NO_SUCH_FEATURE = -1
NO_SUCH_LABEL = UNKNOWN - 1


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
            parsed = cells.parse(item, self.features)
        else:
            parsed = [cells.parse_value(*item)]
        self[item] = tuple(number for cell in parsed for number in self._pair(cell))
        return self[item]

    def _pair(self, cell: Cell) -> tuple[int, int]:
        at = self.features.get(key(cell.feature))
        if at is None:
            self.strangers.append(cell.feature)
            return NO_SUCH_FEATURE - (len(self.strangers) - 1), UNKNOWN
        if cell.number is not None or not cell.label:
            return at, UNKNOWN if cell.number is None else cell.number
        labels = self.task.features[at].labels.items()
        numbers = [number for number, label in labels if label == cell.label]
        numbers = numbers or [number for number, label in labels if key(label) == key(cell.label)]
        if len(numbers) > 1:
            raise ValueError(f"several values of {cell.feature} are {cell.label!r}: give a number")
        return at, numbers[0] if numbers else NO_SUCH_LABEL


class Languages:
    """Finds a row's language by its code, or else by its name."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.codes = {language.code: at for at, language in enumerate(task.languages)}
        self.found: dict[tuple[str, str, str], int | None] = {}

    def find(self, row: Answers) -> int | None:
        """The language's index, if it is the task's. Raises `ValueError` if that is in doubt."""
        spelling = (row.code, row.name, row.family)
        if spelling not in self.found:
            self.found[spelling] = self._find(*spelling)
        return self.found[spelling]

    @cached_property
    def _names(self) -> dict[str, list[int]]:
        names: dict[str, list[int]] = {}
        for at, language in enumerate(self.task.languages):
            names.setdefault(key(language.name), []).append(at)
        names.pop("", None)
        return names

    def _find(self, code: str, name: str, family: str) -> int | None:
        languages = self.task.languages
        coded = self.codes.get(code, self.codes.get(code.lower()))
        if coded is not None and name in ("", languages[coded].name):
            return coded
        named = self._names.get(key(name or code), [])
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
        return named[0] if named else None if code else self.codes.get(name)
