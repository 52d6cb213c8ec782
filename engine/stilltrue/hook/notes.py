"""What the hook keeps between runs: what it has told each session, and a log of its failures."""

import os
import time
from contextlib import suppress
from pathlib import Path

from stilltrue import diary, settings
from stilltrue.errors import StilltrueError
from stilltrue.files import digest
from stilltrue.hook.protocol import Event

_KEPT_SECONDS = 30 * diary.DAY


class Session:
    """One agent's context. If the host gives it no id, nothing is remembered."""

    def __init__(self, home: Path, event: Event) -> None:
        self._file = home / "sessions" / digest(event.session) if event.session else None

    def told(self) -> set[str]:
        return set(self._file.read_text(errors="replace").split()) if self._file and self._file.exists() else set()

    def remember(self, *keys: str) -> None:
        if self._file:
            diary.append(self._file, list(keys))

    def forget(self) -> None:
        """Also those sessions that have long been idle."""
        if self._file and self._file.parent.is_dir():
            for file in self._file.parent.iterdir():
                with suppress(FileNotFoundError):
                    if file == self._file or time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                        file.unlink()


def log(folder: str, failures: list[str]) -> None:
    try:
        home = settings.load(Path(folder), dotenv=False).home
    except StilltrueError:  # which may be the very failure to record
        from platformdirs import user_state_path

        home = Path(os.environ.get("STILLTRUE_HOME") or user_state_path("stilltrue", appauthor=False)).expanduser()
    diary.log_failures(home, folder, failures)
