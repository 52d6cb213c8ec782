"""Checks scripts and tasks: `npm run lint`, `make test`, `just deploy` and the like."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Self

from stilltrue.verify import shell
from stilltrue.verify.evidence import manifests
from stilltrue.verify.evidence.heirs import Declaration, Heir, parts
from stilltrue.verify.evidence.history import FileChange
from stilltrue.verify.evidence.packages import name_in
from stilltrue.verify.evidence.syntax import is_test
from stilltrue.verify.evidence.tasks import RUNNERS, UNKNOWN, Runner
from stilltrue.verify.evidence.tree import Tree
from stilltrue.verify.kinds._files import respell
from stilltrue.verify.kinds._folders import only_place
from stilltrue.verify.kinds._names import is_added_on_a_branch, replacement_of
from stilltrue.verify.kinds._renames import Reader, renamed, statement, with_heir
from stilltrue.verify.kinds._spelled import unless_said
from stilltrue.verify.lookup import Lookup
from stilltrue.verify.mentions import Mention
from stilltrue.verify.outcome import Outcome, Proof, unchecked, unreadable
from stilltrue.verify.reference import Reference
from stilltrue.verify.statuses import Doubt

_CALLS = {
    # what is typed: the runner, and whether what follows can only be a task
    **dict.fromkeys(("npm run", "npm run-script", "pnpm run"), ("npm", True)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "yarn run", "bun", "bun run"), ("npm", False)),
    "composer run": ("composer", True),
    "composer": ("composer", False),
    "deno task": ("deno", True),
    "make": ("make", True),
    "just": ("just", True),
    "task": ("task", True),
    "mise run": ("mise", True),
    "poe": ("poe", True),
    "pdm run": ("pdm", False),
    "pixi run": ("pixi", False),
    "tox -e": ("tox", False),
    "nox -s": ("nox", False),
    "rake": ("rake", False),
}
_TYPED = ("make", "just", "task", "mise run", "poe", "npm run")
"""How the runners are called that a project may move its tasks to."""
_BUILT_IN = frozenset(
    "install i ci add remove rm update up upgrade audit outdated publish pack link init create exec dlx x why list ls "
    "version info config cache run workspace workspaces store prune require dump-autoload".split()
)
_TAKES_A_VALUE = "-C -f --file --filter -F -w --workspace --prefix --cwd --dir -d -t -T -j".split()
_SAYS_WHERE = "-C --prefix --cwd --dir --filter -F -w --workspace workspace".split()
_NEVER_PROGRAMS = ("build", "dev", "test", "lint", "format", "typecheck", "deploy", "preview")
"""`pnpm eslint` may run an installed program, but none has one of these names."""
_NAME = re.compile(r"[A-Za-z][\w.:-]*(?<![.:-])")
_INCLUDED = (".mk", ".just")
"""A file in any folder may take its tasks from one of these."""


@dataclass(frozen=True, eq=False)
class Task(Reference):
    call: str
    """What is typed before the task's name: a key of `_CALLS`."""
    folder: str
    """The folder or the package in which the command says to run it. Empty if it does not say."""

    FORMS = ("command",)

    @classmethod
    def extract(cls, mention: Mention) -> Iterator[Self]:
        if any(folder.startswith(("/", "~", "../")) for folder in mention.folders[:1]):
            return
        words = next(shell.commands(mention.text), [])
        if [word.text for word in words[:2]] in (["uv", "run"], ["poetry", "run"], ["bundle", "exec"]):
            words = words[2:]
        given = [word for word in words if (words[0].text, word.text) != ("pnpm", "-w")]  # there it means the root
        plain = [word for before, word in zip([None, *given], given, strict=False) if _is_operand(word, before)]
        if [word.text for word in plain[:2]] == ["yarn", "workspace"]:
            del plain[1:3]
        for length in (2, 1):
            call = " ".join(word.text for word in plain[:length])
            if call in _CALLS and len(plain) > length:
                name, is_closed = plain[length], _CALLS[call][1]
                if _NAME.fullmatch(name.text) and (is_closed or name.text not in _BUILT_IN):
                    yield cls(
                        mention.part(words[0].start, name.start + len(name.text)),
                        name.text,
                        call,
                        _folder(mention, given),
                    )
                return

    @property
    def names(self) -> tuple[str, ...]:
        """A file that we cannot read may well define `check`, but hardly `seed-demo-users`."""
        return (self.target,) if re.search("[-_:]", self.target) else ()

    def check(self, lookup: Lookup) -> Outcome | None:
        name, (runner_name, is_closed) = self.target, _CALLS[self.call]
        runner = RUNNERS[runner_name]
        if self.call == "bun" and name in ("test", "build"):
            return None  # its own commands, whatever scripts there are
        if defined_in := runner.defining(lookup.tree, name):
            return self._left_its_package(runner, lookup) or Outcome("ok", f"defined in {defined_in}")
        is_closed = is_closed or (runner_name == "npm" and (":" in name or name in _NEVER_PROGRAMS))
        tasks, files = runner.tasks(lookup.tree), runner.sources(lookup.tree)
        if UNKNOWN in tasks and not tasks.keys() - {UNKNOWN}:
            return unchecked(Doubt.UNREADABLE, f"the tasks in {tasks[UNKNOWN]} cannot be read") if is_closed else None
        if broke := lookup.broke(runner.sources(lookup.past), lambda tree: bool(runner.defining(tree, name))):
            if hidden := lookup.hidden_by(broke):
                return unreadable(hidden)
            is_a_strangers = lookup.home and not manifests.serves(broke.path, f"{lookup.home}/")
            if is_a_strangers and not (is_closed or self.folder or "/." in f"/{lookup.home}"):
                return None  # `pnpm tsc` runs a program, though some other package once had such a script
            reason = f"no longer in {broke.path}" if broke.new else f"{broke.path} was deleted"
            proof = Proof.CLOSED_LIST if is_closed else Proof.HISTORY
            if UNKNOWN in tasks and runner_name != "rake":
                is_unheard_of = self.names and not any(lookup.uses(name))
                proof = Proof.WEAK if is_unheard_of or runner_name in ("tox", "nox") else Proof.HINT
            return Outcome("missing", reason, broke.path, broke=broke, proof=proof)
        if not is_closed:
            return None
        is_generated = runner_name == "make" and lookup.tree.named("CMakeLists.txt")
        is_nested = bool(lookup.home) and lookup.is_in_an_instruction_file and "/." not in f"/{lookup.home}"
        may_be_its_own = is_nested and lookup.home not in set(map(posixpath.dirname, files))  # as in an ignored project
        if all(map(is_test, files)) or UNKNOWN in tasks or is_generated or may_be_its_own:
            return unchecked(Doubt.NEVER_SEEN, f"no complete list of {runner_name} tasks is in the repository")
        return Outcome("missing", f"{files[0]} has no such task", files[0], proof=Proof.CLOSED_LIST)

    def _left_its_package(self, runner: Runner, lookup: Lookup) -> Outcome | None:
        """The finding that the package in which it is run has lost it, whatever other packages have."""
        folder = _package(self.folder, lookup) if self.folder else lookup.home or ""
        reach = (folder,) if self.folder else (folder, "")  # a package's notes may give commands for the root
        files = runner.sources(lookup.past)
        if not folder or folder not in map(posixpath.dirname, files):
            return None
        sources = [path for path in files if posixpath.dirname(path) in reach or path.endswith(_INCLUDED)]

        def held(tree: Tree) -> bool:
            tasks = {task for path in sources if path in tree for task in runner.read(tree, path)}
            return not tasks.isdisjoint((self.target, UNKNOWN)) or any("*" in task for task in tasks)

        if held(lookup.tree):
            return None
        broke = lookup.broke(sources, held)
        if broke and self.broke_since_written(broke, lookup) and lookup.tree.can_read(broke.path):
            return Outcome("missing", f"no longer in {broke.path}", broke.path, broke=broke)
        return None

    def is_on_another_branch(self, lookup: Lookup) -> bool:
        return is_added_on_a_branch(self.target, lookup)

    def followed(self, finding: Outcome, lookup: Lookup) -> Outcome:
        """Its `now` is the whole command: under a new name, in a new folder, or through another runner."""
        if not finding.broke:
            return finding
        runner, text = RUNNERS[_CALLS[self.call][0]], self.mention.text
        reader = Reader(runner.read, partial(_recipe, runner))
        if command := self._in_its_new_folder(runner, finding.where, lookup):
            return finding._replace(now=command)
        found = renamed(self.target, [finding.where], reader, lookup)
        found = found or self._as_its_callers_name_it(runner, finding, lookup)
        if found and posixpath.dirname(found.path) == posixpath.dirname(finding.where):
            needs_run = self.call == "npm" or (self.call in ("pnpm", "yarn", "bun") and found.name in _BUILT_IN)
            name = f"run {found.name}" if needs_run else found.name
            return with_heir(finding, found, text.removesuffix(self.target) + name)
        if command := self._through_another_runner(finding.broke, lookup):
            return finding._replace(now=command, proof=Proof.LIKENESS)
        return (
            finding._replace(proof=Proof.LIKENESS) if self._has_a_lookalike(runner, finding.broke, lookup) else finding
        )

    def rewritten(self, finding: Outcome, home: str | None) -> str | None:
        return unless_said(finding.now, self.mention)

    def _as_its_callers_name_it(self, runner: Runner, finding: Outcome, lookup: Lookup) -> Heir | None:
        """The new task of a kindred name that took its place in several lines of the commit that removed it."""
        removal = lookup.removal(self.target) if self.names and not lookup.find(self.target) else None
        replaced = removal and replacement_of(self.target, removal.change, removal.places, lookup, fewest=2)
        if not (removal and replaced and finding.where in lookup.tree):
            return None
        before = lookup.as_of(removal.change.age + 1, [finding.where])
        added = set(runner.read(lookup.tree, finding.where)).difference(runner.read(before, finding.where))
        ours, theirs = ({part[:4] for part in parts(name)} for name in (self.target, replaced[0]))
        return Heir(replaced[0], finding.where, is_sure=False) if replaced[0] in added and ours & theirs else None

    def _has_a_lookalike(self, runner: Runner, broke: FileChange, lookup: Lookup) -> bool:
        """Whether the commit that removed the task added one that has a word of its name or its recipe."""
        path = broke.path
        before, after = (lookup.as_of(age, [path]) for age in (broke.age + 1, broke.age))
        if path not in before.files or path not in after.files:
            return False

        def words(tree: Tree, name: str) -> set[str]:
            recipe = _recipe(runner, tree, path, name)
            return set(parts(recipe.body if recipe else name))

        added = set(runner.read(after, path)).difference(runner.read(before, path))
        return any(words(before, self.target) & words(after, name) for name in added)

    def _in_its_new_folder(self, runner: Runner, file: str, lookup: Lookup) -> str | None:
        """The command with the folder that its task file has moved to, if it gives one."""
        given = re.search(rf"(?<=[ /=]){re.escape(self.folder)}(?=/? )", self.mention.text) if self.folder else None
        fate = lookup.fate(file) if given and file not in lookup.tree else None
        if not (given and fate and fate.now and self.target in runner.read(lookup.tree, fate.now)):
            return None
        folder = respell(self.folder, posixpath.dirname(file), posixpath.dirname(fate.now), lookup.home)
        return given.string[: given.start()] + (folder or ".") + given.string[given.end() :]

    def _through_another_runner(self, broke: FileChange, lookup: Lookup) -> str | None:
        """The command of the one runner beside the old file that has been given this task since it was written of."""
        following = self.mention.onward(len(self.mention.text) + 2)[len(self.mention.text) :]
        if self.mention.text != f"{self.call} {self.target}" or re.match(r" [\w<$-]", following):
            return None  # each runner takes options and arguments in its own way
        age, commands = max(lookup.anchor(self.mention).age, broke.age + 1), set()
        folder = _owning_folder(broke.path)
        for call in _TYPED:
            runner = RUNNERS[_CALLS[call][0]]
            sources = [path for path in runner.sources(lookup.tree) if _owning_folder(path) == folder]
            then = lookup.as_of(age, sources)
            had = {task for path in then.files for task in runner.read(then, path)}
            has = {task for path in sources for task in runner.read(lookup.tree, path)}
            commands |= {f"{_typed(call, lookup)} {task}" for task in has - had if parts(task) == parts(self.target)}
        return commands.pop() if len(commands) == 1 else None


def _recipe(runner: Runner, tree: Tree, path: str, name: str) -> Declaration | None:
    if name not in runner.read(tree, path):
        return None
    task = re.escape(name)
    heads = (
        rf"""^@?{task}(?: [^\n]*)?:|^\[(?:\w+\.)+"?{task}"?\]|^ *"?{task}"? *[:=]|(?:"|task :|def ){task}\b(?![:-])"""
    )
    found = re.search(heads, tree.text(path), re.M)
    if not found:
        return Declaration(path, tree.text(path))  # a script that is a task of its own
    declaration = statement(tree, path, found.start())
    scripts = manifests.table(manifests.parse(path, tree.text(path)), "scripts") if path.endswith(".json") else {}
    return declaration._replace(body=str(scripts[name])) if name in scripts else declaration


def _owning_folder(path: str) -> str:
    """The folder whose tasks a file holds."""
    return posixpath.dirname(re.sub(r"\.?mise[-/]tasks/.*|\.(?:config|mise)/.*", "", path))


def _typed(call: str, lookup: Lookup) -> str:
    """What to type for a runner. A package's scripts are run by the manager whose lock file is there."""
    locks = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
    managers = (f"{manager} run" for lock, manager in locks.items() if lookup.tree.named(lock))
    return next(managers, call) if call == "npm run" and "package-lock.json" not in lookup.tree else call


def _folder(mention: Mention, words: list[shell.ShellWord]) -> str:
    """The folder or package after `-C`, `--filter` or the like, or after a `cd`."""
    parts = [part for word in words for part in word.text.split("=", 1)]
    given = (part for option, part in pairwise(parts) if option in _SAYS_WHERE)
    entered = (folder for folder in mention.folders[:1] if folder.endswith("/"))
    return next(chain(given, entered), "").removeprefix("./").rstrip("/")


def _package(name: str, lookup: Lookup) -> str:
    """The folder that has this path, or else holds the package of this name."""
    place = only_place(name, lookup)
    for path in lookup.tree.named("package.json") if f"{place}/package.json" not in lookup.tree else ():
        if f"/{name_in(lookup.tree, path)}".endswith(f"/{name}") and manifests.is_ours(path):
            return posixpath.dirname(path)
    return place or name


def _is_operand(word: shell.ShellWord, before: shell.ShellWord | None) -> bool:
    is_option = (word.text.startswith("-") and word.text not in ("-e", "-s")) or "=" in word.text
    return not is_option and not (before and before.text in _TAKES_A_VALUE)
