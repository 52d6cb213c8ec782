"""The admission barrier: what may become a memory, what must wait for a person, and why."""

from collections.abc import Sequence

from stilltrue.store.secrets import find_secrets
from stilltrue.store.store import Store
from stilltrue.write import signs
from stilltrue.write.candidate import Candidate, Ruling
from stilltrue.write.draft import Draft


class Barrier:
    """Screens candidates against a store as `draft` leaves it, so one that was just added counts as held."""

    def __init__(self, draft: Draft, others: Sequence[Store] = (), hidden: Sequence[str] = ()) -> None:
        """`others` are the stores read beside it. Memories of the `hidden` types are never named in a reason."""
        self._draft, self._others, self._hidden = draft, others, hidden

    def screen(self, candidate: Candidate) -> Ruling:
        if secret := next(find_secrets(candidate.wording), None):
            return Ruling("quarantined", "secret", f"it seems to hold a secret ({secret.kind})")
        if candidate.trust != "user" and (reason := signs.injected_instructions(candidate.wording)):
            return Ruling("quarantined", "instructions", reason)
        if reason := signs.recalled_text(candidate.text):
            return Ruling("rejected", "recalled", reason)
        return Ruling("admitted", "", "no check objected")
