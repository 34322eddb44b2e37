"""`--map`: the user's own coding of a feature, in terms of another database's values."""

from collections.abc import Iterator, Mapping, Sequence

from walsbench.core.errors import UsageError, some, unknown
from walsbench.core.spelling import form_of, key
from walsbench.core.task import Feature
from walsbench.sources.options import names_of
from walsbench.sources.source import Source, Spelling

ValueMap = Mapping[str, str]
"""By a value of ours, the values of theirs that it stands for, both as the user typed them."""

_NO_AND_YES = (("no", "yes"), ("false", "true"), ("-", "+"), ("n", "y"), ("absent", "present"))
_OPPOSITES = {form_of(a): form_of(b) for pair in _NO_AND_YES for a, b in (pair, pair[::-1])}


def parse_maps(texts: Sequence[str], features: Sequence[Feature]) -> dict[int, ValueMap]:
    """From `FEATURE:VALUE=THEIRS`, by column. A heading may itself hold a colon."""
    columns = {name: at for at, feature in enumerate(features) for name in names_of(feature)}
    maps: dict[int, dict[str, str]] = {}
    for text in texts:
        splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == ":"]
        if not (splits := [(heading, rest) for heading, rest in splits if "=" in rest]):
            raise UsageError(f"--map takes FEATURE:VALUE=THEIRS, as in Tone:yes=2,3, not {text!r}.")
        if not (fitting := [split for split in splits if key(split[0]) in columns]):
            raise unknown("column", splits[0][0], (feature.name for feature in features))
        heading, rest = fitting[-1]
        ours, _, theirs = map(str.strip, rest.partition("="))
        values = maps.setdefault(columns[key(heading)], {})
        values[ours] = f"{values[ours]},{theirs}" if ours in values else theirs
    return dict(maps)


def mapped_values(
    source: Source, ours: int, other: Source, theirs: int, given: ValueMap
) -> dict[int, str]:
    """Our spelling for each of their values that has one.

    The opposite of a yes or a no takes all the values that are left. Any other value that the map
    does not name needs one of theirs that is spelt alike.
    """
    feature, their_feature = source.task.features[ours], other.task.features[theirs]
    single = {
        n: spelling[0] for n, spelling in source.spellings[ours].items() if len(spelling) == 1
    }
    own = {form_of(x): single[n] for n in single for x in (feature.labels[n], single[n]) if x}
    labels, spelt, *more = ways_to_spell(their_feature, other.spellings[theirs])
    meaning = {key(x): n for texts in (*more, labels, spelt) for n, x in texts.items() if x}

    def refusal(cause: str) -> UsageError:
        choices = some((f"{spelt[n]} {x}" if x != spelt[n] else x for n, x in labels.items()), 30)
        return UsageError(f"--map {feature.name}: {cause}. {their_feature.id} has {choices}.")

    mapped: dict[int, str] = {}
    named = {own.get(form_of(value), value): listed for value, listed in given.items()}
    for value, listed in named.items():
        for text in [listed] if key(listed) in meaning else filter(key, listed.split(",")):
            if key(text) not in meaning:
                raise refusal(f"{other.task.name} has no value {text.strip()!r}")
            if mapped.setdefault(meaning[key(text)], value) != value:
                raise refusal(f"{text.strip()!r} can stand for only one of your values")

    unnamed = [value for value in single.values() if value not in named]
    opposite = _OPPOSITES.get(form_of(next(iter(named)))) if len(named) == 1 else None
    if opposite and all(own.get(opposite) == value for value in unnamed):
        return dict.fromkeys(labels, own.get(opposite, opposite)) | mapped
    for value in unnamed:
        if key(value) not in meaning or mapped.setdefault(meaning[key(value)], value) != value:
            option = f'--map "{feature.name}:{value}=THEIRS"'
            raise refusal(f"give {option} too, with nothing after = if they have no such value")
    return mapped


def ways_to_spell(feature: Feature, spellings: Mapping[int, Spelling]) -> Iterator[dict[int, str]]:
    """By label, as the database does, and then the rarer ways."""
    yield dict(feature.labels)
    yield {n: " + ".join(spellings[n]) for n in feature.labels}
    yield {n: f"{n} {label}" for n, label in feature.labels.items()}
    yield {n: f"{feature.id}-{n}" for n in feature.labels}
    if set(feature.labels) == {0, 1}:
        yield from (dict(enumerate(pair)) for pair in _NO_AND_YES)
