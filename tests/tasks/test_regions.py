import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from walsbench.core.geography import Regions, have_same
from walsbench.core.task import Language

DEGREES, NAMES = st.sampled_from([np.nan, -60, 0, 1, 80]), st.sampled_from(["", "A", "B", "C"])


@given(st.lists(st.tuples(DEGREES, DEGREES, NAMES, NAMES), max_size=30), st.integers(1, 12))
def test_each_language_is_in_one_small_region_and_is_sent_to_it(rows, largest):
    languages = [Language(f"l{at}", "", *row) for at, row in enumerate(rows)]
    regions = Regions(languages, largest)
    assert sorted(np.concatenate(regions.members)) == list(range(len(rows)))
    assert max(map(len, regions.members)) <= largest
    sent = [batch.tolist() for _, batch in regions.batches(languages)]
    assert sent == [members.tolist() for members in regions.members if len(members)]


def test_a_new_language_goes_to_its_genus_or_else_its_neighbours_or_else_its_family():
    north = [Language(f"n{at}", "", 60, at, "Norse", "North") for at in range(3)]
    south = [Language(f"s{at}", "", -60, at, "Chonan", "South") for at in range(3)]
    regions = Regions(north + south, 3)

    def companions(**fields):
        ((region, _),) = regions.batches([Language("new", **fields)])
        return regions.members[region].tolist()

    assert companions(latitude=-50, longitude=0, genus="Norse") == [0, 1, 2]
    assert companions(latitude=-50, longitude=0, family="North") == [3, 4, 5]
    assert [companions(family=name) for name in ("North", "South")] == [[0, 1, 2], [3, 4, 5]]


def test_isolates_are_no_family():
    languages = [Language("a", family="Uralic"), Language("b"), Language("c")]
    assert have_same("family", languages, languages[:2]).tolist() == [[1, 0], [0, 0], [0, 0]]
