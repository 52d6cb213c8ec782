"""Saying which extra brings a library that is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from stilltrue.errors import StilltrueError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the imports of what the extra installs."""
    try:
        yield
    except ImportError as error:
        command = f"`pip install '.[{extra}]'` in a clone of stilltrue adds it"
        raise StilltrueError(f"this needs {error.name or 'a library'}, from the {extra} extra; {command}") from None
