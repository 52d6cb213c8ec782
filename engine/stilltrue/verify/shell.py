"""Reading a shell line far enough to see what it needs to exist. Nothing is ever run."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_TOKEN = re.compile(r"""&&|\|\|?|;|\d?>>?&?|"[^"\n]{0,300}"|'[^'\n]{0,300}'|<[\w -]{1,40}>\S*|[^\s;|&]+""")
PROGRAMS = frozenset(
    "npm npx pnpm pnpx yarn bun bunx deno node tsx ts-node make just task mise poe pdm pixi tox nox rake composer "
    "uv uvx poetry pipenv hatch pip python python3 pytest ruff mypy black go cargo dotnet mvn gradle swift "
    "xcodebuild ruby bundle rails rspec php mix flutter dart docker docker-compose kubectl git gh sh bash zsh "
    "source cd cat ls cp mv rm mkdir touch chmod grep rg find tail export sudo jest vitest eslint tsc cmake rebar3 "
    "pwsh".split()
)
_WRAPPERS = ("$", "%", "sudo", "time", "env", "exec", "-", "*")
_CREATORS = frozenset(
    "mkdir touch rm rmdir mv ln tee echo printf curl wget scp ssh git gh kubectl adb tar unzip export".split()
)
"""Their arguments are outputs, or lie somewhere else."""
_OUTPUT = re.compile(
    r"-o|-t|-e|--?(?:out|dest|target|save|report|cover|cov-|log|exclude|ignore|results|prefix|repo).*|\d?>.*"
)
_ENTERS = ("-C", "--cwd", "--dir", "--directory")
_NO_COMMAND = re.compile(r"^\s*(?:(?:if|elif|for|foreach|while|test)\b|\[|\$\w+ ?=)|-->")


class ShellWord(NamedTuple):
    start: int
    text: str


def is_command(line: str) -> bool:
    first = next(commands(line), None)
    return bool(first and (first[0].text in PROGRAMS or re.match(r"\./|\.?[\w-]+/[\w./-]+$", first[0].text)))


def not_commands(lines: list[str]) -> set[int]:
    """The numbers of the lines that continue a command, test for a file, belong to a here-document or draw a chart."""
    numbers, terminator = set(), None
    for number, line in enumerate(lines):
        if terminator or _NO_COMMAND.search(line) or (number and lines[number - 1].rstrip().endswith("\\")):
            numbers.add(number)
        if terminator:
            terminator = None if line.strip() == terminator else terminator
        elif opened := re.search(r"<<-? ?[\"']?([A-Z]\w+)", line):
            terminator = opened[1]
    return numbers


def commands(line: str) -> Iterator[list[ShellWord]]:
    """The simple commands on a line, without a prompt, `sudo` or leading assignments."""
    words: list[ShellWord] = []
    for token in _TOKEN.finditer(line):
        text, quoted = token[0], token[0][0] in "\"'"
        if text.startswith("#"):
            break
        if text in ("&&", "||", "|", ";"):
            yield from [words] if words else []
            words = []
        elif words or not (text in _WRAPPERS or re.match(r"\w+=", text)):
            words.append(ShellWord(token.start() + quoted, text.strip("\"'")))
    yield from [words] if words else []


def folder_of(command: list[ShellWord]) -> ShellWord | None:
    """The folder that an option such as `-C` has a command run in."""
    return next((word for option, word in pairwise(command) if option.text in _ENTERS), None)


def inputs(command: list[ShellWord]) -> Iterator[ShellWord]:
    """The words that may name something that is there before the command runs."""
    program = command[0].text
    if program in _CREATORS or any(word.text in ("new", "init", "create", "generate", "add") for word in command[1:3]):
        return
    if "/" in program:
        yield command[0]
    arguments = command[1:-1] if program in ("cp", "rsync") else command[1:]
    installs = any(word.text in ("install", "i") for word in command[1:3])
    for previous, word in zip(command, arguments, strict=False):
        is_a_package = installs and previous.text != "-r" and not word.text.startswith(("./", "-"))
        if word.text and not is_a_package and not _OUTPUT.fullmatch(previous.text):
            yield word._replace(text=word.text.partition("=")[0]) if word.text.startswith("--") else word
