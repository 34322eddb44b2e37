"""Reading a grammar from a translation: `text profile`, the source `translations` and `aligned`."""

import gzip
import json
import os
import re
import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

import walsbench
from support import ROOT, write
from walsbench import UNKNOWN, InputError, toolkit
from walsbench_systems.aligned.bibles import read_bible
from walsbench_systems.aligned.figures import measure
from walsbench_systems.aligned.profiles import profile
from walsbench_systems.aligned.translation import of_bible

MARK = slice(24_284, 24_962)
NO_DOMINANT_ORDER = 3
ORDERS = ("83A", "85A", "86A", "88A")


@pytest.fixture(scope="module")
def lines(data):
    return lambda name: (
        gzip.decompress((data / f"ebible/{name}.txt.gz").read_bytes()).decode().split("\n")
    )


@pytest.fixture
def mark(lines):
    """Write eBible's file with Mark alone, whose verses `change` may alter."""

    def written(name, change=lambda verses: verses):
        write(f"{name}.txt", "\n" * MARK.start + "\n".join(change(lines(name)[MARK])))
        return f"{name}.txt"

    return written


def names(result, ids=ORDERS):
    by_id = {row["feature"]: row["value_name"] for row in result.values}
    return [by_id[id] for id in ids]


def probabilities(result):
    return {row["feature"]: row["probability"] for row in result.values}


def test_japanese_is_read_without_spaces_and_explained(cli, lines, mark):
    call = ("text", "profile", mark("jpn1965"), "--explain", "--format", "json")
    rows = json.loads(cli(*call).stdout)
    values = {row["feature"]: row["value_name"] for row in rows if row.get("value_name")}
    assert [values[id] for id in ORDERS] == [
        "OV",
        "Postpositions",
        "Genitive-Noun",
        "Demonstrative-Noun",
    ]
    assert (values["81A"], values["87A"]) == ("SOV", "Adjective-Noun")
    assert "144D" not in values  # of SVO languages only

    evidence = [row.get("evidence") or "" for row in rows]
    at = next(
        at for at, x in enumerate(evidence) if x.startswith("the object comes before the verb")
    )
    usual, cases = map(int, re.findall(r"\d+", evidence[at]))
    assert 0.85 * cases < usual <= cases > 100
    assert any(re.search("objects have the ending “-を”", x) for x in evidence)
    for row in rows[at + 1 : at + 4]:
        plain, marked = re.subn(r"\[(.+?) ‘\w+’\]", r"\1", row["example"])
        assert marked == 2 and row["place"].startswith("MRK ")
        assert any(plain.strip("… ") in verse for verse in lines("jpn1965")[MARK])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hauulb", ["VO", "Prepositions", "Noun-Genitive"]),
        ("cha", ["VO", "Prepositions", "Noun-Genitive"]),
        ("dif", ["OV"]),
    ],
)
def test_known_languages_come_out_right(mark, name, expected):
    assert names(profile(mark(name)), ORDERS[: len(expected)]) == expected


def test_a_pronoun_beside_a_noun_is_not_taken_for_its_case(data):
    result = profile(data / "ebible/hauulb.txt.gz", explain=True, all_features=True)
    statements = "\n".join(finding.statement for finding in result.evidence)
    assert "nothing was found that clearly marks transitive subjects" in statements
    assert "nouns with “my” have the ending “-na”" in statements


def test_words_in_reverse_give_the_opposite_orders(mark):
    backwards = mark("hauulb", lambda verses: [" ".join(x.split()[::-1]) for x in verses])
    assert names(profile(backwards), ORDERS[:3]) == ["OV", "Postpositions", "Genitive-Noun"]


def test_grambank_has_features_of_its_own(mark):
    result = profile(mark("hauulb"), database="grambank")
    assert names(result, ("GB074", "GB075", "GB133")) == ["present", "absent", "absent"]


def test_less_text_answers_less_and_less_surely(mark):
    whole = probabilities(profile(mark("hauulb")))
    everything = probabilities(profile(mark("hauulb"), all_features=True))
    short = probabilities(profile(mark("hauulb", lambda verses: verses[:130])))
    assert "83A" in short and len(short) < len(whole) < len(everything) / 2
    assert np.mean([short[id] - whole[id] for id in short.keys() & whole.keys()]) < 0


def as_usfm(references, verses):
    text = "\ufeff\\id MRK A test\n\\h Markus\n\\mt1 Markus\n\\ip Before the text.\n"
    for reference, verse in zip(references, verses, strict=True):
        chapter, number = reference.split()[1].split(":")
        if number == "1":
            text += f"\\c {chapter}\n\\s1 A heading\n\\r (Luka 3:1)\n\\p\n"
        first, _, rest = verse.partition(" ")
        note = f"\\f + \\fr {chapter}:{number} \\ft A note\non two lines.\\f*"
        word = f'\\zaln-s |x-lemma="a"\\*\\+w {first}|strong="G1"\\+w*\\zaln-e\\*'
        text += f"\\v {number} \\wj {word}{note}\n\\q1 {rest}\\wj*\n" if verse else ""
    return text.replace("\n", "\r\n")


def test_usfm_gives_the_same_verses_as_ebibles_file(lines, mark, tmp_path):
    write("books/41MRK.SFM", as_usfm(lines("vref")[MARK], lines("hauulb")[MARK]).encode())
    write("books/Settings.xml", "<x/>")
    write("books/99GLO.SFM", "\\id GLO\n\\c 1\n\\v 1 A glossary")
    assert read_bible([tmp_path / "books"]) == read_bible([tmp_path / mark("hauulb")])
    assert names(profile("books"), ["83A"]) == ["VO"]
    with pytest.raises(InputError, match="MRK 1:1 is in an earlier file too"):
        profile(["books", "hauulb.txt"])


def test_joined_verses_and_other_numberings_are_left_out(tmp_path):
    write("a.usfm", "\\id MAT\n\\c 1 \\v 1-2 both \\v 3a three \\v 3b more \\v 99 none")
    psalm = "".join(f"\\v {number} sung " for number in range(1, 9))  # in Hebrew it has nine
    write("b.usfm", f"\\id PSA\n\\c 3 {psalm} \\c 117 \\v 1 one \\v 2 two")
    write("c.txt", "first\n<range>\nthird\n")
    assert list(read_bible([tmp_path / "a.usfm"]).items()) == [(23_215, "three more")]
    assert list(read_bible([tmp_path / "b.usfm"]).values()) == ["one", "two"]
    assert read_bible([tmp_path / "c.txt"]) == {2: "third"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda verses: verses[:30], "too little text: 30 usable lines"),
        (lambda verses: [], "too little text: 0 usable lines"),
        (lambda verses: verses[1:], "its lines do not align"),
        (
            lambda verses: verses[:370] + verses[371:],
            r"from about MRK (9|10):\d+, many lines do not",
        ),
        (lambda verses: ["… !"] * len(verses), "holds no text"),
        (lambda verses: ["a"] * len(verses), "its lines do not align"),
        (lambda verses: verses * 30, "neither USFM nor eBible's file"),
    ],
)
def test_a_text_that_cannot_be_read_gets_no_profile(cli, mark, change, message):
    result = cli("text", "profile", mark("hauulb", change), status=1)
    assert re.search(message, " ".join(result.stderr.split())) and not result.stdout


@pytest.fixture
def parallel(lines):
    write("own.txt", "\n".join(lines("jpn1965")[MARK][:250]))
    write("english.txt", "\n".join(lines("engbsb")[MARK][:250]))


def test_any_text_is_read_beside_its_english(parallel, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / ".tools/english")
    if not find_spec("en_core_web_sm") and not os.environ.get("WALSBENCH_REQUIRE_DATA"):
        pytest.skip("needs spaCy's English model")
    result = profile("own.txt", english="english.txt", explain=True)
    assert names(result, ORDERS[:2]) == ["OV", "Postpositions"]
    assert result.evidence[0].examples[0][0].startswith("line ")


def test_english_needs_spacy_and_as_many_lines(cli, parallel, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    call = ("text", "profile", "own.txt", "--english", "english.txt")
    assert "walsbench[english]" in cli(*call, status=1).stderr
    write("english.txt", "One line.")
    assert "has 250 lines" in cli(*call, status=1).stderr


def test_the_language_adds_what_is_recorded_and_what_is_expected(mark, monkeypatch):
    impute = walsbench.impute
    monkeypatch.setattr(walsbench, "impute", lambda *x, **y: impute(*x, "frequency", **y))
    alone = profile(mark("dif"), all_features=True)
    joined = probabilities(profile(mark("dif"), language="Diyari", all_features=True))
    wals = walsbench.read_source("wals").task
    row = wals.known[[x.name for x in wals.languages].index("Diyari")]
    recorded = {x.id for x, value in zip(wals.features, row, strict=True) if value != UNKNOWN}
    assert {id for id in joined if joined[id] == 1} >= recorded > {"81A"}
    assert probabilities(alone)["81A"] < 1


def test_the_table_is_what_the_program_measures(data):
    """Dieri's row is from its Gospels and Acts, which the sample has, and a few more verses."""
    table, path = toolkit.translations(), data / "ebible/dif.txt.gz"
    figures = measure(of_bible(read_bible([path]), path).alignment)
    assert tuple(figures) == table.names
    distances = (
        abs(table.figures - list(figures.values())) / (table.figures.std(axis=0) + 1e-3)
    ).mean(axis=1)
    assert table.isos[distances.argmin()] == "dif" and distances.min() < 0.15


def test_the_table_is_a_source(data):
    task = walsbench.read_source("translations").task
    at = [x.name for x in task.features].index("In translation, place of the object")
    labels = {
        x.name: task.features[at].labels[n]
        for x, n in zip(task.languages, task.known[:, at], strict=True)
    }
    assert (labels["Japanese"], labels["Hausa"]) == ("mostly before", "mostly after")
    assert len(task.languages) > 800


def test_aligned_learns_from_the_tasks_cells_alone(real_task):
    """With OV and VO swapped in the task, it gives the swapped answers."""
    is_order = np.array([x.name == "Order_of_Object_and_Verb" for x in real_task.features])
    task = real_task.select(np.ones(len(real_task.languages), bool), is_order)
    has_text = toolkit.translations().rows_of(task) >= 0
    in_turn = np.arange(len(has_text)) % 4 == 0
    task = replace(task, asked=np.zeros_like(task.asked)).hide((has_text & in_turn)[:, None])
    swap = np.array([0, 2, 1, 3, UNKNOWN], np.int32)
    system = walsbench.load_system("aligned")
    for known, gold in ((task.known, task.gold), (swap[task.known], swap[task.gold])):
        answers = system.predict(replace(task, known=known).blind(), walsbench.Context()).values
        assert (answers == gold)[task.asked & (gold != NO_DOMINANT_ORDER)].mean() > 0.85


def test_aligned_is_unconstrained_and_skips_a_task_without_texts(demo):
    system = walsbench.load_system("aligned")
    assert system.resources and "no language" in system.skip_reason(demo)
