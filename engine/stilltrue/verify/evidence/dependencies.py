"""Finds the dependencies that a repository has dropped, and the programs that it provides."""

import re
from functools import lru_cache
from itertools import pairwise

from stilltrue.verify.evidence import manifests, versions
from stilltrue.verify.evidence.manifests import serves, table
from stilltrue.verify.evidence.snapshot import Snapshot
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.evidence.versions import Declared

_MOST_MANIFESTS = 40
_JOINED = re.compile(r"[\w.-]\0|\0[\w-]")
_NAMING_PARTS = (
    ".pre-commit-config.yaml",
    "pom.xml",
    ".gradle",
    ".gradle.kts",
    "gradle.properties",
    "libs.versions.toml",
)
_PROGRAM_TABLES = (("bin",), ("project", "scripts"), ("tool", "poetry", "scripts"), ("executables",))


@lru_cache(maxsize=64)
def dropped_since(snapshot: Snapshot, age: int, package: str) -> dict[str, Declared]:
    """What a folder's manifests declared at `age`, and none in or above it names now, by `name_key`."""
    history, now = snapshot.history, snapshot.tree
    own = (path for path in versions.sources(history.paths) if path.startswith(package))
    then = snapshot.as_of(age, [path for path in own if history.last_changed(path) < age][:_MOST_MANIFESTS])
    lost: dict[str, Declared] = {}
    for path in sorted(then.files, key=history.last_changed, reverse=True):  # the last to drop one counts
        kept = now.text(path)
        if not set(then.text(path).splitlines()) <= set(kept.splitlines()):
            lost |= {key: one for key, one in versions.names(then, path).items() if not _names(kept, one)}
    texts = [now.text(path) for path in versions.sources(now) if serves(path, package)] if lost else []
    unnamed = (key for key, one in lost.items() if not any(_names(text, one) for text in texts))
    return {
        key: lost[key] for key in unnamed if not any(serves(one.path, package) for one in versions.declared(now, key))
    }


@lru_cache(maxsize=64)
def is_our_program(name: str, tree: Tree) -> bool:
    """Whether a command of this name is built or installed from the repository."""
    places = (f"{folder}/{name}" for folder in ("cmd", "bin", "exe", "scripts"))
    if any(tree.ending_with(place) or tree.with_stem(place) for place in places) or f"{name}.sh" in tree:
        return True
    for path in tree.named("package.json", "pyproject.toml", "Cargo.toml", "go.mod")[:_MOST_MANIFESTS]:
        if manifests.is_ours(path) and name in (text := tree.text(path)) and name in _programs(path, text):
            return True
    return False


def _names(text: str, declared: Declared) -> bool:
    """Whether a manifest has the name, and not only a longer one such as a plugin's."""
    name = declared.name
    if declared.path.endswith(_NAMING_PARTS):  # `jackson` lives on as `jackson-databind`, `ruff` as `ruff-check`
        return name.lower() in text.lower()
    around = (f"{before[-1:]}\0{after[:1]}" for before, after in pairwise(text.split(name)))
    return not all(map(_JOINED.search, around))


def _programs(path: str, text: str) -> list[str]:
    if path.endswith("go.mod"):
        return text.partition("\n")[0].strip().split("/")[-2:]
    document = table(manifests.parse(path, text))
    binaries = document.get("bin")
    named = [
        table(one).get("name") for one in (*(binaries if isinstance(binaries, list) else ()), document.get("package"))
    ]
    named += [document.get("name")] if binaries else []
    declared = [name for keys in _PROGRAM_TABLES for name in table(document, *keys)]
    return [*declared, *(name.rpartition("/")[2] for name in named if isinstance(name, str))]
