"""`stilltrue completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that gives your shell tab completion.

    It completes commands, options, paths and the IDs of open proposals. Add one line to your shell's start-up file:

    \b
    eval "$(stilltrue completion bash)"   # ~/.bashrc; bash 4.4 or later
    eval "$(stilltrue completion zsh)"    # ~/.zshrc, after compinit
    stilltrue completion fish | source    # ~/.config/fish/config.fish
    """
    click.echo(_SHELLS[shell](ctx.find_root().command, {}, "stilltrue", "_STILLTRUE_COMPLETE").source())
