"""A submission gives the same answers in every format, and may give probabilities."""

import gzip
import io
import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import walsbench
from support import ANSWERS, BLINDED, HEADER, write
from walsbench import InputError
from walsbench.core.limits import LIMITS
from walsbench.submissions.reading import SubmissionReader

CELLS = [
    ("xxx", "Order", 1),
    ("xxx", "Tone", 1),
    ("yyy", "Order", 2),
    ("zzz", "Indefinite_Articles", 2),
    ("zzz", "Order", 1),
    ("zzz", "Tone", 1),
]
RIGHT = [value for _, _, value in CELLS]


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).encode()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def json_lines(objects):
    return "\n".join(map(json.dumps, objects)).encode()


FORMATS = {
    "gzip": gzip.compress(ANSWERS.encode()),
    "xlsx": workbook([("language", "feature", "value"), *CELLS]),
    "xlsx in the task's format": workbook(x.split("\t") for x in ANSWERS.splitlines()),
    "JSON lines": json_lines({"language": x, "feature": y, "value": n} for x, y, n in CELLS),
    "JSON lines by language": json_lines(
        {"wals_code": code, "features": {y: n for x, y, n in CELLS if x == code}}
        for code in ("xxx", "yyy", "zzz")
    ),
    "the blinded file, filled in": BLINDED.replace("?", "{}").format(1, 1, 2, 1, 1, 2).encode(),
    "placeholders": table("language,feature,value,prediction", [(x, y, 0, n) for x, y, n in CELLS]),
    "as NumPy saves numbers": table(
        "language,feature,value", [(x, y, f"{n:e}") for x, y, n in CELLS]
    ),
    "row numbers": table("id,language,feature,value", [(n, *x) for n, x in enumerate(CELLS)]),
    "transposed": b",xxx,yyy,zzz\nOrder,1,2,1\nTone,1,NA,1\nIndefinite_Articles,,,2\n",
}


@pytest.fixture
def parse(tiny):
    reader = SubmissionReader(walsbench.load_task(tiny))
    return lambda data: reader.parse(data, "entry")


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_same_marks_whatever_the_name(tiny, format):
    file = write("entry", FORMATS[format])
    assert walsbench.score(file, tiny, by="cell")["predicted"].tolist() == RIGHT
    assert walsbench.validate(file, tiny).empty


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (FORMATS["gzip"][:-9], "entry: a damaged gzip file"),
        (FORMATS["xlsx"][:-99], "entry: not an xlsx workbook"),
        (FORMATS["JSON lines"][:-1], "entry:6: not JSON lines"),
        (b"feature,value\nOrder,1\n", "entry: no column names the languages"),
        (b"language,feature,value,probability\nxxx,Order,1,70\n", "entry:2: the probability '70'"),
    ],
)
def test_a_damaged_file_is_named(parse, data, cause):
    with pytest.raises(InputError, match=cause):
        parse(data)


def test_a_gzip_file_is_held_to_what_it_unpacks_to(parse, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes in a submission", 1000)
    with pytest.raises(InputError, match="limit is 1,000 bytes"):
        parse(gzip.compress(ANSWERS.encode() * 20))


@pytest.mark.parametrize(
    ("labels", "answers", "numbers"),
    [
        (["2 genders", "3 genders", "none"], ["2 genders", "3 Genders", "2"], [1, 2, 2]),
        (["2", "3", "many"], ["2", "3", "many"], [1, 2, 3]),
        (["2", "3", "many"], ["2", "3", "1"], [2, 3, 1]),
        (["2", "3", "many"], ["2", "3", "2"], [2, 3, 2]),
    ],
)
def test_a_label_wins_over_its_leading_number(labels, answers, numbers):
    def rows(prefix, values):
        return HEADER + "".join(f"{prefix}{n}\t\t\t\t\t\t\tG={x}\n" for n, x in enumerate(values))

    write("t/train.csv", rows("a", [f"{n} {x}" for n, x in enumerate(labels, 1)]))
    write("t/test_blinded.csv", rows("b", "???"))
    data = table("language,G", [(f"b{n}", x) for n, x in enumerate(answers)])
    reader = SubmissionReader(walsbench.load_task("t"))
    assert reader.parse(data, "entry").answers.tolist() == numbers


def with_probabilities(first):
    """The rows for `xxx`'s order, and then a sure answer for every other cell."""
    rows = [("xxx", "Order", *x) for x in first] + [(*x, 1) for x in CELLS[1:]]
    return table("language,feature,value,probability", rows)


@pytest.mark.parametrize(
    ("rows", "answer", "expected", "faults"),
    [
        ([(1, 0.3), ("VO", 0.7)], 2, {1: 0.3, 2: 0.7}, []),
        ([(2, 0.5), (1, 0.5), (1, 0.5)], 1, {1: 0.5, 2: 0.5}, []),
        ([(1, 0.8)], 1, {1: 0.8, 2: 0.2}, []),
        ([(1, 0.6), (2, 0.9)], 2, {1: 0.4, 2: 0.6}, ["probabilities"]),
        ([(1, "")], 1, None, ["no probability"]),
    ],
)
def test_probabilities(parse, rows, answer, expected, faults):
    answers, found, distributions = parse(with_probabilities(rows))
    assert answers.tolist() == [answer, *RIGHT[1:]] and [x.kind for x in found] == faults
    first = distributions and {n: p for cell, n, p in zip(*distributions, strict=True) if not cell}
    assert first == (expected and pytest.approx(expected))


@given(st.lists(st.tuples(st.integers(0, 3), st.floats(0, 1)), min_size=1, max_size=5))
def test_the_probabilities_of_each_cell_sum_to_one(parse, rows):
    cell, _, probability = parse(with_probabilities(rows)).probabilities
    assert np.bincount(cell, probability) == pytest.approx([1] * len(CELLS))


def test_answers_under_an_unknown_heading_beside_placeholders_are_not_missed(parse):
    def beside_ones(heading, texts):
        rows = [(x, y, 1, text) for (x, y, _), text in zip(CELLS, texts, strict=True)]
        return parse(table(f"language,feature,value,{heading}", rows)).answers.tolist()

    assert beside_ones("pred", RIGHT) == RIGHT
    with pytest.raises(InputError, match="If 'mine' holds the answers"):
        beside_ones("mine", RIGHT)
    assert beside_ones("domain", [feature == "Tone" for _, feature, _ in CELLS]) == [1] * 6


def test_a_tar_archive_is_called_one(parse, tiny):
    with pytest.raises(InputError, match="a tar archive"):
        parse(Path(shutil.make_archive("runs", "gztar", tiny)).read_bytes())
