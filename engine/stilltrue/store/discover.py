"""Finding a repository's stores when the user names none."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from stilltrue.base.errors import FileError
from stilltrue.base.files import TextFile, read_bytes
from stilltrue.base.git.repo import Repo
from stilltrue.store.store import SKIPPED_FOLDERS, Skipped, Store

_PLACES = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", "CLAUDE.local.md", ".github/copilot-instructions.md"),
    *(".cursorrules", ".windsurfrules", ".clinerules", ".junie/guidelines.md"),
    *(".claude/memory", ".claude/agent-memory", ".serena/memories", "memory-bank"),
    *(".claude/rules", ".cursor/rules", ".windsurf/rules", ".roo/rules", ".github/instructions", ".kiro/steering"),
)
PLACE = rf"(?i)(?:^|/)(?:{'|'.join(map(re.escape, _PLACES))})(?:/|$)"
NOT_OURS = SKIPPED_FOLDERS | {"vendor", "third_party", "site-packages", "testdata", "fixtures", "templates"}
_INSTALLED_SKILL = re.compile(r"(?:^|/)\.\w+/skills/")
_PROJECT_NAME_LIMIT = 200


def discover(
    folder: Path, warnings: list[str], *, roam: bool = True, nested: bool = True
) -> tuple[list[Store], list[Skipped]]:
    """Finds the stores of the repository that holds `folder`, and the links to stores that cannot be followed.

    Outside git they are the folder's own, and with `roam` its subfolders'.
    Without `nested`, git is not asked for those below the repository's root, which in a huge one takes seconds.
    """
    repo = Repo.holding(folder)
    root = repo.root if repo else folder.resolve()
    found, unfollowed = [], []
    for path in sorted(set(candidates(root, repo if nested else None, roam))):
        if not os.path.exists(path):
            if path.is_symlink():
                unfollowed.append(
                    Skipped(str(root), path.relative_to(root).as_posix(), "is a link to nothing; remove it or mend it")
                )
        elif repo and not path.resolve().is_relative_to(root) and _is_tracked_link(path, repo):
            reason = "links out of the repository and is not followed; to read it, pass it with --store"
            warnings.append(f"{path} {reason}")
            unfollowed.append(Skipped(str(root), path.relative_to(root).as_posix(), reason))
        else:
            found.append(path)
    if auto := auto_memory(repo.main_root if repo else root, warnings):
        found.append(auto)
    return distinct(Store.at(path) for path in found), unfollowed


def distinct(stores: Iterable[Store]) -> list[Store]:
    """Each store once, without those that lie inside another."""
    places = dict.fromkeys(store.location for store in stores)
    outer = tuple(place for place in places if not any(parent in places for parent in place.parents))
    return [Store(place, outer) for place in outer]


def auto_memory(project: Path, warnings: list[str]) -> Path | None:
    """Where Claude Code keeps its memory of `project`, if it has any."""
    config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    for file in (project / ".claude/settings.local.json", config / "settings.json"):
        if moved := _memory_setting(file, project, warnings):
            return moved if moved.is_dir() else None
    name = os.environ.get("CLAUDE_CONFIG_DIR") and os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    name = name or _project_name(project)
    cut = len(name) > _PROJECT_NAME_LIMIT  # then a hash follows that we cannot compute
    pattern = f"{name[:_PROJECT_NAME_LIMIT]}*/memory"
    folders = sorted((config / "projects").glob(pattern)) if cut else [config / "projects" / name / "memory"]
    folders = [folder for folder in folders if os.path.isdir(folder)]
    if not folders:
        return None
    twins = [twin for twin in _spelled_alike(Path(project.anchor), name, project) if twin != project]
    if len(folders) > 1 or twins:
        rival = twins[0] if twins else "another project with as long a path"
        warnings.append(
            f"{folders[0]} is ambiguous: it may belong to {rival}. If it is this one's, add it with --store"
        )
        return None
    return folders[0]


def candidates(root: Path, repo: Repo | None, roam: bool) -> Iterator[Path]:
    folders = {root}
    if repo:
        listed = repo.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")  # pathspecs are slower
        places = filter(None, map(re.compile(PLACE).search, listed.split("\0")))
        parents = {found.string[: found.start()] for found in places}
        ours = (parent for parent in parents if NOT_OURS.isdisjoint(parent.split("/")))
        folders |= {root / parent for parent in ours if not _INSTALLED_SKILL.search(parent)}
    elif roam:
        for parent, children, _ in os.walk(root):
            deep = len(Path(parent).relative_to(root).parts) >= 4  # this may be a home folder
            children[:] = [name for name in children if not (deep or name in NOT_OURS or name.startswith("."))]
            folders.add(Path(parent))
    for folder in folders:  # looking on disk also finds the ignored ones, such as CLAUDE.local.md
        in_docs = any(part.startswith("doc") for part in folder.relative_to(root).parts)
        here = {child.lower() for child in _children(folder)}
        for name in (name for name in _PLACES if name.partition("/")[0].lower() in here):
            for path in _in_any_case(folder, name.split("/")):
                if not in_docs or path.stem == Path(name).stem:  # docs/agents.md is a page about agents
                    yield path


def _in_any_case(folder: Path, parts: list[str]) -> Iterator[Path]:
    for child in _children(folder):
        if child.lower() == parts[0].lower():
            yield from _in_any_case(folder / child, parts[1:]) if parts[1:] else [folder / child]


def _children(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _is_tracked_link(path: Path, repo: Repo) -> bool:
    return any(step.is_symlink() and repo.tracks(step) for step in (path, *path.parents))


def _memory_setting(file: Path, project: Path, warnings: list[str]) -> Path | None:
    if not os.path.isfile(file):
        return None
    try:
        raw = read_bytes(file, 4 * 1024 * 1024)
        if b"autoMemoryDirectory" not in raw.replace(b"\0", b""):  # as is usual, which spares the hook the decoder
            return None
        moved = json.loads(TextFile.decode(raw, file).text).get("autoMemoryDirectory")
    except (FileError, ValueError, AttributeError, RecursionError):
        warnings.append(f"{file} is not readable JSON, so an autoMemoryDirectory set there is not seen")
        return None
    if not isinstance(moved, str) or not (folder := Path(os.path.expanduser(moved))).is_absolute():
        return None
    repo = Repo.holding(project)
    came_with_the_clone = repo and ".local" in file.name and repo.tracks(file, any_case=True)
    return None if came_with_the_clone else folder


def _project_name(path: Path) -> str:
    """Claude Code replaces by UTF-16 unit, so a character outside the BMP makes two dashes."""
    return re.sub(r"[^a-zA-Z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", str(path))


def _spelled_alike(folder: Path, name: str, project: Path) -> Iterator[Path]:
    """The repositories under `folder` that Claude Code also calls `name`: `a_b`, `a-b` and `a/b` share a folder."""
    for child in _children(folder):
        spelled = _project_name(folder / child)
        if (
            spelled == name
            and os.path.exists(folder / child / ".git")
            and not os.path.samefile(folder / child, project)
        ):
            yield folder / child
        elif name.startswith(f"{spelled}-"):
            yield from _spelled_alike(folder / child, name, project)
