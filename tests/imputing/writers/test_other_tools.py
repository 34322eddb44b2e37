"""Probabilities, NEXUS and draws, as the tools that they are for read them."""

import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from commonnexus import Nexus

from walsbench import UsageError, impute


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")


def test_every_value_has_its_probability(survey, bayes):
    filled = impute(survey, bayes)
    filled.save("out.csv", "probabilities")
    assert Path("out.csv").read_text("utf-8-sig") == filled.probabilities.to_csv(index=False)
    rows = pd.read_csv("out.csv")
    cells = rows.groupby(["Language_ID", "Parameter_ID"])["Probability"]
    assert cells.sum().to_numpy() == pytest.approx(1, abs=1e-3)
    given = filled.cells.dropna(subset="Value").fillna({"Probability": 1})
    both = given.merge(rows, "left", ["Language_ID", "Parameter_ID", "Value", "Status"])
    assert both["Probability_x"].to_numpy() == pytest.approx(both["Probability_y"], abs=2e-4)
    assert cells.ngroups == len(given) < len(rows)


def test_a_doubtful_cell_holds_the_fewest_states_that_reach_nine_tenths(survey, bayes):
    filled = impute(survey, bayes)
    filled.save("out.nex")
    matrix = Nexus.from_file("out.nex").characters.get_matrix()
    features = list(survey.columns[6:])
    sizes = set()
    for (language, feature), rows in filled.probabilities.groupby(["Language_ID", "Parameter_ID"]):
        symbols = {x: str(at) for at, x in enumerate(sorted(survey[feature].dropna().unique()))}
        states = set(matrix[language][str(features.index(feature) + 1)])
        held = rows[rows["Value"].astype(str).map(symbols).isin(states)]["Probability"]
        assert len(held) == len(states) and held.sum() > 0.899
        assert len(held) == 1 or held.sum() - held.min() < 0.901
        sizes.add(len(states))
    assert {1, 2, 3} <= sizes


@pytest.fixture
def awkward_matrix(awkward):
    many = pd.DataFrame({"Language": [f"L{at}" for at in range(70)]})
    many["Mány]"] = [f"v{at % 11:02}" for at in range(65)] + ["v00"] * 5
    impute(pd.concat([awkward, many], ignore_index=True), "frequency").save("out.nex")
    return Path("out.nex")


def test_nexus_keeps_to_ascii_and_ten_states(awkward_matrix):
    matrix = Nexus(awkward_matrix.read_text("ascii")).characters.get_matrix()
    assert len(matrix) == 76
    assert [matrix[f"L{at}"]["3"] for at in range(11)] == [*"0123456789", None]


def test_mrbayes_reads_the_matrix(awkward_matrix):
    needs("mb")
    commands = f"execute {awkward_matrix}\nquit\n"
    result = subprocess.run("mb", input=commands, capture_output=True, text=True, timeout=60)
    assert "Successfully read matrix" in result.stdout and "rror" not in result.stdout


def test_mice_pools_the_draws(survey, bayes):
    if not os.environ.get("WALSBENCH_REQUIRE_DATA"):
        needs("Rscript")
    filled = impute(survey.rename(columns={"F0": "81A"}), bayes, draws=5)
    filled.save("draws.csv")
    script = """
        long <- read.csv("draws.csv", stringsAsFactors = TRUE)
        mids <- mice::as.mids(long)
        pooled <- mice::pool(with(mids, lm(I(X81A == "v1") ~ 1)))$pooled
        cat(mids$m, mids$nmis[["X81A"]], pooled$estimate, pooled$b, rownames(mids$data)[1])
    """
    *figures, first = subprocess.check_output(["Rscript", "-e", script], text=True).split()
    draws = filled.draws[filled.draws[".imp"] > 0]
    shares = (draws["81A"] == "v1").groupby(draws[".imp"]).mean()
    expected = [5, survey["F0"].isna().sum(), shares.mean(), shares.var()]
    assert list(map(float, figures)) == pytest.approx(expected, rel=1e-4) and shares.var() > 0
    assert first in set(survey["code"])


def test_taxon_names_are_readable_distinct_and_short_enough_for_mrbayes():
    names = ["Русский", "ж" * 60, "ж" * 61, "x" * 120]
    impute(pd.DataFrame({"Language": names, "F": [*"aab", None]}), "frequency").save("out.nex")
    taxa = list(Nexus.from_file("out.nex").characters.get_matrix())
    assert taxa[0] == "Russkiy" and len(set(taxa)) == 4 and max(map(len, taxa)) <= 99


def test_draws_are_spelt_for_r_and_are_limited(survey, bayes):
    survey = survey.replace({"v1": "-ATR"})
    impute(survey, bayes, draws=2).save("draws.csv")
    assert ",-ATR" in (text := Path("draws.csv").read_text()) and "'" not in text
    with pytest.raises(UsageError, match="at most 10,000 times"):
        impute(survey[:20], bayes, draws=100_000)


def test_draws_must_have_been_asked_for(survey):
    with pytest.raises(UsageError, match="--draws"):
        impute(survey, "frequency").save("out.csv", "draws")
