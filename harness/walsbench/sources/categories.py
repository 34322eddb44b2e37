"""Which columns hold categories, and so can be imputed or asked."""

import re
from collections import Counter
from collections.abc import Sequence

from walsbench.core.spelling import form_of, key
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
        if options.keeps(column.feature):
            kept.append(at)
        elif not column.labels and _is_free_text(counts) and not _was_imputed(column, counts):
            free.append(column.feature.name)
        elif at in present:
            lists.append(column.feature.name)
        else:
            kept.append(at)
    reasons = {
        "Left out as prose, word forms or measurements, whose values hardly repeat": free,
        "Left out as lists of only what is present, with no absence to learn from": lists,
    }
    return kept, [f"{reason} --column feature=NAME keeps one." for reason in listings(reasons, 20)]


def _was_imputed(column: FeatureCells, counts: Counter[str]) -> bool:
    return any(text == GAP or guess_in(text) in counts for text in set(column.texts))


def _is_free_text(counts: Counter[str]) -> bool:
    values = Counter({text: count for text, count in counts.items() if not suspicion(text)})
    total, once = values.total(), sum(count == 1 for count in values.values())
    if all(_COUNT.fullmatch(form_of(text)) for text in values):
        return once == total >= _MANY  # they number the rows
    return once > max(_MANY - 1, total / 2) or once == total > 6 or hardly_repeat(values)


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
    return marked | named if len(named) > 2 else marked
