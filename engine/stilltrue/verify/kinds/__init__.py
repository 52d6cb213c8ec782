"""The kinds of reference. To add one, add a module here with the two functions of `reference.Kind`."""

import os
from functools import cache
from importlib import import_module
from typing import cast

from stilltrue.verify.reference import Kind


@cache
def kinds() -> dict[str, Kind]:
    """By the name of the module, which is the `kind` of the references that it extracts."""
    files = sorted(os.listdir(os.path.dirname(__file__)))
    names = [file.removesuffix(".py") for file in files if file.endswith(".py") and not file.startswith("_")]
    return {name: cast(Kind, import_module(f"{__name__}.{name}")) for name in names}
