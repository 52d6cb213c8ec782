"""Finds the references in a memory, by offering each mention to the kinds that read its form."""

import os
from bisect import bisect_left, bisect_right
from functools import cache
from importlib import import_module

from stilltrue.store.memory import Memory
from stilltrue.store.secrets import find_secrets
from stilltrue.verify import kinds as folder
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Form, mentions
from stilltrue.verify.reference import Reference
from stilltrue.verify.rule_patterns import patterns


class Extractor:
    """All that might be a reference in one memory, in the order of the text."""

    def __init__(self, memory: Memory, lookup: Lookup | None = None) -> None:
        self._text, self._lookup = memory.text, lookup
        self._mentions = [*patterns(memory), *mentions(memory)]
        self._secrets = list(find_secrets(memory.text))

    def references(self) -> list[Reference]:
        return self._extract(are_fallbacks=False)

    def fallbacks(self) -> list[Reference]:
        """Those that are reported only when they are wrong. There are many, and some memories need none."""
        return self._extract(are_fallbacks=True)

    def _extract(self, *, are_fallbacks: bool) -> list[Reference]:
        found: list[Reference] = []
        for mention in self._mentions:
            for kind in _kinds_reading(mention.form, are_fallbacks):
                found += kind.extract(mention)
                found += kind.recognise(mention, self._lookup) if self._lookup else ()
        if self._secrets:  # one may look like a name, and the names that were sought are stored
            found = [one for one in found if not self._is_secret(one)]
        unique = {(reference.kind, reference.mention.start, reference.mention.end): reference for reference in found}
        return sorted(unique.values(), key=lambda reference: reference.mention.start)

    def _is_secret(self, reference: Reference) -> bool:
        """Whether a reference starts in a secret, or would look one up."""
        mention, secrets = reference.mention, self._secrets
        first = bisect_right(secrets, mention.start, key=lambda secret: secret.end)
        touched = secrets[first : bisect_left(secrets, mention.end, key=lambda secret: secret.start)]
        return any(
            one.start <= mention.start or any(self._text[one.start : one.end] in name for name in reference.names)
            for one in touched
        )


@cache
def kinds() -> dict[str, type[Reference]]:
    """The class in each file of `kinds/`, by name. A file that starts with an underscore holds what kinds share."""
    files = sorted(file for place in folder.__path__ for file in os.listdir(place))
    names = [file.removesuffix(".py") for file in files if file.endswith(".py") and not file.startswith("_")]
    modules = [import_module(f"{folder.__name__}.{name}") for name in names]
    return {
        value.kind: value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Reference) and value.__module__ == module.__name__
    }


@cache
def _kinds_reading(form: Form, are_fallbacks: bool) -> list[type[Reference]]:
    return [kind for kind in kinds().values() if form in kind.FORMS and are_fallbacks == kind.IS_A_FALLBACK]
