"""The public Python face. Each stage is imported when it is first used, so that a command pays only for its own."""

from stilltrue.api.opening import open
from stilltrue.api.workspace import Workspace

__all__ = ["Workspace", "open"]
