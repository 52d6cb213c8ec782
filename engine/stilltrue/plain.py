"""Results as JSON holds them."""

from dataclasses import fields, is_dataclass
from datetime import date
from functools import cache
from pathlib import PurePath


def to_plain(value: object) -> object:
    """For `json.dumps`'s `default`. Fields that start with an underscore stay inside the program."""
    if is_dataclass(value):
        return {name: getattr(value, name) for name in _public_fields(type(value))}
    if isinstance(value, PurePath | date):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")


@cache
def _public_fields(kind: type) -> list[str]:
    return [spec.name for spec in fields(kind) if not spec.name.startswith("_")]
