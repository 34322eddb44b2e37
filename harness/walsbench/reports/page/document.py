"""A page as one HTML file that needs no network. The report and the atlas are both made here."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from walsbench.core.errors import printable
from walsbench.reports import wording

_FOLDER = Path(__file__).parent


def document(template: str, scripts: list[str], data: dict[str, Any], **names: Any) -> str:
    """The `scripts` run in this order and are given `data`. The templates get the other `names`."""
    templates = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters |= {"text": _text, "plain": printable, "percent": wording.percent}
    templates.globals |= {"scripts": ["view", "tables", *scripts], "data": data, **names}
    templates.globals["verbatim"] = lambda name: Markup((_FOLDER / name).read_text("utf-8"))
    return templates.get_template(f"templates/{template}.html").render() + "\n"


def _text(name: str) -> Markup:
    """A stranger's text. Its direction stays its own, and it may break after `_` or `/`."""
    breakable = Markup("<wbr>").join(re.split(r"(?<=[_/])", printable(name)))
    return Markup("<bdi>{}</bdi>").format(breakable)
