import click

from walsbench.cli.options import by_option, format_option, show, split_option, task_option


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@task_option
@split_option
@by_option
@format_option
def score(
    files: tuple[str, ...], task: str, split: str | None, by: str | None, format: str
) -> None:
    """Score submission files.

    A FILE is in the shared task's format, a long or wide CSV, or a zip that holds one of these.
    """
    from walsbench.reports.scores import score_tables
    from walsbench.scoring.api import score_rows
    from walsbench.scoring.entries import read_entries, warn_of_faults
    from walsbench.tasks.loading import load_task, with_areas

    loaded = with_areas(load_task(task, split), by)
    entries, failures = read_entries(files, loaded)
    rows = score_rows(entries, failures, by)
    warn_of_faults(entries, failures)
    show(score_tables(rows, loaded, by, format), format)
    if failures:
        raise SystemExit(1)
