"""Records what the check of one memory read, so that the hook can tell which changes call for another check."""

import re
from dataclasses import dataclass, field
from typing import Any, Self

ATOM = re.compile(r"\d+(?:\.\d+)+|\w+", re.A)
"""A word without punctuation, or a number with its dots."""
ANY = ""
"""Among `sought`: every file was listed, so any that comes or goes matters."""


@dataclass
class Reads:
    """What the check of one memory read."""

    files: set[str] = field(default_factory=set)
    """How the paths end of the files whose text or history was read."""
    names: set[str] = field(default_factory=set)
    """What was searched for in the code."""
    atoms: set[str] = field(default_factory=set)
    """The words that were sought in what the newest commits took out. Only the loss of one can change that."""
    found: set[str] = field(default_factory=set)
    """The paths that were there. Only a deletion can change that."""
    sought: set[str] = field(default_factory=set)
    """A piece, in lower case, of each file name that was asked for."""
    on_disk: dict[str, bool] = field(default_factory=dict)
    """Whether each of these existed. git may not know of them."""
    branches: bool = False
    """Other branches were read, or commits were counted."""
    everything: bool = False
    """Something was read that none of the above describes, so any change matters."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        sets: dict[str, Any] = {name: set(value) for name, value in fields.items() if isinstance(value, list)}
        return cls(**fields | sets)

    def to_json(self) -> dict[str, Any]:
        return {name: sorted(value) if isinstance(value, set) else value for name, value in vars(self).items()}

    def seek(self, path: str) -> None:
        name = path.rpartition("/")[2].lower().removeprefix("*")
        self.sought.add(name if name.isascii() else ANY)

    @property
    def needs_repository(self) -> bool:
        return any((self.files, self.names, self.atoms, self.found, self.sought, self.branches, self.everything))
