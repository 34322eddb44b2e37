"""The leaderboard as one HTML file. It needs no network, and its script only adds to it."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from walsbench.errors import printable
from walsbench.reports import wording
from walsbench.reports.page.content import Content
from walsbench.reports.page.geometry import Axis
from walsbench.scoring.disclosure import FEWEST
from walsbench.scoring.leaderboard import Leaderboard
from walsbench.scoring.pool import METRICS, Pool
from walsbench.scoring.standings import THIN
from walsbench.scoring.statistics import ALPHA

_FOLDER = Path(__file__).parent


def as_html(board: Leaderboard, pool: Pool) -> str:
    templates = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"breakable": _breakable, "percent": wording.percent}
    templates.globals |= {
        "board": board,
        "page": Content(board, pool),
        "wording": wording,
        "verbatim": lambda name: Markup((_FOLDER / name).read_text("utf-8")),
        "Axis": Axis,
        "METRICS": METRICS,
        "ALPHA": ALPHA,
        "FEWEST": FEWEST,
        "THIN": THIN,
    }
    return templates.get_template("templates/page.html").render() + "\n"


def _breakable(name: str) -> Markup:
    """A name that a narrow column may break after an underscore or a slash."""
    return Markup("<wbr>").join(re.split(r"(?<=[_/])", printable(name)))
