import re
from pathlib import Path

import click

from walsbench.cli.options import force_option
from walsbench.core.errors import UsageError


@click.command()
@click.argument("name")
@force_option
def new(name: str, force: bool) -> None:
    """Write NAME.py, a short working system to start from."""
    import keyword
    from importlib.resources import files
    from string import Template

    from walsbench.files.outputs import Outputs
    from walsbench.plugins.registry import entry_points

    path = Path(f"{name.removesuffix('.py')}.py")
    if not re.fullmatch(r"[A-Za-z][\w-]*", path.stem, re.ASCII):
        raise UsageError("A name starts with a letter, and has only letters, digits, _ and -.")
    if path.stem in entry_points():
        raise UsageError(f"A registered system is already named {path.stem!r}.")
    outputs = Outputs(force=force)
    outputs.claim("new system", path)
    title = re.sub(r"[_-]", "", path.stem.title())
    if keyword.iskeyword(title) or title in ("Context", "System", "Task"):
        title = f"My{title}"
    template = files("walsbench.plugins").joinpath("template.py.txt").read_text("utf-8")
    outputs.write({path: Template(template).substitute(name=path.stem, title=title)})
    click.echo(f"Wrote {path}. Rank it with `walsbench run {path}`.")
