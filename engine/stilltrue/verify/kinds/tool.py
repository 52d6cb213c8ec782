"""Checks the package manager, task runner or other tool that a note says to use, by the files that the tool needs."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from stilltrue.base.files import Edit
from stilltrue.verify import shell
from stilltrue.verify.evidence import manifests, packages
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.replacements import stands_in
from stilltrue.verify.evidence.syntax import is_test
from stilltrue.verify.evidence.tasks import RUNNERS
from stilltrue.verify.evidence.tree import Paths, Tree
from stilltrue.verify.kinds._folders import only_place
from stilltrue.verify.kinds._managers import PROPER_NAMES, script_of, translated
from stilltrue.verify.kinds._spelled import unless_said
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome
from stilltrue.verify.reference import Reference

_COMPOSE = ("compose.yml", "compose.yaml", "docker-compose.yml", "docker-compose.yaml")
_FILES = {
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "uv": ("uv.lock",),
    "poetry": ("poetry.lock",),
    "pdm": ("pdm.lock",),
    "pipenv": ("Pipfile",),
    "mvn": ("pom.xml",),
    "gradle": ("build.gradle", "build.gradle.kts"),
    "make": ("Makefile", "GNUmakefile", "CMakeLists.txt"),
    "just": ("justfile", ".justfile"),
    "nix": ("*.nix",),
    "cargo": ("Cargo.toml",),
    "go": ("go.mod",),
    "composer": ("composer.json",),
    "bundle": ("Gemfile",),
    "pod": ("Podfile",),
    "pre-commit": (".pre-commit-config.yaml", "prek.toml"),
    "lefthook": ("lefthook.yml", ".lefthook.yml", "lefthook.yaml"),
    "docker compose": _COMPOSE,
    "docker-compose": _COMPOSE,
    "git submodule": (".gitmodules",),
}
_RIVALS = (("npm", "pnpm", "yarn", "bun"), ("uv", "poetry", "pdm", "pipenv"))
"""A project may just stop committing its lock file, so one of these is gone only if another has come."""
_IN_PROSE = re.compile(
    r"(?<![\w./-])(?:pnpm|[Yy]arn|Poetry|Pipenv|PDM|[Ll]efthook|Bun(?= (?:monorepo|workspace))"
    r"|(?:(?<=[Uu]se )|(?<=uses )|(?<=[Mm]anager: )|(?<=\*: )|(?<=:\*\* )|(?<=\*\*))(?:npm|[Bb]un|uv))(?![\w/-]|\.\w)",
    re.A,
)
_OF_THAT_TOOL = re.compile(
    r"(?i)['’]s |[\W_]{0,6}(?:v?\d|version|berry|classic|pnp|catalog|store|shell|install|run|add)"
)
"""What is said of one tool only, and is not true of the next under its name."""
_NEEDS_NO_PROJECT = re.compile(
    r" (?:-f|-g|--global)\b|^(?:go|cargo) install"
    r"|^\S+(?: mod| submodule| compose| -\S++| \w++://\S++)*+ "
    r"(?:publish|view|pack|login|version|link|tool|init|create|config)(?![\w:-])(?<!compose config)"
)
"""The verb has to be the tool's own: in `pnpm changeset version`, it is a script's."""


@dataclass(frozen=True, eq=False)
class Tool(Reference):
    words: str = ""
    """What follows it in a command."""

    FORMS = ("command", "code", "sentence")
    IS_A_FALLBACK = True

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        if mention.form == "sentence":
            named = (one for one in _IN_PROSE.finditer(mention.text) if f"/{one[0].lower()}`" not in mention.text)
            yield from (cls(mention.part(*one.span()), one[0].lower()) for one in named)  # Bun is an ORM too
        elif not _NEEDS_NO_PROJECT.search(mention.text) and not mention.is_after_leaving:
            for tool in (tool for tool in _FILES if mention.text.startswith(f"{tool} ")):
                yield cls(mention.part(0, len(tool)), tool, _words_after(tool, mention))

    def check(self, lookup: Lookup) -> Outcome | None:
        if self._installs_our_package(lookup):
            return None
        if self.target in _RIVALS[0] and (unpinned := self._no_longer_pinned(lookup)):
            return unpinned
        rivals = next((group for group in _RIVALS if self.target in group), ())
        package = _nearest_with(rivals, self.mention, lookup)

        def here(tool: str, paths: Paths) -> list[str]:
            return [path for path in _ours(tool, paths) if package is None or posixpath.dirname(path) == package]

        if self.target in _RIVALS[0] and _pinned(lookup.tree, package or "") == self.target:
            return Outcome("ok")
        if here(self.target, lookup.tree) or (not package and _ours(self.target, lookup.tree) and self._may_mean_any):
            return Outcome("ok")
        past = here(self.target, lookup.past)
        broke = min((change for path in past for change in lookup.changes(path)[:1]), default=None)
        if not broke or not self.broke_since_written(broke, lookup):
            return None
        folder = posixpath.dirname(broke.path)
        present = [rival for rival in rivals if folder in map(posixpath.dirname, _ours(rival, lookup.tree))]
        present = [rival for rival in present if rival == _pinned(lookup.tree, folder)] or present
        if len(present) == 1 and self._gave_way_to(present[0], broke, lookup):
            return Outcome("differs", f"the project now uses {present[0]}", broke.path, present[0], broke)
        if rivals or lookup.hidden_by(broke) or (is_test(broke.path) and not self.mention.folders):
            return None
        return Outcome("missing", f"{broke.path} was deleted", broke.path, broke=broke)

    def _gave_way_to(self, rival: str, removal: FileChange, lookup: Lookup) -> bool:
        """A rival's lock file is a stray if CI does without it, or if it was there when the old one only left git."""
        is_pinned = _pinned(lookup.tree, posixpath.dirname(removal.path)) == rival
        if not is_pinned and _is_run_in_ci(self.target, lookup) and not _is_run_in_ci(rival, lookup):
            return False
        added = (posixpath.basename(change.path) for change in lookup.made_with(removal) if not change.old)
        return not lookup.hidden_by(removal) or any(name in _FILES[rival] for name in added)

    def _installs_our_package(self, lookup: Lookup) -> bool:
        """Its users may do that with any manager."""
        verb, *given = self.words.split() or [""]
        ours = packages.sources(lookup.tree) if given and verb in ("install", "i", "add") else ()
        return any(packages.name_in(lookup.tree, path) in given for path in ours)

    def _no_longer_pinned(self, lookup: Lookup) -> Outcome | None:
        """The finding that the root's `packageManager` names another, where no lock file says otherwise."""
        path = "package.json"
        if (now := _pinned(lookup.tree)) == self.target or now not in _RIVALS[0] or _ours(self.target, lookup.tree):
            return None
        broke = lookup.broke_since(self.mention, [path], lambda tree: _pinned(tree) == self.target)
        return Outcome("differs", f"the project now uses {now}", path, now, broke) if broke else None

    def is_firm(self, finding: Outcome, lookup: Lookup) -> bool:
        return True

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        """A word that is no script of the project's is one of the old manager's own commands, or a program."""
        script = script_of(self.words) if finding.now in _RIVALS[0] else None
        is_unknown = script and not self.words.startswith("run <") and not RUNNERS["npm"].defining(lookup.tree, script)
        return finding._replace(now=None) if is_unknown else finding

    def edit(self, finding: Outcome, home: str | None) -> Edit | None:
        mention = self.mention
        block = mention.sentence.block
        is_compared = finding.now and block.kind != "code" and stands_in(block.text.lower(), finding.now)
        if not finding.now or is_compared or not unless_said(finding.now, mention):
            return None
        if self.words:
            command = translated(self.words, finding.now)
            return Edit(mention.start, mention.end + 1 + len(self.words), command) if command else None
        before, after = mention.sentence.text[: mention.start - mention.sentence.start], mention.onward(40)
        if before.count("`") % 2 and after[len(mention.text) :][:1] != "`":
            return None
        if _OF_THAT_TOOL.match(after, len(mention.text)):
            return None
        name = finding.now if before.endswith("`") else PROPER_NAMES.get(finding.now, finding.now)
        return Edit(mention.start, mention.end, name)

    @property
    def _may_mean_any(self) -> bool:
        """Whether the text has just named a folder, which may be that of a package that still uses the tool."""
        return bool(self.mention.folders) or self.mention.form == "sentence"


def _is_run_in_ci(manager: str, lookup: Lookup) -> bool:
    installs = re.compile(rf"(?m)^[^#\n]*\b{manager} (?:install|i|ci|sync)\b(?![^\n]* (?:-g|--global)\b)")
    return any(installs.search(lookup.tree.text(path)) for path in lookup.tree.below(".github/workflows"))


def _pinned(tree: Tree, folder: str = "") -> str:
    """The manager that a package names as its `packageManager`."""
    path = posixpath.join(folder, "package.json")
    return str(manifests.table(manifests.parse(path, tree.text(path))).get("packageManager", "")).partition("@")[0]


def _words_after(tool: str, mention: Mention) -> str:
    last = next(shell.commands(mention.text))[-1]
    end = last.start + len(last.text)
    return mention.text[len(tool) + 1 : end]


def _nearest_with(tools: tuple[str, ...], mention: Mention, lookup: Lookup) -> str | None:
    """The nearest folder with the files of one of the tools, from where the command is run upwards."""
    folders = {posixpath.dirname(path) for tool in tools for path in _ours(tool, lookup.tree)}
    entered = (only_place(folder.rstrip("/"), lookup) for folder in mention.folders[:1])
    start = next(entered, None) or lookup.home or ""
    return max(
        (folder for folder in folders if f"{start}/".startswith(f"{folder}/") or not folder), key=len, default=None
    )


def _ours(tool: str, paths: Paths) -> list[str]:
    return [path for path in paths.named(*_FILES[tool]) if manifests.is_ours(path)]
