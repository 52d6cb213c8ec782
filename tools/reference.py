#!/usr/bin/env python3
"""Write docs/reference.md from the click commands and from the docstrings in `Settings`."""

import ast
import inspect
import re
from dataclasses import MISSING, fields
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from stilltrue import settings
from stilltrue.cli.commands import SECTIONS
from stilltrue.cli.main import stilltrue
from stilltrue.cli.options import with_workspace

PAGE = Path(__file__).resolve().parent.parent / "docs/reference.md"
OPENING = """\
# Reference

<!-- Written by tools/reference.py. Edit the commands' help or the docstrings in settings.py, and run it again. -->

Every [command](#commands) and [setting](#settings). `stilltrue COMMAND --help` says the same, and
`stilltrue --version` gives the version. {exit_codes}

## Commands
"""


def table(heads, rows):
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in (heads, *rows))
    return "\n".join([f"| {next(lines)} |", "|---" * len(heads) + "|", *(f"| {line} |" for line in lines)])


def split_default(text):
    """A help text's meaning, and what it says after "Default:"."""
    meaning, _, default = text.partition("Default: ")
    return meaning.strip(), default.removesuffix(".")


def options(command, ctx):
    """Each option's spelling, meaning and default."""
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden:
            (meaning, default), extra = split_default(option.help or ""), option.get_help_extra(ctx)
            meaning += " Required." * option.required
            yield f"`{option.get_help_record(ctx)[0]}`", meaning, extra.get("default", default)


def prose(help_text):
    for paragraph in inspect.cleandoc(help_text).split("\n\n"):
        is_verbatim = paragraph.startswith("\b")
        yield f"```text{paragraph[1:]}\n```" if is_verbatim else paragraph


def describe(name, parent, shared):
    command = parent.command.get_command(parent, name)
    if command.hidden:
        return
    ctx = click.Context(command, parent, name)
    rows = list(options(command, ctx))
    yield f"### {ctx.command_path.removeprefix('stilltrue ')}"
    usage = f"`{ctx.command_path} {' '.join(command.collect_usage_pieces(ctx))}`"
    if set(shared) <= set(rows):
        usage, rows = f"{usage}, with the [shared options](#shared-options)", [row for row in rows if row not in shared]
    yield usage
    yield from prose(command.help)
    if rows:
        yield table(("Option", "Meaning", "Default"), rows)
    for child in command.list_commands(ctx) if isinstance(command, click.Group) else ():
        yield from describe(child, ctx, shared)


def setting_rows():
    (node,) = ast.parse(inspect.getsource(settings.Settings)).body
    documented = ((one, after) for one, after in pairwise(node.body) if isinstance(after, ast.Expr))
    docstrings = {one.target.id: re.sub(r"\s+", " ", after.value.value) for one, after in documented}
    for spec in fields(settings.Settings):
        if spec.name == "warnings" or spec.type is Any:
            continue
        if spec.name not in docstrings:
            raise SystemExit(f"the setting {spec.name} needs a docstring in settings.py")
        meaning, default = split_default(docstrings[spec.name])
        if choices := settings._CHOICES.get(spec.name):
            meaning += " One of " + ", ".join(f"`{choice}`" for choice in choices) + "."
        if spec.default not in (MISSING, "", ()):
            default = f"`{str(spec.default).lower()}`"
        yield f"`{spec.name}`", meaning, default


def blocks():
    root = click.Context(stilltrue, info_name="stilltrue")
    shared = list(options(click.command()(with_workspace(lambda: None)), root))
    yield OPENING.format(exit_codes=stilltrue.epilog).rstrip()
    links = ((title, ", ".join(f"[{name}](#{name})" for name in names)) for title, names in SECTIONS.items())
    yield table(("For", "Commands"), links)
    yield "### Shared options"
    yield table(("Option", "Meaning", "Default"), shared)
    for name in stilltrue.list_commands(root):
        yield from describe(name, root, shared)
    yield "## Settings"
    yield "Each goes in `stilltrue.toml`, or [another source](settings.md) such as the variable `STILLTRUE_MERGE`."
    yield table(("Setting", "Meaning", "Default"), setting_rows())


def page():
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
