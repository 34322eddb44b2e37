import json
import shutil
import zipfile
from pathlib import Path

import pycldf
import pytest

from walsbench import UNKNOWN, InputError, read_source
from walsbench.core.limits import LIMITS
from walsbench.datasets.wals import wals_languages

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


def test_wals_by_name_is_what_its_metadata_says(data):
    named, described = read_source("wals"), read_source(data / "wals")
    assert named.task.features == described.task.features and named.code_ids == described.code_ids
    assert (named.task.known == described.task.known).all()


def test_a_language_has_all_its_iso_codes(data):
    languages = wals_languages()
    assert set(languages["scr"].isos) >= {"srp", "hrv"} and languages["kae"].iso == "tbd"
    assert sum(len(x.isos) > 1 for x in languages.values()) >= 55


def test_a_coded_question_mark_is_no_value(data):
    source = read_source(data / "ewave" / "StructureDataset-metadata.json")
    assert set(cells(source).values()) == {("A",), ("B",), ("C",), ("D",), ("X",)}
    assert len(cells(source)) == 18_095 - 1053


def test_cells_with_several_values_keep_them_all(data):
    source = read_source(data / "apics")
    assert sum(len(cell) > 1 for cell in cells(source).values()) + len(source.mixed) == 1317
    assert all(cells(source)[cell][0] in source.mixed[cell] for cell in list(source.mixed)[:3])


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
        ({"values": "ID,Language_ID,Value\n1,a,x"}, r"values.csv:1: .* parameterReference"),
        (
            {"values": "ID,Language_ID,Parameter_ID,Value\n1,a"},
            r"values.csv:2: no feature is named",
        ),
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
    assert finnish.latitude == wals_languages()["fin"].latitude


VALUES = "ID,Language_ID,Parameter_ID,Value,Code_ID\n1,a,p,x,\n2,b,p,y,\n3,c,p,,\n"
PLAIN = {("a", "p"): ("x",), ("b", "p"): ("y",)}


def described(values=VALUES, change=lambda about: None, **tables):
    """A valid dataset with pycldf's own metadata, which `change` edits, under an unusual name."""
    made = pycldf.StructureDataset.in_dir("db")
    for name in tables:
        made.add_component({"codes": "CodeTable", "languages": "LanguageTable"}[name])
    about = json.loads(made.write_metadata("db/about.json").read_text())
    Path("db/StructureDataset-metadata.json").unlink(missing_ok=True)
    about["dialect"] = {}
    change(about)
    Path("db/about.json").write_text(json.dumps(about))
    for name, text in {"values": values, **tables}.items():
        Path("db", f"{name}.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return "db"


def schema(about, table=0):
    return about["tables"][table]["tableSchema"]


def column(about, name, table=0):
    return next(x for x in schema(about, table)["columns"] if x["name"] == name)


def null_on(level):
    def change(about):
        del column(about, "Value")["null"]
        level(about)["null"] = ["zero", ""]

    return VALUES.replace("3,c,p,", "3,c,p,zero"), change


def virtual_feature(about):
    feature = column(about, "Parameter_ID")
    schema(about)["columns"].remove(feature)
    schema(about)["columns"].append(feature | {"virtual": True, "valueUrl": "p", "required": False})


def dialect(**settings):
    return lambda about: about["dialect"].update(settings)


DECLARED = {
    "delimiter": (VALUES.replace(",", "|"), dialect(delimiter="|")),
    "quotes": (VALUES.replace("x", "'x'"), dialect(quoteChar="'")),
    "encoding": (VALUES.replace("1,", "é,").encode("latin-1"), dialect(encoding="latin-1")),
    "skipped rows": ("title\n" + VALUES + "% end\n", dialect(skipRows=1, commentPrefix="%")),
    "skipped columns": ("".join(f"z,{x}\n" for x in VALUES.split()), dialect(skipColumns=1)),
    "no header": (VALUES.partition("\n")[2], dialect(header=False)),
    "short rows": (VALUES.replace(",\n", "\n"), dialect()),
    "titles": (VALUES.replace("Value", "Wert"), lambda x: column(x, "Value").update(titles="Wert")),
    "default": (
        VALUES.replace("a,p", "a,"),
        lambda x: column(x, "Parameter_ID").update(default="p"),
    ),
    "null on the schema": null_on(schema),
    "null on the table": null_on(lambda about: about["tables"][0]),
    "null on the dataset": null_on(lambda about: about),
    "virtual column": (VALUES.replace(",p,", ",").replace("Parameter_ID,", ""), virtual_feature),
}


@pytest.mark.parametrize("declared", DECLARED)
def test_a_dataset_means_what_its_metadata_says(declared):
    assert cells(read_source(described(*DECLARED[declared]))) == PLAIN


def test_a_zipped_table():
    values = Path(described(), "values.csv")
    with zipfile.ZipFile("db/values.csv.zip", "w") as archive:
        archive.write(values, "values.csv")
    values.unlink()
    source = read_source("db")
    assert cells(source) == PLAIN and Path("db/values.csv.zip") in source.files


def test_a_foreign_key_may_lead_to_another_column_and_a_family_may_be_null():
    def change(about):
        schema(about, 1)["columns"] += [{"name": "Short"}, {"name": "Family", "null": "lone"}]
        schema(about)["foreignKeys"][0]["reference"]["columnReference"] = ["Short"]

    languages = "ID,Short,Family,Zone\n1,a,Uralic,N\n2,b,lone,S\n3,c,,S\n"
    source = read_source(described(VALUES, change, languages=languages), column="group=Zone")
    assert cells(source) == PLAIN
    assert [(x.family, x.group) for x in source.task.languages[:2]] == [("Uralic", "N"), ("", "S")]


CODES = "ID,Parameter_ID,Name,Description\n" + "\n".join(
    ["p-t,p,t,", "p-T,p,T,", "p-d,p,-,", "p-q,p,?,", "p-u,p,U,not known"]
)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([",p-t", ",p-T", ",p-d"], ["t", "T", "-"]),
        (["plain,p-t", "plain,p-t", "simple,p-t", "simple,", "T,"], ["plain"] * 4 + ["T"]),
        (["yes,p-t", "yes,p-T"], ["t", "T"]),
        (["t,p-t", ",p-q", "U,p-u"], ["t"]),
        ([",p-t;p-T"], ["T;t"]),
    ],
    ids=["codes alone", "two spellings", "one spelling of two", "not known", "a list"],
)
def test_the_code_defines_the_category(rows, expected):
    values = "".join(f"{n},l{n},p,{row}\n" for n, row in enumerate(rows))
    values = f"{VALUES.split()[0]}\n{values}"
    folder = described(values, lambda x: column(x, "Code_ID").update(separator=";"), codes=CODES)
    assert [";".join(cell) for cell in cells(read_source(folder)).values()] == expected


def test_a_value_table_by_itself_keeps_answers_that_are_only_codes():
    Path("v.csv").write_text(VALUES.replace("c,p,,", "c,p,,p-z"))
    assert cells(read_source("v.csv")) == PLAIN | {("c", "p"): ("p-z",)}


def test_word_forms_are_not_imputed():
    forms = "".join(f"w{x},{x},hand,{x}ano,\n" for x in "abcdefghijkl")
    source = read_source(described(VALUES + forms))
    assert cells(source) == PLAIN and "hardly repeat: hand" in source.notes[0]


def test_a_table_that_breaks_its_dialect_is_named():
    with pytest.raises(InputError, match=r"values\.csv:3: not as its metadata says"):
        read_source(described(VALUES.replace("y", '"y"z')))
