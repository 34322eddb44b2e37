import click

from walsbench.cli.options import echo, format_option, show, split_option, task_option


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@task_option
@split_option
@format_option
def validate(files: tuple[str, ...], task: str, split: str | None, format: str) -> None:
    """Find the faults of submission files, without gold.

    The exit status is 1 if a file cannot be scored, or leaves an asked cell without an answer.
    """
    from walsbench.reports.scores import fault_lines
    from walsbench.reports.table import Column, Table
    from walsbench.scoring.api import FAULT_COLUMNS, fault_rows
    from walsbench.scoring.entries import read_entries
    from walsbench.sources.loading import load_task

    loaded = load_task(task, split)
    intake = read_entries(files, loaded)
    if format == "table":
        echo(fault_lines(intake))
    else:
        columns = [Column(key) for key in FAULT_COLUMNS]
        show(Table(loaded.caption, columns, fault_rows(intake)), format)
    if intake.failures or any(entry.missing for entry in intake.entries):
        raise SystemExit(1)
