"""The command group, and the one place where failures become exit codes."""

import io
import os
import sys
from importlib import import_module

import click

from stilltrue import __version__
from stilltrue.cli.output import warn
from stilltrue.errors import StilltrueError, UsageError

_MODULES = {
    "init": "init",
    "verify": "verify",
    "status": "status",
    "night": "night",
    "schedule": "schedule",
    "review": "review",
    "recall": "recall",
    "context": "outcomes",
    "remember": "write",
    "correct": "write",
    "forget": "write",
    "relate": "write",
    "purge": "write",
    "inbox": "inbox",
    "capture": "capture",
    "feedback": "outcomes",
    "outcome": "outcomes",
    "observe": "outcomes",
    "audit": "audit",
    "conflicts": "conflicts",
    "tidy": "tidy",
    "dream": "tidy",
    "log": "log",
    "eval": "tuning",
    "tune": "tuning",
    "lint": "lint",
    "explain": "findings",
    "dismiss": "findings",
    "confirm": "findings",
    "history": "history",
    "diff": "history",
    "restore": "history",
    "garden": "garden",
    "ingest": "recall",
    "judge": "judge",
    "doctor": "status",
    "backup": "custody",
    "recover": "custody",
    "relink": "custody",
    "hook": "doors",
    "mcp": "doors",
    "serve": "serve",
    "token": "serve",
    "team": "team",
    "worker": "team",
    "uninstall": "init",
}
"""Each command's module, in the order of `--help`. Only the one that runs is imported."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"stilltrue.cli.{_MODULES[cmd_name]}"), cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="stilltrue %(version)s")
def stilltrue() -> None:
    """Check a coding agent's memories against the repository they describe, and repair them.

    Exit codes: 0 ran clean, 1 found something, 2 wrong usage, 3 could not run.
    """


def main(args: list[str] | None = None) -> int:
    try:
        return int(stilltrue.main(args, prog_name="stilltrue", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return 2
    except (click.Abort, KeyboardInterrupt):
        return 130
    except (StilltrueError, OSError) as error:
        warn(str(error))
        return 2 if isinstance(error, UsageError) else 3
    except Exception as error:
        if os.environ.get("STILLTRUE_DEBUG"):
            raise
        warn(f"this is a bug in stilltrue ({error!r}); STILLTRUE_DEBUG=1 shows where it happened")
        return 3


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # cron's locale may be ASCII
    sys.exit(main())
