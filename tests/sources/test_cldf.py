import json
import shutil
from pathlib import Path

import pytest

import walsbench
from walsbench import UNKNOWN, InputError, read_source
from walsbench.limits import LIMITS

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"


def dataset(**tables):
    """A dataset without metadata, in CLDF's default columns."""
    Path("db").mkdir()
    for name, text in tables.items():
        Path("db", f"{name}.csv").write_text(text.strip() + "\n", encoding="utf-8")
    return "db"


def cells(source):
    task = source.task
    return {
        (language.code, feature.id): source.spellings[column][task.known[row, column]]
        for row, language in enumerate(task.languages)
        for column, feature in enumerate(task.features)
        if task.known[row, column] != UNKNOWN
    }


def test_wals_has_its_own_numbers_and_the_later_language_table(data):
    task = read_source("wals").task
    assert task.known.shape == (2662, 192) and (task.known != UNKNOWN).sum() == 76_475
    row = [x.code for x in task.languages].index("nan")
    column = [x.id for x in task.features].index("81A")
    nandi, order = task.languages[row], task.features[column]
    assert (nandi.name, nandi.iso, nandi.macroarea) == ("Nandi", "kln", "Africa")
    assert (order.area, task.known[row, column], order.labels[3]) == ("Word Order", 3, "VSO")


def test_a_coded_question_mark_is_no_value(data):
    source = read_source(data / "ewave" / "StructureDataset-metadata.json")
    assert set(cells(source).values()) == {("A",), ("B",), ("C",), ("D",), ("X",)}
    assert len(cells(source)) == 18_095 - 1053


def test_cells_with_several_values_keep_them_all(data):
    source = read_source(data / "apics")
    assert sum(len(cell) > 1 for cell in cells(source).values()) == 1317
    assert "1,317 cells hold several values" in source.notes[0]


def test_grambank_has_zero_as_a_value_and_isolates_in_no_family():
    folder = dataset(
        values="ID,Language_ID,Parameter_ID,Value,Code_ID\n"
        "1,a,GB1,0,GB1-0\n2,b,GB1,1,GB1-1\n3,c,GB1,?,\n4,d,GB1,,",
        languages="ID,Name,Family_name\na,A,Uralic\nb,B,\nc,C,\nd,D,uralic",
        codes="ID,Parameter_ID,Name,Description\nGB1-0,GB1,0,absent\nGB1-1,GB1,1,present",
    )
    task = read_source(folder).task
    assert task.known[:, 0].tolist() == [0, 1, UNKNOWN, UNKNOWN]
    assert task.features[0].labels == {0: "absent", 1: "present"}
    assert task.ids("family").tolist() == [0, 1, 2, 0]


def test_genera_and_families_in_the_language_table_are_no_languages():
    folder = dataset(
        values="ID,Language_ID,Parameter_ID,Value\n1,fin,81A,2",
        languages="ID,Name,Genus,Parent_ID\nfin,Finnish,Finnic,genus-finnic\n"
        "vot,Votic,Finnic,genus-finnic\ngenus-finnic,Finnic,,ural\nural,Uralic,,",
    )
    assert [x.code for x in read_source(folder).task.languages] == ["fin", "vot"]


def test_features_of_one_name_stay_apart():
    folder = dataset(
        values="ID,Language_ID,Parameter_ID,Value\n1,a,p,x\n2,a,q,y",
        parameters="ID,Name\np,Word order\nq,word_order",
    )
    assert [x.name for x in read_source(folder).task.features] == ["Word order", "word_order (q)"]
    assert cells(read_source(folder, ignore="p")) == {("a", "q"): ("y",)}


def test_the_metadata_names_columns_nulls_and_separators():
    columns = [
        {"name": "Lect", "propertyUrl": f"{TERMS}languageReference"},
        {"name": "Trait", "propertyUrl": f"{TERMS}parameterReference"},
        {"name": "State", "propertyUrl": f"{TERMS}value", "null": "n.d.", "separator": "&"},
        {"name": "Value"},
    ]
    table = {"url": "data.csv", "dc:conformsTo": f"{TERMS}ValueTable"}
    about = {"tables": [table | {"tableSchema": {"columns": columns}}]}
    dataset(data="Lect,Trait,State,Value\na,t,y&x,other\nb,t,n.d.,other")
    Path("db/about.json").write_text(json.dumps(about))
    assert cells(read_source("db/about.json")) == {("a", "t"): ("x", "y")}


@pytest.mark.parametrize("header", ["Language_ID,Parameter_ID,Value", "language,feature,value"])
def test_a_value_table_is_a_source_by_itself(header):
    Path("long.csv").write_text(f"{header}\nnan,1,NA\nNA,1,AN\n")
    assert cells(read_source("long.csv")) == {("nan", "1"): ("NA",), ("NA", "1"): ("AN",)}


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"languages": "ID\nb"}, r"values.csv:2: the language 'a' is not in the language table"),
        ({"languages": "ID\na\na"}, r"languages.csv:3: the ID 'a' is already used on line 2"),
        ({"languages": "ID,Latitude\na,95"}, r"languages.csv:2: the latitude 95 is not between"),
        ({"values": "ID,Language_ID,Value\n1,a,x"}, r"values.csv:1: .* parameterreference"),
        ({"values": "ID,Language_ID,Parameter_ID,Value\n1,a"}, r"values.csv:2: expected 4"),
        ({"values": "ID,Language_ID,Parameter_ID,Value\n1,a,p,?"}, "no cell holds a value"),
    ],
)
def test_faults_are_named_with_file_and_line(tables, message):
    folder = dataset(**{"values": "ID,Language_ID,Parameter_ID,Value\n1,a,p,x"} | tables)
    with pytest.raises(InputError, match=message):
        read_source(folder)


@pytest.mark.parametrize("text", ["{", "[]", '{"tables": [1]}', '{"tables": []}'])
def test_other_json_is_refused(text):
    Path("x.json").write_text(text)
    with pytest.raises(InputError, match=r"x\.json"):
        read_source("x.json")


def test_a_missing_table_is_named(data):
    shutil.copytree(data / "ewave", "ewave", ignore=shutil.ignore_patterns("codes.csv"))
    with pytest.raises(InputError, match=r"codes\.csv: cannot be read"):
        read_source("ewave")


@pytest.mark.parametrize("unit", ["languages", "features", "values"])
def test_limits_hold(unit, monkeypatch):
    monkeypatch.setitem(LIMITS, unit, 3)
    rows = "\n".join(f"l{n},p{n},v{n}" for n in range(4))
    with pytest.raises(InputError, match=f"limit is 3 {unit}"):
        read_source(dataset(values=f"Language_ID,Parameter_ID,Value\n{rows}"))


def test_wals_completes_a_language_but_overrules_nothing(data):
    Path("t.csv").write_text("Glottocode,Family,Order\nfinn1318,Mine,SVO\nnone1234,,SOV\n")
    finnish, other = read_source("t.csv", from_wals=True).task.languages
    assert (finnish.genus, finnish.family, other.genus) == ("Finnic", "Mine", "")
    assert finnish.latitude == walsbench.wals_languages()["fin"].latitude
