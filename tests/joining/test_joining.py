"""Joining a source with other databases."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import walsbench
from walsbench import UNKNOWN, UsageError
from walsbench.joining.headings import FINGERPRINTS, fingerprints
from walsbench.joining.join import join

FOUR = {
    "Name": ["Welsh", "Japanese", "Zulu", "Hixkaryana"],
    "Glottocode": ["wels1247", "nucl1643", "zulu1248", "hixk1239"],
}


@pytest.fixture(scope="module")
def wals(data):
    return walsbench.read_source("wals")


@pytest.fixture(scope="module")
def grambank(data):
    return walsbench.read_source("grambank")


def survey(columns, languages=FOUR):
    return walsbench.read_source(pd.DataFrame({**languages, **columns}))


def recorded(joined, column=0):
    """What the other databases record, as the source would spell it."""
    spellings = joined.source.spellings[column]
    return [spellings[n][0] if n != UNKNOWN else None for n in joined.recorded[:, column]]


def notes(joined):
    return "\n".join(joined.source.notes)


@pytest.mark.parametrize(
    "heading",
    ["81A", "WALS_81A", "X81A", "81A Word order", "order_of_subject,_object_and_verb"],
)
def test_a_column_is_matched_by_its_id_or_name(wals, heading):
    joined = join(survey({heading: ["VSO", "SOV", None, None]}), [wals])
    assert recorded(joined) == ["VSO", "SOV", "SVO", "OVS"]
    assert all(name.startswith("wals") for name in joined.recorded_by[:, 0])
    assert "81A" in notes(joined).partition("These columns are features of wals:")[2]


@pytest.mark.parametrize(
    ("typed", "looked_up"),
    [(["3", "1"], "5"), (["3 VSO", "1 SOV"], "5 OVS"), (["81A-3", "81A-1"], "81A-5")],
)
def test_a_value_that_the_source_lacks_is_spelt_its_way(wals, typed, looked_up):
    assert recorded(join(survey({"81A": [*typed, None, None]}), [wals]))[3] == looked_up


def test_yes_and_no_are_grambanks_present_and_absent(grambank):
    joined = join(survey({"GB074": ["yes", None, None, None]}), [grambank])  # prepositions
    assert recorded(joined)[:2] == ["yes", "no"]


def test_a_looked_up_cell_is_shown_and_a_disagreement_keeps_the_users_value(wals):
    joined = join(survey({"81A": ["SVO", "SOV", None, None]}), [wals])
    labels = joined.source.task.features[0].labels
    column = joined.columns[0]
    assert [labels[n] for n in joined.question.known[:, column]] == ["SVO", "SOV", "SVO", "OVS"]
    assert (joined.source.task.known[2:] == UNKNOWN).all() and not joined.question.asked.any()
    assert recorded(joined)[0] == "VSO"


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["yes", "no", "yes", "no"], "its values are not those of 13A"),
        (["0", "1", "1", "0"], "its values are not those of 13A"),
        (["2", "1", "1", "2"], "it agrees with 13A for only 0%"),
        (["1", "2", None, None], "nothing shows that its numbers mean"),
    ],
)
def test_a_column_in_another_coding_is_not_matched(wals, values, cause):
    languages = {"Name": ["English", "Japanese", "Zulu", "Hixkaryana"]}
    source = survey({"Tone": values, "Mine": list("abab"), "Yours": list("aabb")}, languages)
    joined = join(source, [wals])
    assert cause in notes(joined) and (joined.recorded == UNKNOWN).all()


def test_the_user_settles_a_doubt(wals):
    source = survey({"Pitch": ["1", "2", None, None], "81A": ["VSO", "SOV", None, None]})
    joined = join(source, [wals], matches={"pitch": "13A", "81A": "own"})
    assert (recorded(joined, 0), recorded(joined, 1)) == ([None, "2", "2", "1"], [None] * 4)
    for matches, message in [
        ({"81A": "13A"}, "cannot be 13A"),
        ({"Pitch": "Tonne"}, "Unknown feature 'Tonne'. Did you mean 'Tone'"),
        ({"Pich": "13A"}, "Unknown column 'Pich'"),
    ]:
        with pytest.raises(UsageError, match=message):
            join(source, [wals], matches=matches)


def test_of_two_columns_for_one_feature_the_settled_one_is_matched(wals):
    source = survey({"81A": ["VSO"] * 4, "Order": ["SOV"] * 4})
    joined = join(source, [wals], matches={"Order": "81A"})
    assert "'81A' is not matched with wals: 'Order' is 81A already" in notes(joined)
    assert (recorded(joined, 0)[0], recorded(joined, 1)[0]) == (None, "VSO")


def test_a_namesake_or_another_dialect_is_not_looked_up(wals):
    languages = {
        "Name": ["Welsh", "Welsh", "Northern Welsh"],
        "ID": ["a", "b", "c"],
        "Glottocode": [None, "basq1248", "nort2668"],
        "Latitude": [-40, None, None],
        "Longitude": [-70, None, None],
    }
    joined = join(survey({"81A": ["SOV", "SVO", None]}, languages), [wals])
    assert recorded(joined) == [None, "SOV", None]


def test_a_code_is_a_wals_code_only_under_a_heading_that_says_so(wals):
    column = {"81A": [None, "SOV"]}
    assert recorded(join(survey(column, {"WALS code": ["nan", "jpn"]}), [wals])) == ["VSO", "SOV"]
    assert recorded(join(survey(column, {"ISO": ["nan", "jpn"]}), [wals]))[0] != "VSO"
    assert recorded(join(survey(column, {"Code": ["nan", "jpn"]}), [wals])) == [None, None]


def test_a_small_table_adds_its_cells_to_a_large_database(wals):
    joined = join(wals, [survey({"Tone": ["No tones", None, None, None], "81A": [3, 1, 1, None]})])
    assert joined.source.task.features == wals.task.features
    assert np.array_equal(joined.source.task.known, wals.task.known)
    row = [x.code for x in wals.task.languages].index("wel")
    column = [x.id for x in wals.task.features].index("13A")
    assert (wals.task.known[row, column], joined.recorded[row, column]) == (UNKNOWN, 1)
    assert (joined.recorded != UNKNOWN).sum() == 4  # and none for Northern Zulu or Colloquial Welsh


def test_a_small_survey_borrows_the_database_as_it_is(wals):
    joined = join(survey({"Tone": ["No tones", None, None, None], "81A": ["VSO"] * 4}), [wals])
    plain = join(wals).database
    assert joined.borrowed and joined.database.languages == plain.languages
    assert joined.database.features == plain.features
    assert np.array_equal(joined.database.known, plain.known)
    assert [joined.database.features[at].id for at in joined.columns] == ["13A", "81A"]
    assert [x.code for x in joined.question.languages] == ["wel", "jpn", "zul", "hix"]


def test_neighbours_or_a_feature_of_its_own_give_a_survey_its_own_model(wals):
    dialects = {"Name": list("ABCD"), "Latitude": [5, 5.1, 5.2, 5.3], "Longitude": [10] * 4}
    for source in (
        survey({"81A": ["SOV", "SOV", "SVO", None]}, dialects),
        survey({"81A": ["VSO", "SOV", None, None], "Mine": list("abab")}),
    ):
        joined = join(source, [wals])
        assert not joined.borrowed and len(joined.database.languages) > 1000
        assert joined.database.languages[:4] == joined.question.languages
        names = [x.name for x in joined.database.languages]
        assert names.count("Welsh") == 1  # a twin would give its hidden cells away


def test_all_features_gives_one_language_a_whole_profile(wals):
    source = survey({"81A": ["SOV"], "Tone": ["No tones"]}, {"Name": ["Undescribed"]})
    joined = join(source, [wals], all_features=True)
    assert joined.borrowed and joined.question.asked.sum() == 190
    assert [x.name for x in joined.source.task.features[:3]] == [
        "Order of Subject, Object and Verb",
        "Tone",
        "Consonant Inventories",
    ]
    assert joined.source.spellings[2][1] == ("Small",)  # a label, as in the source's own columns
    with pytest.raises(UsageError, match="give --with"):
        join(source, all_features=True)


def test_uriels_wals_layer_is_no_evidence_for_wals(wals, grambank):
    def uriels_cells(source):
        database = join(source, ["uriel"]).database
        return database.known[:, [x.id == "S_PLURAL_SUFFIX" for x in database.features]]

    assert (uriels_cells(wals) == UNKNOWN).all()  # URIEL has it from WALS alone
    assert (uriels_cells(grambank) != UNKNOWN).sum() > 500
    with pytest.raises(UsageError, match="Nothing is evidence for itself"):
        join(wals, ["wals"])


def test_what_uriel_copied_from_wals_is_no_evidence_for_uriel(wals):
    evidence = {x.id for x in join(walsbench.read_source("uriel"), [wals]).database.features}
    assert not evidence & {"13A", "33A", "81A", "85A", "86A", "87A", "88A", "89A"}
    assert evidence >= {"1A", "49A", "107A"}


def test_a_copy_under_other_headings_is_no_evidence(wals):
    rows = np.flatnonzero(wals.task.known[:, 0] != UNKNOWN)[:200]
    languages = {"Glottocode": [wals.task.languages[at].glottocode for at in rows]}
    languages["ID"] = [f"L{at}" for at in rows]
    joined = join(survey({"Konsonanten": wals.task.known[rows, 0]}, languages), [wals])
    assert "repeat the source's features: 1A." in notes(joined)
    assert {"1A", "2A"} & {x.id for x in joined.database.features} == {"2A"}


def test_headings_of_a_named_database_bring_a_hint_without_any_download(monkeypatch):
    monkeypatch.delenv("WALSBENCH_DATA", raising=False)
    names = {"Name": list("ABCD")}
    assert "`--with wals`" in notes(join(survey({"Tone": list("abab")}, names)))
    assert "`--with grambank`" in notes(join(survey({"GB020": list("0101")}, names)))
    assert "--with" not in notes(join(survey({"Mine": list("abab")}, names)))


def test_the_fingerprints_are_those_of_the_pinned_databases(data):
    names = ("wals", "grambank", "uriel")
    expected = {name: fingerprints(walsbench.read_source(name).task.features) for name in names}
    assert json.loads(FINGERPRINTS.read_text()) == expected


def tables(names):
    cells = st.lists(st.sampled_from(["red", "green", "blue", None]), min_size=4, max_size=4)
    columns = st.fixed_dictionaries({"Colour": cells.filter(any), "Shade": cells.filter(any)})
    return columns.map(lambda x: pd.DataFrame({"Name": names, **x}))


@given(tables(list("ABCD")), tables(list("CDEF")), tables(list("BDFG")))
def test_joining_changes_no_cell_and_looks_up_only_what_is_recorded(ours, second, third):
    def spelt(source, known):
        rows = zip(source.task.languages, known.tolist(), strict=True)
        return {
            (x.name, source.task.features[at].name): source.spellings[at][n][0]
            for x, row in rows
            for at, n in enumerate(row)
            if n != UNKNOWN
        }

    source, *others = (walsbench.read_source(frame) for frame in (ours, second, third))
    others = [replace(x, task=replace(x.task, name=f"other {at}")) for at, x in enumerate(others)]
    joined = join(source, others)
    assert spelt(joined.source, joined.source.task.known) == spelt(source, source.task.known)
    theirs = {x.task.name: spelt(x, x.task.known) for x in others}
    features = [feature.name for feature in source.task.features]
    for (name, feature), value in spelt(joined.source, joined.recorded).items():
        recorder = joined.recorded_by["ABCD".index(name), features.index(feature)]
        assert theirs[recorder][name, feature] == value
    own = joined.source.task.known
    shown = joined.question.known[:, joined.columns]
    assert np.array_equal(shown, np.where(own == UNKNOWN, joined.recorded, own))


def test_the_command_looks_up_predicts_reviews_and_credits(data, cli):
    table = pd.DataFrame(
        {**FOUR, "Order": ["SVO", "SOV", None, None], "Tone": ["No tones", *[None] * 3]}
    )
    table.loc[4] = ["Mungbam", "abar1238", None, None]
    table.to_csv("survey.csv", index=False)
    options = ["--with", "wals", "--column", "81A=Order", "--system", "frequency", "--review"]
    result = cli("impute", "survey.csv", "--out", "filled.csv", *options)
    cells = pd.read_csv("filled.csv").query("Parameter_ID == 'Order'")
    assert list(cells["Value"][:4]) == ["SVO", "SOV", "SVO", "OVS"]
    assert list(cells["Status"]) == ["observed"] * 2 + ["looked up"] * 2 + ["predicted"]
    assert "wals" in cells["Note"].iloc[2] and np.isnan(cells["Probability"].iloc[2])
    assert re.search(r"Welsh +Order: SVO +VSO\. wals \(.*\d{4}", result.stdout)
    licence = Path("filled.csv.licence.txt").read_text()
    assert "World Atlas" in licence and "Glottolog" in licence
    again = walsbench.read_source("filled.csv").task
    assert (again.known != UNKNOWN).sum() == 3  # what was looked up is not the user's observation
