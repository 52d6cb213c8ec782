"""The names that a repository gives its own packages, and those that it has given up."""

import re
from functools import lru_cache

from stilltrue.verify.evidence import manifests
from stilltrue.verify.evidence.manifests import table
from stilltrue.verify.evidence.snapshot import Snapshot
from stilltrue.verify.evidence.tree import Paths, Tree

_TABLES: dict[str, list[tuple[str, ...]]] = {
    "package.json": [()],
    "composer.json": [()],
    "pubspec.yaml": [()],
    "Cargo.toml": [("package",)],
    "pyproject.toml": [("project",), ("tool", "poetry")],
}
"""Where in each manifest the `name` is."""
_NAMING_LINE = re.compile(r"(?:name|module)\b.*")
_MOST_MANIFESTS = 200


def sources(paths: Paths) -> list[str]:
    return [path for path in paths.named(*_TABLES, "go.mod") if manifests.is_ours(path)]


def name_in(tree: Tree, path: str) -> str:
    """What a manifest calls its package. Empty if it does not say."""
    if path.endswith("go.mod"):
        return "".join(re.findall(r"(?m)^module (\S+)", tree.text(path))[:1])
    document = manifests.parse(path, tree.text(path))
    names = (table(document, *keys).get("name") for keys in _TABLES.get(path.rpartition("/")[2], ()))
    return next((name for name in names if isinstance(name, str)), "")


def is_only_a_packages(name: str, manifest: str) -> bool:
    """A plain word is not, nor the root's bare name, which its clone, its database and its deployment have too."""
    return "/" in name or ("/" in manifest and not name.isalnum())


@lru_cache(maxsize=64)
def given_up_since(snapshot: Snapshot, age: int) -> dict[str, str]:
    """The manifest of each package that had its name at `age`, where none has that name now."""
    history, now = snapshot.history, snapshot.tree
    edited = [path for path in sources(history.paths) if history.last_changed(path) < age][:_MOST_MANIFESTS]
    then = snapshot.as_of(age, edited)
    changed = (path for path in then.files if _naming_lines(then, path) != _naming_lines(now, path))
    former = {name: path for path in changed if (name := name_in(then, path))}
    present = _present(now) if former else set()
    return {name: path for name, path in former.items() if name not in present}


def _naming_lines(tree: Tree, path: str) -> list[str]:
    """Comparing these spares parsing most manifests."""
    return _NAMING_LINE.findall(tree.text(path))


@lru_cache(maxsize=4)
def _present(tree: Tree) -> set[str]:
    return {name_in(tree, path) for path in sources(tree)}
