"""Every piece of advice in a refusal works when it is followed."""

import re
from collections.abc import Iterator

from hypothesis import given, settings
from hypothesis import strategies as st

from sources.tables import long, save, survey, turned
from walsbench import InputError, read_source

MARKS = ["-", "*", "=", "NA", "N/A", "null", "-1", "999", "#REF!", "03-Jan", "missing", "x?", ""]
LONG = {"language": "Tongue", "feature": "Item", "value": "State"}
SHAPES = {
    "plain": list,
    "a row of sums": lambda rows: [*rows, ["Gesamt", "", 13, 13, 13, 13]],
    "a row of weights": lambda rows: [rows[0], ["Gewicht", "", 7, 7, 7, 7], *rows[1:]],
    "a repeated ID": lambda rows: [[min(n, 15) or "ID", *row] for n, row in enumerate(rows)],
    "transposed": lambda rows: turned([["", *rows[0][1:]], *rows[1:]]),
    "long": long,
    "long, under other headings": lambda rows: long(rows, LONG.values()),
    "only pairs": lambda rows: [["Language", "Sound"], *(x[:2] for x in long(rows)[1:])],
    "only word forms": lambda rows: [["Language", "Form"], *([x[0], x[0][::-1]] for x in rows[1:])],
}


def advice_in(message: str, shape: str) -> Iterator[dict[str, list[str] | str]]:
    """Each way forward that a message offers, as keywords."""
    if marks := re.findall(r":\d+: '(.*?)' in .* looks like", message):
        yield from ({option: marks} for option in re.findall(r"--(unknown|value) MARK", message))
    yield from ({"layout": x} for x in re.findall(r"--layout (\w+)", message))
    yield from ({"ignore": [x]} for x in re.findall(r"--ignore '(.*?)'", message))
    if "--column language=HEADING, feature" in message and "other headings" in shape:
        yield {"column": list(map("=".join, LONG.items()))}
    if left_out := re.search(r": (\w+)[^:]*\. --column feature=NAME", message):
        yield {"column": [f"feature={left_out[1]}"]}


def follow(file, shape, options, seen):
    try:
        read_source(file, **options)
    except InputError as error:
        assert str(error) not in seen, options
        ways = list(advice_in(str(error), shape))
        assert ways, error
        for way in ways:
            more = {x: [*options.get(x, ()), *y] for x, y in way.items() if x != "layout"}
            follow(file, shape, options | way | more, {*seen, str(error)})


@settings(max_examples=120)
@given(
    st.sampled_from(list(SHAPES)),
    st.lists(st.tuples(st.integers(1, 16), st.integers(2, 5), st.sampled_from(MARKS)), max_size=5),
)
def test_following_any_advice_ends_in_a_table(shape, edits):
    rows = survey()
    for row, column, mark in edits:
        rows[row][column] = mark
    follow(save(SHAPES[shape](rows)), shape, {}, set())
