"""Printing, for people and for programs."""

import json
import os
import re
from dataclasses import fields, is_dataclass
from datetime import date
from pathlib import Path, PurePath
from typing import Any

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def say(text: str = "", **style: Any) -> None:
    """Print a line. Memory text stays text: it cannot move the cursor or recolour the terminal."""
    text = _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
    click.echo(click.style(text, **style) if style and not os.environ.get("NO_COLOR") else text)


def warn(text: str) -> None:
    click.echo(f"stilltrue: {_CONTROL.sub(' ', text)}", err=True)


def print_json(document: object) -> None:
    click.echo(json.dumps(document, default=to_plain))


def to_plain(value: object) -> object:
    """A result as JSON holds it. Fields that start with an underscore stay inside the program."""
    if is_dataclass(value):
        return {spec.name: getattr(value, spec.name) for spec in fields(value) if not spec.name.startswith("_")}
    if isinstance(value, PurePath | date):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def place(store: str, path: str = "") -> str:
    """Where a memory is, as briefly as the user could open it from here."""
    file = Path(store, path) if os.path.isdir(store) else Path(store)
    for base, prefix in ((Path.cwd(), ""), (Path.home(), "~/")):
        if file.is_relative_to(base):
            return prefix + file.relative_to(base).as_posix()
    return str(file)
