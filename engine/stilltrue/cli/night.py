"""`stilltrue night`."""

import click

from stilltrue.api import Workspace
from stilltrue.cli.garden import show_garden
from stilltrue.cli.lint import show_lint
from stilltrue.cli.options import with_workspace
from stilltrue.cli.output import print_json, say, warn, working
from stilltrue.cli.recall import show_ingest
from stilltrue.cli.review import show_decisions
from stilltrue.cli.verify import caveats, show_verify


@click.command()
@click.option("--merge/--no-merge", default=None, help="Merge the proposals that pass. Default: the merge setting.")
@with_workspace
def night(workspace: Workspace, as_json: bool, merge: bool | None) -> None:
    """Lint, ingest, verify, garden and review, in one run."""
    with working("The night"):
        report = workspace.night(merge=merge)
    for note in (*report.notes, *(caveats(report.verify) if as_json else ())):
        warn(note)
    if as_json:
        return print_json(report)
    show_lint(report.lint)
    if report.ingest:
        show_ingest(report.ingest)
    say()
    show_verify(report.verify)
    say()
    show_garden(report.garden)
    return show_decisions(report.review.decisions)
