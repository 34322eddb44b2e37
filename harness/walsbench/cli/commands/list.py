import textwrap
from typing import Any

import click

from walsbench.cli.options import echo, format_option, show


@click.command("list")
@format_option
def list_systems(format: str) -> None:
    """List the registered systems, their tracks and their settings."""
    from walsbench.plugins.registry import registered
    from walsbench.plugins.settings import shown_settings, spell
    from walsbench.plugins.system import description_of, resources_of, track_of
    from walsbench.reports.table import Column, Table

    rows: list[dict[str, Any]] = [
        {
            "name": name,
            "track": track_of(resources_of(system)),
            "description": description_of(system),
            "resources": list(resources_of(system)),
            "presets": list(system.presets),
            "settings": shown_settings(system),
        }
        for name, system in registered().items()
    ]
    for row in rows if format != "json" else ():
        row["settings"] = " ".join(f"{k}={spell(v)}" for k, v in row["settings"].items())
        row["resources"], row["presets"] = "; ".join(row["resources"]), ", ".join(row["presets"])
    if format != "table":
        show(Table("Systems", [Column(key) for key in rows[0]], rows), format)
        return
    for row in rows:
        lines = [f"{key}: {row[key]}" for key in ("resources", "presets", "settings") if row[key]]
        wrap = textwrap.TextWrapper(80, "  ", "  ", break_on_hyphens=False).fill
        body = "\n".join(map(wrap, filter(None, [row["description"], *lines])))
        echo(f"{row['name']} ({row['track']})\n{body}\n\n")
