"""The pages and other texts that go out with a task, filled in from `templates/`."""

from pathlib import Path
from typing import Any

import jinja2

from walsbench.reports.render import markdown_text

TEMPLATES = Path(__file__).with_name("templates")


def fill(template: str, **values: Any) -> str:
    """In a template, the filter `text` keeps a user's words from acting as Markdown or HTML."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["text"] = markdown_text
    return environment.get_template(template).render(values)
