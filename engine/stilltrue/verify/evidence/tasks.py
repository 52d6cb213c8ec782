"""The scripts and tasks that a repository defines, runner by runner."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from stilltrue.verify.evidence import manifests
from stilltrue.verify.evidence.manifests import table
from stilltrue.verify.evidence.tree import Paths, Tree

UNKNOWN = "?"
"""Among a file's tasks: there may be more, as when it includes a file that we cannot see."""


class Runner(NamedTuple):
    files: tuple[str, ...]
    read: Callable[[Tree, str], Iterable[str]]
    """A file's task names. They may hold `*`."""
    places: str = ""
    """A pattern for the paths of files that their folder, and not their name, makes the runner's."""

    def sources(self, paths: Paths) -> list[str]:
        scripts = [path for path in paths.files if re.search(self.places, path)] if self.places else []
        return [path for path in (*paths.named(*self.files), *scripts) if manifests.is_ours(path)]

    def tasks(self, tree: Tree) -> dict[str, str]:
        """Each task, with the file that defines it."""
        known = _TASKS.setdefault(tree, {})
        if self not in known:
            paths = reversed(self.sources(tree))
            known[self] = {
                name: path for path in paths for name in (self.read(tree, path) if tree.can_read(path) else [UNKNOWN])
            }
        return known[self]

    def defining(self, tree: Tree, name: str) -> str | None:
        tasks = self.tasks(tree)
        return tasks.get(name) or next((tasks[task] for task in tasks if "*" in task and fnmatchcase(name, task)), None)


_TASKS: WeakKeyDictionary[Tree, dict[Runner, dict[str, str]]] = WeakKeyDictionary()
"""Each task that is missing is sought in the same earlier trees."""


def _keys(*keys: str) -> Callable[[Tree, str], Iterable[str]]:
    def read(tree: Tree, path: str) -> Iterable[str]:
        document = manifests.parse(path, tree.text(path))
        return [UNKNOWN] if document is None else table(document, *keys)

    return read


def _make(tree: Tree, path: str) -> Iterable[str]:
    text = tree.text(path).replace("\\\n", " ")
    for rule in re.findall(r"^([^\s#:=][^#:=\n]{0,500}):(?!:?=)", text, re.M):
        yield from (
            UNKNOWN if "$" in name or name in ("%", ".DEFAULT") else name.replace("%", "*") for name in rule.split()
        )
    for included in re.findall(r"^[-s]?include[ \t]+(.+)", text, re.M):
        others = (name for name in included.split() if ".env" not in name)
        if not all(name.endswith((".mk", "Makefile")) and tree.ending_with(name) for name in others):
            yield UNKNOWN
    if "$(eval" in text:
        yield UNKNOWN


def _just(tree: Tree, path: str) -> Iterable[str]:
    text = tree.text(path)
    yield from re.findall(r"^@?([A-Za-z_][\w-]*)(?:[ \t][^\n]*?)?:(?!=)", text, re.M)
    yield from re.findall(r"^alias[ \t]+([\w-]+)", text, re.M)
    for module in re.findall(r"^mod\??[ \t]+([\w-]+)", text, re.M):
        yield from (module, f"{module}::*")
    if re.search(r"^(?:import|set[ \t]+fallback)", text, re.M):
        yield UNKNOWN


def _taskfile(tree: Tree, path: str) -> Iterable[str]:
    document = manifests.parse(path, tree.text(path))
    yield from _with_aliases(table(document, "tasks"), "aliases")
    yield from (f"{space}:*" for space in _with_aliases(table(document, "includes"), "aliases"))
    if document is None or any(table(include).get("flatten") for include in table(document, "includes").values()):
        yield UNKNOWN


def _mise(tree: Tree, path: str) -> Iterable[str]:
    if script := re.search(rf"{_MISE_FOLDERS}(.+)", path):
        name = script[1].replace("/", ":").removesuffix(":_default")
        return [name, name.rpartition(".")[0], *re.findall(r"MISE\]? alias=\W*([\w:-]+)", tree.text(path))]
    document = manifests.parse(path, tree.text(path))
    more = [UNKNOWN] if document is None or table(document, "task_config") else []
    return [*_with_aliases(table(document, "tasks"), "alias"), *more]


def _with_aliases(tasks: dict[str, object], key: str) -> Iterable[str]:
    for name, task in tasks.items():
        aliases = table(task).get(key, [])
        yield from (
            name,
            *(alias for alias in (aliases if isinstance(aliases, list) else [aliases]) if isinstance(alias, str)),
        )


def _python_tool(*keys: str) -> Callable[[Tree, str], Iterable[str]]:
    def read(tree: Tree, path: str) -> Iterable[str]:
        document = manifests.parse(path, tree.text(path))
        tool = table(document, "tool", keys[0]) if path.endswith("pyproject.toml") else table(document)
        return [*table(tool, *keys[1:]), *([UNKNOWN] if document is None or "include" in tool else [])]

    return read


def _tox(tree: Tree, path: str) -> Iterable[str]:
    """tox also makes environments out of factors, so its list is never closed."""
    if path.endswith(".toml"):
        return [*_python_tool("tox", "env")(tree, path), UNKNOWN]
    from configparser import ConfigParser, Error

    parser = ConfigParser(strict=False, interpolation=None)
    try:
        parser.read_string(re.sub(r"(?<=\S)[ \t]+", " ", tree.text(path)))  # a run of spaces takes it quadratic time
    except Error:
        return [UNKNOWN]
    listed = " ".join(parser.get("tox", key, fallback="") for key in ("envlist", "env_list"))
    return [*(name.removeprefix("testenv:") for name in parser.sections()), *re.findall(r"[\w.-]+", listed), UNKNOWN]


def _declared(pattern: str) -> Callable[[Tree, str], Iterable[str]]:
    """For task files that are programs, and can make more tasks when they run."""
    names_in = lru_cache(maxsize=1024)(lambda text: re.findall(pattern, text))
    return lambda tree, path: [*names_in(tree.text(path)), UNKNOWN]


_MISE_FOLDERS = r"(?:^|/)\.?mise[-/]tasks/"
RUNNERS = {
    "npm": Runner(("package.json",), _keys("scripts")),
    "composer": Runner(("composer.json",), _keys("scripts")),
    "deno": Runner(
        ("deno.json", "deno.jsonc", "package.json"), lambda *file: [*_keys("tasks")(*file), *_keys("scripts")(*file)]
    ),
    "make": Runner(("Makefile", "GNUmakefile", "*.mk"), _make),
    "just": Runner(("justfile", ".justfile", "*.just"), _just),
    "task": Runner(("Taskfile.yml", "Taskfile.yaml", "Taskfile.dist.yml", "Taskfile.dist.yaml"), _taskfile),
    "mise": Runner(("mise.toml", ".mise.toml"), _mise, rf"{_MISE_FOLDERS}|(?:^|/)\.?mise/(?:config|conf\.d/.+)\.toml$"),
    "poe": Runner(("pyproject.toml", "poe_tasks.toml"), _python_tool("poe", "tasks")),
    "pdm": Runner(("pyproject.toml",), _python_tool("pdm", "scripts")),
    "pixi": Runner(("pixi.toml", "pyproject.toml"), _python_tool("pixi", "tasks")),
    "tox": Runner(("tox.ini", "tox.toml", "pyproject.toml"), _tox),
    "nox": Runner(("noxfile.py",), _declared(r"(?:def |name=[\"'])([\w-]+)")),
    "rake": Runner(("Rakefile", "*.rake"), _declared(r"\btask[ (]+[:\"']?(\w+)")),
}
