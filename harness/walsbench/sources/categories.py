"""Which columns hold categories, and so can be imputed or asked."""

import re
from collections import Counter
from collections.abc import Sequence

from walsbench.core.spelling import NUMBER, form_of, key
from walsbench.files.gaps import GAP, suspicion
from walsbench.files.guesses import guess_in
from walsbench.sources.options import SourceOptions, names_of
from walsbench.sources.source import FeatureCells, listings

_TICKS = {"x", "✓", "✔"}
"""A column of only these lists what is present, even in a small table."""
_PRESENT = {"1", "+", "y", "yes", "present", *_TICKS}
_COUNT = re.compile(r"1?[0-9]")
"""Such numbers are categories, as a number of cases is."""
_MANY = 10
_LISTED = 4
_MOST_VALUES = 200


def categorical(
    columns: Sequence[FeatureCells],
    values: Sequence[Counter[str]],
    languages: int,
    options: SourceOptions,
) -> tuple[list[int], list[str]]:
    """The columns whose values are categories, and why the others are not.

    A column with declared codes, or with guesses of ours, is never free text.
    """
    free, lists, kept = list[str](), list[str](), list[int]()
    present = _presence_only(columns, values, languages)
    for at, (column, counts) in enumerate(zip(columns, values, strict=True)):
        is_open = is_free_text(counts) or is_measurement(counts)
        if options.keeps(column.feature):
            kept.append(at)
        elif not column.labels and is_open and not _was_imputed(column, counts):
            free.append(column.feature.name)
        elif at in present or is_inventory(column):
            lists.append(column.feature.name)
        else:
            kept.append(at)
    reasons = {
        "Left out as prose, word forms or measurements, whose values hardly repeat": free,
        "Left out as lists of only what is present, with no absence to learn from": lists,
    }
    return kept, [f"{reason} --column feature=NAME keeps one." for reason in listings(reasons, 20)]


def _was_imputed(column: FeatureCells, counts: Counter[str]) -> bool:
    return any(
        text == GAP or guess_in(text) in counts for text in set(column.texts) - counts.keys()
    )


def is_free_text(counts: Counter[str]) -> bool:
    values = Counter({text: count for text, count in counts.items() if not suspicion(text)})
    total, once = values.total(), sum(count == 1 for count in values.values())
    if all(_COUNT.fullmatch(form_of(text)) for text in values):
        return once == total >= _MANY  # they number the rows
    return once > max(_MANY - 1, total / 2) or once == total > 6 or hardly_repeat(values)


def is_measurement(counts: Counter[str]) -> bool:
    """Whether it has only numbers, and many that are no small counts, however often one repeats."""
    numbers = [form_of(text) for text in counts if not suspicion(text)]
    large = sum(not _COUNT.fullmatch(x.lstrip("-")) for x in numbers)
    return large > max(_MANY, len(numbers) / 2) and all(map(NUMBER.fullmatch, numbers))


def is_inventory(column: FeatureCells) -> bool:
    """Whether the languages have so many values each that these are a list, as of phonemes."""
    if column.frequencies or isinstance(column.languages, range):
        return False
    cells = set(zip(column.languages, column.texts, strict=True))
    return len(cells) >= _LISTED * len(set(column.languages)) > 0


def hardly_repeat(values: Counter[str]) -> bool:
    """Whether the values mostly differ, and are too many or too long to be categories."""
    if len(values) < 0.75 * values.total():
        return len(values) > _MOST_VALUES
    words = sum(len(value.split()) for value in values)
    return len(values) >= _MANY or (len(values) >= 3 and words >= 4 * len(values))


def _presence_only(
    columns: Sequence[FeatureCells], values: Sequence[Counter[str]], languages: int
) -> set[int]:
    """The features that record only who has something, so that each gap would get that one value.

    That value is the feature's own name, or a mark of presence that the table hardly ever contrasts
    with another value, or anything if no feature at all has two values.
    """
    alone = Counter(form_of(text) for counts in values if len(counts) == 1 for text in counts)
    contrasted = Counter(form_of(text) for counts in values if len(counts) > 1 for text in counts)
    marks = {mark for mark in _PRESENT if alone[mark] >= max(1, _MANY * contrasted[mark])}
    single = {at: min(x) for at, x in enumerate(values) if len(x) == 1 and x.total() < languages}
    named = {at for at, text in single.items() if key(text) in names_of(columns[at].feature)}
    marked = {at for at, text in single.items() if form_of(text) in marks or not contrasted}
    cells = sum(values[at].total() for at in marked)
    if cells < max(_MANY, 3 * len(marked)):  # a few languages agree in most things by chance
        ticked = {at for at in marked if form_of(single[at]) in _TICKS & marks}
        marked = {at for at in ticked if values[at].total() > 2}
    universal = {at: min(x) for at, x in enumerate(values) if len(x) == 1 and at not in single}
    if len(named) > 2:
        marked |= named | {
            at for at, x in universal.items() if key(x) in names_of(columns[at].feature)
        }
    if len(marked) > max(2, len(values) / 2):  # an inventory, with a sound that all have
        marked |= {at for at, x in universal.items() if form_of(x) in marks or not contrasted}
    return marked
