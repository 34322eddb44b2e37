"""Whether a table's rows are languages, values or features, where its headings do not say."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import comb, nan
from statistics import median

from walsbench.core.errors import InputError
from walsbench.core.spelling import NUMBER
from walsbench.files.gaps import GAPS
from walsbench.files.guesses import guess_in
from walsbench.files.headings import IDENTIFIERS, is_remark, plain, role_of
from walsbench.files.table import InputTable

_FEATURE_WORDS = {"question", "variable", "property", "character", "item"}
"""These may head a column of features, but may also be a feature, and so have no role."""
_LANGUAGE_NAME = re.compile(r"[A-Z][^\s\d]+( [A-Z(][^\s\d]+)*")
_PHRASE = re.compile(r"[^(]* [a-z]+\b.*")
_FEATURE_ID = re.compile(r"(gb|feature ?|f|q)\d+|\d{1,3}[a-z]|.*\w\?", re.I)
_GLOTTOCODE = re.compile(r"(?!gb)[a-z]{4}\d{4}")
_SAMPLE = 200
_FEWEST_TO_JUDGE = 10
_FEWEST_PAIRS = 30


def names_languages(texts: Sequence[str]) -> bool:
    """Whether most are Glottocodes or known names. Half of all short codes are some language's."""
    texts = texts[:_SAMPLE]
    codes = sum(bool(_GLOTTOCODE.fullmatch(x)) for x in texts)
    names = [x for x in texts if (len(x) > 3 or x.istitle()) and not re.search(r"\d", x)]
    if codes > len(texts) / 2 or codes + len(names) <= len(texts) / 2:
        return codes > len(texts) / 2
    from walsbench.datasets.language_index import language_index

    index = language_index(optional=True)
    return codes + sum(bool(index.lookup(x)) for x in names) > len(texts) / 2


def has_languages_across(table: InputTable) -> bool:
    """Whether the headings name languages, and the first column does not."""
    if len(table.roles) > 1 and not all(map(table.is_bare, table.roles)):
        return False
    across = [
        at for at, x in enumerate(table.header) if at and x and not (role_of(x) or is_remark(x))
    ]
    if len(across) < 3:
        return False
    if table.roles.keys() - {"code", "name"} and not _share_their_values(_sample(table, across)):
        return False  # as it says, so the index need not be loaded
    down = [table.columns[0], table["name"]]
    return names_languages([table.header[at] for at in across]) and not any(
        map(names_languages, down)
    )


def feature_column(table: InputTable) -> str | None:
    """Beside languages that repeat and a column `Value`, the one that tells their rows apart."""
    roles = table.roles
    language = next((x for x in IDENTIFIERS if x in roles and not table.is_bare(x)), "")
    if "value" not in roles or roles.keys() & {"feature", "feature_name"} or not language:
        return None
    for heading, column in zip(table.header, table.columns, strict=True):
        if heading and role_of(heading) != "value" and _cross(table[language], column):
            return heading
    return None


def refuse_other_layouts(table: InputTable, used: Sequence[int]) -> None:
    """Stop if the rows may be features or values."""
    line, settle = table.lines[0], f"--layout {table.layout} if each row is a language"
    if _is_long(table, table.labels, used):
        if len(table.header) == 2:
            cause = "it lists only what each language has, with no absence to learn from"
            raise InputError(f"{cause}. Give {settle}", table.path, line)
        cause = "the table seems to have a row per value. If so, name its columns with --column"
        columns = "language=HEADING, feature=HEADING and value=HEADING"
        raise InputError(f"{cause} {columns}. Give {settle}", table.path, line)
    if table.layout == "wide" and _is_transposed(table, table.labels, used):
        cause = "the rows seem to be features. If so, give --layout transposed"
        sheet = "For one language's sheet, give --column feature=HEADING and value=HEADING"
        raise InputError(f"{cause}, and {settle}. {sheet}", table.path, line)


def _is_long(table: InputTable, labels: Sequence[str], used: Sequence[int]) -> bool:
    """By its headings, by languages that repeat, or by two columns that cross like a grid."""
    count = len(labels)
    if any(role_of(x) == "value" for x in table.header):  # or else it is the one feature
        return len(used) > 1 or len(set(labels)) < count
    names = zip(labels, table["code"], table["glottocode"], strict=True)
    if count > 3 and all(labels) and len(set(names)) <= count / 2:
        return True
    if count < 20 or len(used) > 12:
        return False
    columns = [x for x in table.columns if 1 < len(set(x)) <= count / 2]
    return any(_cross(a, b) for a, b in combinations(columns, 2))


def _cross(a: Sequence[str], b: Sequence[str]) -> bool:
    """Whether two columns repeat, and together tell the rows apart, as the axes of a grid do."""
    count, sizes = len(a), (len(set(a)), len(set(b)))
    is_grid = max(sizes) <= count / 2 and count >= sizes[0] * sizes[1] / 2
    return is_grid and len(set(zip(a, b, strict=True))) == count


def _is_transposed(table: InputTable, labels: Sequence[str], used: Sequence[int]) -> bool:
    """By what the rows and columns are called, or because values go by row and not by column."""
    headings = [table.header[at] for at in used]

    def mostly(pattern: re.Pattern[str], names: Sequence[str]) -> bool:
        return sum(bool(pattern.fullmatch(name)) for name in names) > max(2, len(names) / 2)

    if {"family", "genus", "latitude"} & set(map(plain, labels)):
        return True
    if len(table.roles) > 1 and not all(table.is_bare(role) for role in table.roles):
        return False
    if mostly(_FEATURE_ID, labels) and not mostly(_FEATURE_ID, headings):
        return True
    corner = role_of(table.header[min(table.roles.values())])
    questions = (table.columns[at] for at in used if plain(table.header[at]) in _FEATURE_WORDS)
    if corner != "language" and any(len(set(x)) == len(x) > 2 for x in questions):
        return True
    has_names_across = corner != "language" and mostly(_LANGUAGE_NAME, headings)
    if has_names_across and mostly(_PHRASE, labels):
        return True
    columns = _sample(table, used)
    by_chance = _agreement([[text for column in columns for text in column]])
    by_row, by_column = _agreement(list(zip(*columns, strict=True))), _agreement(columns)
    columns_are_alike = by_column < 1.3 * by_chance
    if has_names_across and mostly(NUMBER, labels) and len(used) >= _FEWEST_TO_JUDGE:
        return columns_are_alike or _share_their_values(columns)
    times = 2.5 if corner == "language" else 2
    return len(used) > 4 and by_row > times * by_chance and columns_are_alike


def _sample(table: InputTable, columns: Sequence[int]) -> list[Sequence[str]]:
    """The start of the table. Guesses are left out, so that a filled table is judged as it was."""
    texts = (table.columns[at][:_SAMPLE] for at in columns[:_SAMPLE])
    return [["" if guess_in(text) else text for text in column] for column in texts]


def _share_their_values(columns: Sequence[Sequence[str]]) -> bool:
    """Whether most columns have at least half of all the values that occur."""
    values = [set(column) - GAPS for column in columns]
    return 2 * median(map(len, values)) >= len(set[str]().union(*values))


def _agreement(lines: Sequence[Sequence[str]]) -> float:
    """The chance that two filled cells of a row, or of a column, are equal. NaN if few are."""
    counts = [Counter(x for x in line if x not in GAPS) for line in lines]
    pairs = sum(comb(count.total(), 2) for count in counts)
    equal = sum(comb(n, 2) for count in counts for n in count.values())
    return equal / pairs if pairs >= _FEWEST_PAIRS else nan
