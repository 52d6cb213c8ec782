"""`stilltrue ingest` and `stilltrue recall`."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING, Any

import click

from stilltrue.api import Workspace
from stilltrue.cli.options import with_workspace
from stilltrue.cli.output import count, place, print_json, say, show_progress, warn
from stilltrue.store.dates import find_date

if TYPE_CHECKING:
    from stilltrue.graph.ingest import IngestReport
    from stilltrue.recall.search import Lane, Recall


@click.command()
@click.option("--rebuild", is_flag=True, help="Read and embed everything again. Archived memories are kept.")
@with_workspace
def ingest(workspace: Workspace, as_json: bool, rebuild: bool) -> None:
    """Bring the search index up to date. The first run downloads the embedder."""
    report = workspace.ingest(rebuild=rebuild, progress=show_progress)
    if as_json:
        _warn_of_ingest(report)
    (print_json if as_json else show_ingest)(report)


def show_ingest(report: IngestReport) -> None:
    _warn_of_ingest(report)
    counts = ", ".join(f"{getattr(report, name):,} {name}" for name in ("added", "updated", "unchanged", "archived"))
    embedded = f"; {count(report.embedded, 'section')} embedded" if report.embedded else ""
    say(f"Ingested {', '.join(map(place, report.stores))}: {counts}{embedded}.")


def _warn_of_ingest(report: IngestReport) -> None:
    for file in report.skipped:
        warn(f"{place(file.store, file.path)} {file.reason}")
    for note in report.notes:
        warn(note)


def _day(text: str) -> date:
    if day := find_date(text):
        return day
    raise ValueError(f"{text!r} is not a date such as 2025-03-31")


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("-k", type=click.IntRange(1), default=5, show_default=True, metavar="N", help="How many memories.")
@click.option("--as-of", type=_day, metavar="DATE", help="Search the memories that were in force on that day.")
@click.option("--type", "types", multiple=True, metavar="TYPE", help="Only this type. Repeat for any of several.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only with this tag. Repeat for all of several.")
@click.option("--hops", type=click.IntRange(0), default=1, show_default=True, metavar="N", help="Links to follow.")
@click.option("--budget", type=click.IntRange(1), metavar="TOKENS", help="Print a context pack of at most this size.")
@with_workspace
def recall(workspace: Workspace, as_json: bool, query: tuple[str, ...], budget: int | None, **options: Any) -> None:
    """Find the memories that bear on QUERY. Put -- before a query that starts with a dash."""
    pack = workspace.context(" ".join(query), budget=budget, **options) if budget else None
    found = pack or workspace.recall(" ".join(query), **options)
    for note in (*found.notes, *([f"keyword-only search: {found.why}"] if found.why else [])):
        warn(note)
    if as_json:
        print_json(found)
    elif pack:
        say(pack.text)
    else:
        show_recall(found)


def show_recall(found: Recall) -> None:
    for number, result in enumerate(found.results, 1):
        archived = f"  (archived {result.archived})" if result.archived else ""
        say(f"{number}. {place(result.store, result.path)}{archived}", bold=True)
        say(f"   {result.description}")
        if result.warning:
            say(f"   {result.warning}", fg="red" if result.flagged else "yellow")
        standing = [] if result.warning else [result.status or "not verified"]
        say(f"   {'; '.join([*standing, ', '.join(map(_lane, result.receipt.lanes))])}", dim=True)
    if not found.results:
        say("No memory matches.")


def _lane(lane: Lane) -> str:
    via = f" via {' > '.join(lane.via)}" if lane.via else ""
    return f"{lane.lane} #{lane.rank} {lane.share:.0%}{via}"
