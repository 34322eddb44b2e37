"""The pages and other texts that go out with a task, filled in from `templates/`."""

import re
from pathlib import Path
from typing import Any

import jinja2

from walsbench.errors import printable

TEMPLATES = Path(__file__).with_name("templates")


def fill(template: str, **values: Any) -> str:
    """In a template, the filter `text` keeps a user's words from acting as Markdown or HTML."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["text"] = _as_markdown
    return environment.get_template(template).render(values)


def _as_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|#!~$]", lambda match: f"&#{ord(match[0])};", printable(text))
