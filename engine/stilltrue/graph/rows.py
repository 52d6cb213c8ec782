"""What goes into a graph and what comes out, whichever database holds it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Section(NamedTuple):
    line: int
    heading: str
    text: str
    passage: str
    """What is embedded: the text, under what it is about."""


class Edge(NamedTuple):
    kind: str
    """A link by `name` or by `path`, or `supersedes`."""
    written: str


@dataclass(frozen=True)
class Document:
    content: str
    """A digest that the host's own stamps do not change."""
    slug: str
    description: str
    type: str
    tags: tuple[str, ...]
    dated: str | None
    length: int
    terms: Mapping[str, int]
    sections: tuple[Section, ...]
    edges: tuple[Edge, ...]


class Seen(NamedTuple):
    """A file as it was when it was read."""

    stamp: int
    """A hash of its size and times; 0 if they cannot be trusted to show the next edit."""
    digest: str
    day: str


class Card(NamedTuple):
    """What a result says of its memory."""

    path: str
    slug: str
    description: str
    type: str
    status: str | None
    verdict: str | None
    flagged: int | None
    reason: str | None
    archived: str | None


class Space(NamedTuple):
    """The embedder that a store's vectors came from."""

    identity: str
    width: int
