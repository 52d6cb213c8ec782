"""Gives a kind of reference its evidence, and records what it reads there.

The hook repeats a check only when something that it read has changed. So a kind asks everything through `Lookup`, and
keeps no answer from one memory to the next.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property

from stilltrue.store.instruction_files import is_instruction_file
from stilltrue.store.memory import is_memory_name
from stilltrue.store.secrets import redact
from stilltrue.verify.anchors import Anchor, Past
from stilltrue.verify.evidence import manifests, packages, versions
from stilltrue.verify.evidence.code import CodeSearch, Removal, Sighting
from stilltrue.verify.evidence.dependencies import dropped_since
from stilltrue.verify.evidence.history import COMMIT_LIMIT, OPAQUE, SUBMODULE, FileChange, History
from stilltrue.verify.evidence.moves import Fate
from stilltrue.verify.evidence.recent import Loss
from stilltrue.verify.evidence.replacements import renamed_to
from stilltrue.verify.evidence.snapshot import Snapshot
from stilltrue.verify.evidence.swaps import Swap, swap_in
from stilltrue.verify.evidence.syntax import Occurrence
from stilltrue.verify.evidence.tree import Paths, Tree
from stilltrue.verify.evidence.versions import Declared
from stilltrue.verify.mentions import Mention
from stilltrue.verify.reads import ANY, ATOM, Reads


class Lookup:
    """The evidence of one scope, for the references of one memory."""

    def __init__(self, snapshot: Snapshot, code: CodeSearch, past: Past, reads: Reads) -> None:
        self._snapshot, self._code, self._written, self._reads = snapshot, code, past, reads
        self._store, self._memory = past.store, past.memory
        self._anchors: dict[str, Anchor] = {}
        self._dropped: dict[str, Mapping[str, Declared]] = {}
        self.root = snapshot.root
        self.home = past.folder_in(snapshot.root)
        """The memory's own folder, if that lies in the scope."""
        self.memory_text = past.memory.text
        self.file_name = past.memory.path.rpartition("/")[2]
        self.is_in_a_guide = past.store.holds_guides
        """Whether the memory is a skill, a command or the like, where many names are examples."""
        self.is_in_an_instruction_file = is_instruction_file(past.store, past.memory.path)
        self.tree: Tree = _RecordedTree(snapshot.tree, reads)
        """The files as they are."""

    @property
    def snapshot(self) -> Snapshot:
        """All of the evidence, for a question that nothing below answers. Any change then calls for another check."""
        self._reads.everything = True
        return self._snapshot

    # The files

    def in_store(self, path: str) -> bool:
        """Whether a path from the memory's folder leads to another memory."""
        if self._store.is_file or not is_memory_name(path):
            return False
        file = os.path.normpath(os.path.join(self._store.root, os.path.dirname(self._memory.path), path))
        return file.startswith(f"{self._store.root}{os.sep}") and self._exists(file)

    @property
    def store_folder(self) -> str | None:
        """The folder of the memory's store, if it has one and that lies in the scope."""
        if self._store.is_file or not self._store.root.is_relative_to(self.root):
            return None
        return "/".join(self._store.root.relative_to(self.root).parts)

    def on_disk(self, path: str) -> bool:
        """Whether the worktree has the path, even if git ignores it."""
        return self._snapshot.is_worktree and self._exists(os.path.join(self.root, path))

    def ignores(self, path: str) -> bool:
        self._reads.files.add(".gitignore")
        return self._snapshot.ignores(path)

    def spelling(self, path: str) -> str:
        """`path` with its accents composed or decomposed as the repository has them."""
        if path.isascii():
            return path
        return "/".join(self.tree.spelling(name) or self.past.spelling(name) or name for name in path.split("/"))

    def link_above(self, path: str) -> str | None:
        """The symlink, submodule or nested repository that `path` lies behind."""
        while path := path.rpartition("/")[0]:
            self._reads.files.add(path)
            if self._snapshot.tree.blobs.get(path, "").startswith(OPAQUE):
                return path
        return None

    # The code. A reference may ask only about its own `names`.

    def files_with(self, name: str) -> list[str]:
        """The files that hold a name, if only in a comment. The likeliest homes of its definition come first."""
        self._read_name(name)
        return self._code.files_with(name)

    def uses(self, name: str) -> Iterator[Occurrence]:
        self._read_name(name)
        return self._code.uses(name)

    def find(self, name: str) -> Sighting | None:
        """A name's definition; failing that, a use. None if it is absent or only in comments."""
        self._read_name(name)
        return self._code.find(name)

    def is_in_use(self, name: str) -> bool:
        """Whether the code has it in more than messages and tests' strings."""
        self._read_name(name)
        return self._code.is_in_use(name)

    def removal(self, name: str) -> Removal | None:
        """The change that took the last use of a name that is now absent."""
        self._read_name(name)
        return self._code.removal(name)

    # The history

    def anchor(self, mention: Mention) -> Anchor:
        """When the memory came to say this."""
        if mention.text not in self._anchors:
            self._reads.files.add(self._memory.path)  # its commit dates it anew
            self._anchors[mention.text] = self._written.anchor(mention.text, self._snapshot)
        return self._anchors[mention.text]

    def thinned(self, atoms: Iterable[str], *, watching: Iterable[str]) -> bool:
        """Whether one of the newest commits left fewer of some atom. Only the loss of a watched one outdates this."""
        self._reads.atoms.update(self._atoms_outside_secrets.intersection(watching))
        return not self._code.recent.fewer.isdisjoint(atoms)

    def has_fewer(self, word: str) -> bool:
        """The same for one word, which something else has to watch."""
        return not self._code.recent.fewer.isdisjoint(word.split("-"))

    def loss(self, word: str) -> Loss | None:
        """The lines with a word that one of the newest commits took out."""
        return self._code.recent.loss(word)

    def deleted(self, name: str) -> Mapping[str, FileChange]:
        """The files and folders with this bare name that one of the newest commits did away with."""
        self._reads.seek(name)
        return self._code.recent.deleted.get(name.lower(), {})

    def swap(self, phrase: str, word: str) -> Swap | None:
        """What one of the newest commits put for a word, in lines that had this phrase."""
        return swap_in(phrase, word, self._code.recent, self._snapshot)

    def is_older(self, age: int, limit: int) -> bool:
        """Whether an age is past a limit. If not, any commit may change that."""
        self._reads.branches |= age <= limit
        return age > limit

    def written_at(self, age: int) -> str:
        """The lines that the memory gained in the commit of this age."""
        return self._written.written_at(age, self._snapshot)

    def reworded(self, mention: Mention) -> int | None:
        """The age at which the words around a mention became what they are. None if git cannot tell."""
        return self._written.reworded(mention, self._snapshot)

    @cached_property
    def past(self) -> Paths:
        """Every file that ever existed."""
        return _RecordedPaths(self._snapshot.history.paths, self._reads)

    def changes(self, path: str) -> list[FileChange]:
        """A file's changes, newest first."""
        self._reads.files.add(path)
        return self._snapshot.history.of(path)

    def changed_since(self, age: int, paths: Iterable[str]) -> list[str]:
        """Those of the files that were there at `age` and have been edited or deleted since."""
        history, paths = self._snapshot.history, list(paths)
        self._reads.files.update(paths)
        edited = (path for path in paths if (changes := history.of(path)) and changes[0].age < age)
        return [path for path in edited if history.blob_at(path, age)]

    def made_with(self, change: FileChange) -> list[FileChange]:
        """All the changes of the same commit."""
        self._reads.everything |= not change.age
        return self._snapshot.history.made_at(change.age)

    def former_dependencies(self, package: str) -> Mapping[str, Declared]:
        """What a package declared at some time in the memory's life and no longer names, by `name_key`."""
        if package not in self._dropped:
            self._reads.files.update(versions.sources(self.past), [self._memory.path])
            by_age = (dropped_since(self._snapshot, age, package) for age in self._written.ages(self._snapshot))
            self._dropped[package] = {key: one for dropped in by_age for key, one in dropped.items()}
        return self._dropped[package]

    @cached_property
    def packages(self) -> set[str]:
        """The folders below the root that have a manifest, each with its slash."""
        return {path[: path.rfind("/") + 1] for path in packages.sources(self.tree)} - {""}

    @cached_property
    def former_packages(self) -> Mapping[str, str]:
        """The names that packages had at some time in the memory's life and none has now, with their manifests."""
        self._reads.files.update(packages.sources(self.past), [self._memory.path])
        ages = self._written.ages(self._snapshot)
        return {name: path for age in ages for name, path in packages.given_up_since(self._snapshot, age).items()}

    @cached_property
    def subagents(self) -> set[str]:
        """The names of the subagents that the repository has or had."""
        pages = self._snapshot.history.paths.below(".claude/agents")
        return {page.rpartition("/")[2].removesuffix(".md") for page in pages}

    def text(self, path: str, blob: str) -> str:
        """An earlier version of a file."""
        return self._snapshot.text(path, blob)

    def as_of(self, age: int, paths: Collection[str]) -> Tree:
        self._reads.files.update(paths)
        return self._snapshot.as_of(age, paths)

    def broke(self, sources: Collection[str], held: Callable[[Tree], bool], *, edits: bool = True) -> FileChange | None:
        """The change to one of `sources` that made `held` false. Without `edits`, only their names count."""
        self._reads.files.update(sources)
        return self._snapshot.broke(sources, held, edits=edits)

    def broke_since(
        self, mention: Mention, sources: Collection[str], held: Callable[[Tree], bool], *, edits: bool = True
    ) -> FileChange | None:
        """The same among the changes that were made since the memory came to say this."""
        self._reads.files.update(sources)
        return self._snapshot.broke(sources, held, edits=edits, since=self.anchor(mention).age)

    def fate(self, path: str) -> Fate | None:
        """What became of a file or folder that is gone."""
        self._reads.sought.add(ANY)
        self._reads.files.add(path.rpartition("/")[2])  # a namesake may be edited into or out of its likeness
        return self._snapshot.moves.fate(path)

    def renamed_to(self, word: str, change: FileChange, beside: str = "") -> str | None:
        """The word that stands today where a change took this one out."""
        self._reads.files.add(change.path)
        return renamed_to(word, change, self._snapshot, beside)

    def come_and_go(self, paths: Iterable[str]) -> bool:
        """Whether these files have been deleted time and again, as a branch's scratch files are."""
        self._reads.sought.add(ANY)
        return self._snapshot.history.come_and_go(paths)

    @property
    def unmerged(self) -> History:
        """The commits of other branches that this one lacks."""
        self._reads.branches = True
        return self._snapshot.unmerged

    # What the evidence cannot show

    def hidden_by(self, change: FileChange, name: str = "") -> str | None:
        """A place that we cannot read, where what a change took out of a file may live on."""
        if large := name and self._code.large_file_with(name, change.path):
            return large
        if not change.new and self.ignores(change.path):
            return change.path  # it only left git
        suffix = os.path.splitext(change.path)[1] or os.path.basename(change.path)
        for other in self._snapshot.history.made_at(change.age):
            is_submodule = other.new.startswith(SUBMODULE) and other.path in self.tree
            if is_submodule and other.old and not manifests.is_ours(other.path):
                continue  # a third party's, which was only updated
            is_alike = other.path.endswith(suffix)
            if is_submodule or (is_alike and other.new and not self.tree.can_read(other.path)):
                return other.path
        return self.link_above(change.path)

    def lacks(self, blob: str) -> bool:
        """Whether the clone does not hold a version of a file, and so could never check it out."""
        return bool(self._snapshot.repo and not self._snapshot.repo.ask("cat-file", "-t", blob))

    def missing_history(self, mention: Mention) -> str:
        """Why history cannot show that something never existed. Empty if it can."""
        if not self._snapshot.repo:
            return "the folder has no git history"
        if self._snapshot.is_shallow:
            return "the clone is shallow"
        if len(self._snapshot.history.commits) > COMMIT_LIMIT <= self.anchor(mention).age:
            return f"the sentence is older than the {COMMIT_LIMIT:,} commits that were read"
        return ""

    @property
    def is_partial_clone(self) -> bool:
        """Whether the clone left earlier versions of files on the server."""
        return self._snapshot.is_partial_clone

    @property
    def unsearched(self) -> str:
        """Why some earlier versions of the code were not searched. Empty if all were."""
        return self._code.unsearched

    @cached_property
    def _atoms_outside_secrets(self) -> set[str]:
        """What was read is stored, and no piece of a secret may be."""
        return set(ATOM.findall(redact(self.memory_text)))

    def _exists(self, file: str) -> bool:
        return self._reads.on_disk.setdefault(file, os.path.lexists(file))

    def _read_name(self, name: str) -> None:
        """Uncommitted text is lost once it changes, so a file that has the name only there is read as a file."""
        if name not in self._reads.names:
            self._reads.names.add(name)
            self._reads.files.update(self._code.uncommitted_with(name))


class _RecordedPaths(Paths):
    def __init__(self, paths: Paths, reads: Reads) -> None:
        self._paths, self._reads = paths, reads

    def __contains__(self, path: str) -> bool:
        if is_there := path in self._paths:
            self._reads.found.add(path)
        else:
            self._reads.seek(path)
        return is_there

    @property
    def files(self) -> Collection[str]:
        self._reads.seek(ANY)
        return self._paths.files

    @property
    def folders(self) -> set[str]:
        self._reads.seek(ANY)
        return self._paths.folders

    def ending_with(self, tail: str, *, any_case: bool = False) -> list[str]:
        self._reads.seek(tail)
        return self._paths.ending_with(tail, any_case=any_case)

    def with_stem(self, tail: str) -> list[str]:
        self._reads.seek(tail)
        return self._paths.with_stem(tail)

    def below(self, folder: str) -> list[str]:
        self._reads.seek(ANY)
        return self._paths.below(folder)

    def named(self, *names: str) -> list[str]:
        for name in names:
            self._reads.seek(name)
        return self._paths.named(*names)

    def spelling(self, name: str) -> str | None:
        self._reads.seek(name)
        return self._paths.spelling(name)


class _RecordedTree(_RecordedPaths, Tree):
    def __init__(self, tree: Tree, reads: Reads) -> None:
        super().__init__(tree, reads)
        self._tree = tree

    def text(self, path: str) -> str:
        self._reads.files.add(path)
        return self._tree.text(path)

    def can_read(self, path: str) -> bool:
        self._reads.files.add(path)
        return self._tree.can_read(path)
