import pandas as pd
import pytest

import walsbench
from walsbench.core.spelling import distinct


@pytest.fixture
def awkward():
    return pd.DataFrame(
        {
            "Language": ["=|Hoan", "a b", "a_b", "ǃXóõ", "nan", "a b"],
            "Longitude": [200, 1.5, None, 2, 3, 4],
            "ISO": ["huc", "not one", None, None, None, None],
            "=SUM(A1)": ["=1+1", "=1+1", "-ATR", None, "-ATR", "+ATR"],
            "Two\nlines": ["<r>a</r>", "<r>a</r>", 'say "x"', "a,b;c]", "a,b;c]", None],
        }
    )


@pytest.fixture
def observed():
    """The cells that a source is read to have, as text by language and feature name."""

    def cells(source, **options):
        source = walsbench.read_source(source, **options)
        task = source.task
        names = distinct([x.name or x.code for x in task.languages])
        return {
            (name, feature.name): ";".join(spellings[number])
            for name, row in zip(names, task.known.tolist(), strict=True)
            for feature, spellings, number in zip(task.features, source.spellings, row, strict=True)
            if number != walsbench.UNKNOWN
        }

    return cells
