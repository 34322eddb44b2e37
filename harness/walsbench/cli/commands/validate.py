import click

from walsbench.cli.options import echo, format_option, show, split_option, task_option


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@task_option
@split_option
@format_option
def validate(files: tuple[str, ...], task: str | None, split: str | None, format: str) -> None:
    """Find the faults of submission files, without gold.

    The exit status is 1 if a file cannot be scored, or leaves an asked cell without an answer.
    """
    from walsbench.entries.entry import having
    from walsbench.ranking.scoring import FAULT_COLUMNS, fault_rows, read_submissions
    from walsbench.reports.scores import fault_lines
    from walsbench.reports.table import Column, Table

    entries, loaded = read_submissions(files, task, split)
    if format == "table":
        echo(fault_lines(entries))
    else:
        columns = [Column(key) for key in FAULT_COLUMNS]
        show(Table(loaded.caption, columns, fault_rows(entries)), format)
    if having(entries, "failed") or any(x.missing for x in having(entries, "ranked")):
        raise SystemExit(1)
