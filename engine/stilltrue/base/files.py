"""Bytes on disk: decoding them as people saved them, editing them in place, and writing them safely."""

import errno
import hashlib
import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from stilltrue.base.errors import FileError

_UNICODE = ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp932", "euc_jp", "gb18030", "big5", "cp949"]
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_BOM = "\ufeff"
_SECOND = 10**9
_PAUSES = (0.01, 0.05, 0.2, 0.5)


class Edit(NamedTuple):
    """Replace the characters from `start` to `end`."""

    start: int
    end: int
    new: str


@dataclass(frozen=True)
class TextFile:
    """A file's text, with what it takes to write the same bytes again."""

    raw: bytes
    text: str
    """Line ends are kept, but for a lone CR, which reads as LF."""
    encoding: str

    @classmethod
    def decode(cls, raw: bytes, path: str | Path) -> "TextFile":
        from bytesense import from_bytes

        # Asked to be sure, it names no code page for most UTF-8 that has a stray byte.
        found = from_bytes(raw, cp_isolation=_UNICODE + _CODE_PAGES, use_hints=False, threshold=0, min_confidence=0.2)
        encoding = (found.encoding or "utf_8").removesuffix("_sig")  # that codec would put a mark before each edit
        text = raw.decode(encoding, "surrogateescape").removeprefix(_BOM)
        if "\0" in text or (encoding != "utf_8" and _CONTROL.search(text)):
            raise FileError(path, "is binary, or has NUL bytes; move it out of the way or save it as plain UTF-8")
        text = re.sub("[\udc80-\udcff]", "\ufffd", text) if not found.encoding else text
        return cls(raw, re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text, encoding)

    @classmethod
    def read(cls, path: Path, limit: int) -> "TextFile":
        return cls.decode(read_bytes(path, limit), path)

    def splice(self, edits: Iterable[Edit]) -> bytes:
        """The file with `edits` made and every other byte as it was. New lines take the file's own ending."""
        errors = "surrogateescape"
        original = self.raw.decode(self.encoding, errors)
        bom = _BOM.encode(self.encoding) if original.startswith(_BOM) else b""
        original = original.removeprefix(_BOM)
        newline = found[0] if (found := re.search(r"\r\n|\r|\n", original)) else "\n"
        pieces, char, byte = [bom], 0, len(bom)
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            if edit.start < char:
                raise ValueError("edits overlap")
            kept = byte + len(original[char : edit.start].encode(self.encoding, errors))
            new = re.sub(r"\r?\n", newline, edit.new).encode(self.encoding, "xmlcharrefreplace")
            pieces += [self.raw[byte:kept], new]
            char, byte = edit.end, kept + len(original[edit.start : edit.end].encode(self.encoding, errors))
        return b"".join([*pieces, self.raw[byte:]])


@contextmanager
def naming_failures(path: Path) -> Iterator[None]:
    """Turn the system's errors into a FileError about `path`."""
    try:
        yield
    except OSError as error:
        raise FileError(path, error) from None


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a regular file of at most `limit` bytes. The hook uses this where it can: the decoder is slow to import."""
    with naming_failures(path):
        if not stat.S_ISREG((found := path.stat()).st_mode):  # opening a named pipe would block
            raise FileError(path, "is not a regular file")
        with path.open("rb") as file:
            raw = file.read(min(found.st_size, limit) + 1)  # asking for `limit` allocates that much
            raw += file.read(limit + 1 - len(raw)) if len(raw) > found.st_size else b""
    if len(raw) > limit:
        raise FileError(path, f"is over the limit of {limit // 1024} KB; split it into smaller files")
    return raw


def on_disk(file: Path) -> bytes | None:
    """Read a file. Returns None if there is none."""
    with naming_failures(file), suppress(FileNotFoundError, NotADirectoryError):
        return file.read_bytes()
    return None


def digest(*parts: str | bytes, length: int = 16) -> str:
    """A short, stable name for some content."""
    data = (part if isinstance(part, bytes) else part.encode("utf-8", "surrogatepass") for part in parts)
    return hashlib.sha256(b"\0".join(data)).hexdigest()[:length]


def make_private_folder(folder: Path) -> None:
    """Create `folder` and any missing parents, open to this user alone."""
    if not folder.is_dir():
        if folder.parent != folder:  # else it is a drive that is not there
            make_private_folder(folder.parent)
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise FileError(folder, f"cannot be created ({error.strerror}); set STILLTRUE_HOME elsewhere") from None


def private_opener(path: str | Path, flags: int) -> int:
    """Open a file for `open`, creating it for this user alone. It never waits for a named pipe."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0), 0o600)


def write_private(path: Path, data: bytes) -> None:
    """Write one of our own files atomically, creating its folder if need be."""
    make_private_folder(path.parent)
    write_atomically(path, data)


def write_atomically(
    path: Path, data: bytes, *, new_mode: int = 0o600, last_check: Callable[[], None] = lambda: None
) -> None:
    """Replace `path` so that a reader, or a crash, sees all of the old content or all of the new.

    `last_check` runs when only the rename is left to do, and may raise to call it off.
    """
    path = path.resolve()  # a symlink stays a symlink
    temporary = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                _copy_permissions(path.stat(), temporary)
            else:
                temporary.chmod(new_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(temporary, path, last_check)
        _sync_folder(path.parent)
    except OSError as error:
        raise FileError(path, error) from None
    finally:
        if os.path.lexists(temporary):
            temporary.chmod(0o600)  # Windows deletes no read-only file
            temporary.unlink()


def is_hard_linked(path: Path) -> bool:
    return path.is_file() and path.stat().st_nlink > 1


def write_in_place(path: Path, old: bytes, new: bytes) -> bool:
    """Write a file that has several names, which a rename would part. False if it no longer holds `old`."""
    with naming_failures(path), path.open("r+b") as file:
        if file.read() != old:
            return False
        file.seek(0)
        file.write(new)
        if len(new) < len(old):
            file.truncate()
        file.flush()
        os.fsync(file.fileno())
    return True


def _copy_permissions(status: os.stat_result, path: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away, and only a member may choose its group
            os.chown(path, -1, status.st_gid)
            os.chown(path, status.st_uid, -1)
    path.chmod(stat.S_IMODE(status.st_mode))


def _replace(temporary: Path, path: Path, last_check: Callable[[], None]) -> None:
    """Rename over `path`, retrying on Windows, which refuses while a virus scanner or a hook has the file open."""
    if sys.platform == "win32":
        for pause in _PAUSES:
            last_check()
            with suppress(PermissionError):
                return os.replace(temporary, path)
            time.sleep(pause)
    last_check()
    return os.replace(temporary, path)


def _sync_folder(folder: Path) -> None:
    """Flush a rename to disk where that is possible, which it is not on Windows or on network and WSL mounts."""
    try:
        handle = os.open(folder, os.O_RDONLY)
    except PermissionError:
        return
    try:
        os.fsync(handle)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(handle)


def stamp(status: os.stat_result) -> int:
    """Compute a number that changes when the file does. Python hashes integers alike in every process."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def stamp_of(path: Path) -> int:
    """Stamp the file or link at `path`. Returns 0 if there is none."""
    try:
        return stamp(os.lstat(path))
    except OSError:
        return 0


def is_settled(status: os.stat_result) -> bool:
    """Whether a stamp can be trusted. Within the clock tick of its last edit, a file can change and keep it."""
    now, tick = time.time_ns(), _SECOND // 20 if status.st_ctime_ns % _SECOND else 2 * _SECOND
    return all(abs(now - then) > tick for then in (status.st_mtime_ns, status.st_ctime_ns))
