"""The kinds of reference. To add one, add a module here with what `reference.Kind` asks for."""

import os
from functools import cache
from importlib import import_module
from typing import cast

from stilltrue.verify.mentions import Form
from stilltrue.verify.reference import Kind


@cache
def kinds() -> dict[str, Kind]:
    """By the name of the module, which is the `kind` of the references that it extracts."""
    files = sorted(os.listdir(os.path.dirname(__file__)))
    names = [file.removesuffix(".py") for file in files if file.endswith(".py") and not file.startswith("_")]
    return {name: cast(Kind, import_module(f"{__name__}.{name}")) for name in names}


@cache
def kinds_reading(form: Form) -> list[Kind]:
    return [kind for kind in kinds().values() if form in kind.FORMS]
