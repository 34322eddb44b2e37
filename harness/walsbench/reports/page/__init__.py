"""The leaderboard as one HTML file. It needs no network, and its script only adds to it."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from walsbench.errors import printable
from walsbench.reports import wording
from walsbench.reports.page.content import Content
from walsbench.scoring.disclosure import FEWEST
from walsbench.scoring.leaderboard import Leaderboard
from walsbench.scoring.pool import METRICS, Pool
from walsbench.scoring.standings import THIN
from walsbench.scoring.statistics import ALPHA


def as_html(board: Leaderboard, pool: Pool) -> str:
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"breakable": _breakable, "percent": "{:.0%}".format}
    templates.globals |= {
        "board": board,
        "page": Content(board, pool),
        "wording": wording,
        "verbatim": lambda name: Markup(templates.loader.get_source(templates, name)[0]),  # type: ignore[union-attr]
        "METRICS": METRICS,
        "ALPHA": ALPHA,
        "FEWEST": FEWEST,
        "THIN": THIN,
    }
    return templates.get_template("templates/page.html").render() + "\n"


def _breakable(name: str) -> Markup:
    """A name that a narrow column may break after an underscore or a slash."""
    return Markup("<wbr>").join(re.split(r"(?<=[_/])", printable(name)))
