import re
from pathlib import Path

import click

from walsbench.errors import InputError, UsageError


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Write NAME.py, a short working system to start from."""
    import keyword
    from importlib.resources import files
    from string import Template

    from walsbench.formats.files import write_text
    from walsbench.plugins.registry import entry_points

    path = Path(f"{name.removesuffix('.py')}.py")
    if not re.fullmatch(r"[A-Za-z][\w-]*", path.stem, re.ASCII):
        raise UsageError("A name starts with a letter, and has only letters, digits, _ and -.")
    if path.stem in entry_points():
        raise UsageError(f"A registered system is already named {path.stem!r}.")
    if path.exists():
        raise InputError("it exists already, and was left as it is", path)
    title = re.sub(r"[_-]", "", path.stem.title())
    if keyword.iskeyword(title) or title in ("Context", "System", "Task"):
        title = f"My{title}"
    template = files("walsbench.plugins").joinpath("template.py.txt").read_text("utf-8")
    write_text(path, Template(template).substitute(name=path.stem, title=title))
    click.echo(f"Wrote {path}. Rank it with `walsbench run {path}`.")
