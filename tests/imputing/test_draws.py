import numpy as np
import pandas as pd
import pytest

from walsbench import Model, System, UsageError, impute


def drawn(table, system="frequency", count=30, **options):
    """The draws without the source's table. `frequency` knows nothing of how cells go together."""
    frame = impute(table.rename_axis("ID"), system, draws=count, layout="wide", **options).draws
    frame = frame[frame[".imp"] > 0].astype(dict.fromkeys(frame.columns[2:], object))
    return frame.assign(**{".id": frame[".id"].astype(int)})


@pytest.fixture
def orders():
    """`Adposition` goes with `Verb` nine times in ten. A hundred languages lack both."""
    rng = np.random.default_rng(0)
    verb = rng.choice(["first", "last"], 400)
    other = np.where(verb == "first", "last", "first")
    table = pd.DataFrame({"Verb": verb, "Adposition": np.where(rng.random(400) < 0.9, verb, other)})
    table["Marking"] = rng.choice(["ergative", "accusative"], 400, p=[0.1, 0.9])
    table["Copy"] = table["Marking"]
    table.loc[:99] = None
    return table.assign(Tone=rng.choice(["yes", "no"], 400))


def test_draws_are_complete_and_keep_the_observed_cells_and_the_rare_types(orders):
    draws = drawn(orders)
    assert len(draws) == 30 * 400 and draws.notna().all(axis=None)
    observed = draws[draws[".id"] >= 100]
    assert (observed["Verb"].to_numpy() == orders["Verb"][observed[".id"]].to_numpy()).all()
    share = (draws[draws[".id"] < 100]["Marking"] == "ergative").mean()
    assert share == pytest.approx((orders["Marking"][100:] == "ergative").mean(), abs=0.02)


def test_draws_keep_tendencies_and_ties_between_features(orders):
    gaps = drawn(orders).query("`.id` < 100")
    assert (gaps["Verb"] == gaps["Adposition"]).mean() == pytest.approx(0.9, abs=0.04)
    assert (gaps["Marking"] == gaps["Copy"]).all()
    assert (gaps["Verb"] == "first").groupby(gaps["Tone"]).mean().between(0.4, 0.6).all()


def test_relatives_are_drawn_alike_as_far_as_a_feature_is_inherited():
    rng = np.random.default_rng(0)
    genus = np.repeat(np.arange(150), 2)
    table = pd.DataFrame({"Genus": [f"G{x}" for x in genus]})
    table["Stable"], table["Fickle"] = (
        rng.choice(["a", "b"], 150)[genus],
        rng.choice(["a", "b"], 300),
    )
    table.loc[table.index % 6 < 2, ["Stable", "Fickle"]] = None
    draws = drawn(table)
    first, second = (draws[draws[".id"] % 6 == at] for at in (0, 1))
    agreement = {
        x: (first[x].to_numpy() == second[x].to_numpy()).mean() for x in ("Stable", "Fickle")
    }
    assert agreement["Stable"] > 0.85 and agreement["Fickle"] < 0.6


def test_a_subtype_feature_is_drawn_only_where_the_drawn_language_has_it(orders):
    negation = np.random.default_rng(1).choice(["before", "after"], 400)
    orders["Negation"] = np.where(orders["Verb"] == "last", negation, None)
    draws = drawn(orders)
    assert (draws["Negation"].notna() == (draws["Verb"] == "last")).all()


def test_the_seed_decides_the_draws_and_a_selection_does_not(orders):
    every, some = drawn(orders), drawn(orders, languages=["7", "3"], features="Adposition")
    assert len(some.merge(every)) == len(some) == 60
    assert not every.equals(drawn(orders, seed=1))


def test_draws_take_no_minimum_probability(orders):
    with pytest.raises(UsageError, match="no minimum probability"):
        drawn(orders, min_probability=0.5)


def test_a_model_s_own_draws_are_used_and_held_to_the_ties(orders):
    class Contrary(Model):
        """Always draws the last value, but the first for `Copy`, against its tie to `Marking`."""

        def distributions(self, question):
            return np.full((len(question.languages), question.encoding.width), 0.5)

        def sample(self, question, rng):
            values = [1 if feature.name == "Copy" else 2 for feature in question.features]
            return np.tile(values, (len(question.languages), 1))

    class Sampling(System):
        def fit(self, database, context):
            return Contrary()

    gaps = drawn(orders, Sampling(), count=2).query("`.id` < 100")
    assert set(gaps["Verb"]) == {"last"} and (gaps["Marking"] == gaps["Copy"]).all()


def test_draws_describe_their_languages_and_can_name_their_values(data):
    options = {"languages": "Welsh", "features": "83A", "draws": 1}
    named = impute("wals", "frequency", labels=True, **options).draws.iloc[1].tolist()
    assert named[:7] == [1, "wel", "Welsh", "wels1247", "Celtic", "Indo-European", "Eurasia"]
    assert named[7:] == [52, -3, "VO"]
    assert impute("wals", "frequency", **options).draws["83A"].tolist() == ["2", "2"]
    creole = impute("wals", "frequency", languages=["Welsh", "Ndyuka"], features="83A", draws=1)
    assert set(creole.draws["Family"].dropna()) == {"Indo-European"}  # WALS's "other" is no family
    with pytest.raises(UsageError, match="--draws"):
        impute("wals", "frequency", labels=True)


def test_draws_without_descent_or_place_come_with_a_warning(orders, caplog):
    drawn(orders, count=1)
    assert "too weak" not in caplog.text
    drawn(orders, count=1, without="geography")
    assert "ignore geography" in caplog.text and "too weak" in caplog.text
