"""The stores that an operator has registered: each a path in a git repository, under a tenant and a name."""

import os
import re
from dataclasses import astuple, dataclass
from pathlib import Path, PurePosixPath

from stilltrue.errors import StilltrueError, UsageError
from stilltrue.postgres import Connection
from stilltrue.team.database import connection
from stilltrue.team.names import NAME, check_name

ID_PREFIX = "team-"
LONGEST_URL, LONGEST_PATH = 1000, 500
_HOST, _PATH = r"(?:[a-z0-9][\w.-]*|\[[0-9a-f:]+\])", r"(?:[\w~.][\w.~+%-]*/)*[\w~.][\w.~+%-]*"
_URL = re.compile(
    rf"(?:https?://|ssh://(?:\w[\w.-]*@)?){_HOST}(?::\d{{1,5}})?/{_PATH}|\w[\w.-]*@{_HOST}:/?{_PATH}", re.A | re.I
)
_COLUMNS = "id, tenant, name, url, path"


class NoSuchStore(StilltrueError):
    """It says the same whether or not another tenant has one of that name."""


@dataclass(frozen=True)
class Registered:
    id: str
    """The same on every machine. It names the store's ledger and its rows in the graph."""
    tenant: str
    name: str
    """What the tenant's members call it."""
    url: str
    path: str
    """In the repository: a folder, one file, or `.` for all of it."""

    def __str__(self) -> str:
        return f"{self.tenant}/{self.name}"

    @classmethod
    def new(cls, tenant: str, name: str, url: str, path: str, *, local: bool = False) -> "Registered":
        """`local` allows a URL that is a folder on the machines themselves."""
        names = check_name(tenant, "tenant"), check_name(name, "store")
        return cls(f"{ID_PREFIX}{os.urandom(8).hex()}", *names, check_url(url, local=local), check_path(path))


def register(database: str, new: Registered) -> Registered:
    """A store that was removed comes back with its id, and so with its ledger."""
    with connection(database) as taken, taken.transaction():
        taken.execute("LOCK stilltrue_team.stores IN SHARE ROW EXCLUSIVE MODE")
        query = f"SELECT {_COLUMNS} FROM stilltrue_team.stores WHERE tenant = %s AND NOT removed"
        for other in (Registered(*row) for row in taken.execute(query, [new.tenant])):
            is_same = (other.url, other.path) == (new.url, new.path)
            if is_same and other.name != new.name:
                raise StilltrueError(f"{new.path} in {new.url} is registered already, as {other}")
            if other.name == new.name and not is_same:
                raise StilltrueError(f"{other} is taken, by {other.path} in {other.url}; choose another --name")
        added = taken.execute(
            f"INSERT INTO stilltrue_team.stores ({_COLUMNS}) VALUES (%s, %s, %s, %s, %s)"
            f" ON CONFLICT (tenant, url, path) DO UPDATE SET name = excluded.name, removed = false"
            f" RETURNING {_COLUMNS}",
            astuple(new),
        )
        return Registered(*added.fetchall()[0])


def listed(database: str, tenant: str | None = None) -> list[Registered]:
    """One tenant's stores, or everyone's."""
    if tenant is None:
        return _where(database, "true")
    return _where(database, "tenant = %s", tenant) if NAME.fullmatch(tenant) else []


def find(database: str, tenant: str, name: str) -> Registered:
    is_valid = NAME.fullmatch(tenant) and NAME.fullmatch(name)
    if not (found := is_valid and _where(database, "tenant = %s AND name = %s", tenant, name)):
        raise NoSuchStore(f"there is no store named {name[:64]!r}")
    return found[0]


def with_id(database: str, id: str) -> Registered | None:
    return next(iter(_where(database, "id = %s", id)), None)


def relocate(session: Connection, moved: Registered) -> None:
    row = [moved.url, moved.path, moved.tenant, moved.id]
    twin = "SELECT name FROM stilltrue_team.stores WHERE url = %s AND path = %s AND tenant = %s AND id != %s"
    if found := session.execute(twin, row).fetchall():
        raise StilltrueError(f"{moved.path} in {moved.url} has a ledger of its own, as {found[0][0]}; purge that first")
    session.execute("UPDATE stilltrue_team.stores SET url = %s, path = %s WHERE tenant = %s AND id = %s", row)


def remove(session: Connection, store: Registered, *, purge: bool) -> None:
    with session.transaction():
        session.execute("UPDATE stilltrue_team.stores SET removed = true WHERE id = %s", [store.id])
        if purge:
            session.execute("DELETE FROM stilltrue_team.events WHERE ledger = %s", [store.id])
            session.execute("DELETE FROM stilltrue_team.stores WHERE id = %s", [store.id])


def check_url(url: str, *, local: bool = False) -> str:
    """Only plain addresses: git runs a command for some others. No message repeats one, as it may hold a password."""
    url = url.strip().rstrip("/")
    if len(url) > LONGEST_URL or not url.isprintable():
        raise UsageError(f"a repository's URL is one line of at most {LONGEST_URL:,} characters")
    if _URL.fullmatch(url) and not {".", ".."} & set(re.split("[/:]", url.lower().replace("%2e", "."))):
        return re.sub(r"^\w+://", lambda scheme: scheme[0].lower(), url)
    if re.match(r"https?://[^/]*@|\w+://[^/]*:[^/]*@", url, re.I):
        raise UsageError("the URL holds a login, which would be stored; leave it out, and set STILLTRUE_FORGE_TOKEN")
    if url.startswith(("file:///", "/", ".")) or os.path.isdir(url):
        if not local:
            raise UsageError("the URL is a folder on this machine; if every worker and server has it too, add --local")
        return str(Path(url.removeprefix("file://")).resolve())
    raise UsageError("that is no repository's URL; write https://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH")


def check_path(path: str) -> str:
    plain = PurePosixPath(path.replace("\\", "/"))
    leaves = plain.is_absolute() or {"..", ".git"} & {part.lower() for part in plain.parts}
    if leaves or len(path) > LONGEST_PATH or not path.isprintable():
        raise UsageError(f"{path[:80]!r} is no path inside a repository; give one from its root, such as AGENTS.md")
    return str(plain)


def _where(database: str, condition: str, *values: str) -> list[Registered]:
    query = f"SELECT {_COLUMNS} FROM stilltrue_team.stores WHERE NOT removed AND {condition} ORDER BY tenant, name"
    with connection(database) as taken:
        return [Registered(*row) for row in taken.execute(query, values)]
