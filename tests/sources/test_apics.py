from walsbench import UNKNOWN, read_source
from walsbench.joining.join import join


def test_apics_has_wals_s_features_in_wals_s_coding(data):
    apics, wals = (read_source(name).task for name in ("apics", "wals"))
    shared = [at for at, feature in enumerate(apics.features) if feature in wals.features]
    assert (len(apics.languages), len(shared)) == (76, 48)
    for at in shared:
        assert set(apics.known[:, at]) <= {UNKNOWN, *apics.features[at].labels}

    def order(name):
        row = [language.name for language in apics.languages].index(name)
        at = [feature.id for feature in apics.features].index("81A")
        return apics.features[at].labels[apics.known[row, at]]

    assert order("Tok Pisin") == "SVO" and order("Sri Lankan Malay") == "SOV"
    assert order("Afrikaans") == "No dominant order"  # it has three values in APiCS's own coding


def test_a_feature_that_only_has_the_name_of_one_of_wals_s_is_not_matched(data):
    notes = join(read_source("wals"), ["apics"]).source.notes
    (matched,) = (note for note in notes if note.startswith("These columns"))
    assert len(matched.splitlines()) == 1 + 48 and not any("not matched" in x for x in notes)
