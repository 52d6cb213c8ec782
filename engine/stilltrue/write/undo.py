"""Taking a write back, and keeping what others have written around it since."""

from stilltrue.changes import asked
from stilltrue.changes.edits import FileEdit
from stilltrue.changes.landing import on_disk
from stilltrue.changes.proposals import Decision
from stilltrue.errors import StilltrueError
from stilltrue.ledger.events.writes import Wrote
from stilltrue.store.memory import Memory
from stilltrue.write.draft import Draft
from stilltrue.write.writer import Writer


def undo(writer: Writer, id: str) -> Decision | None:
    """None if the store had no such write. An undo is a write too, and can itself be undone."""
    if not (event := next((event for event in writer.ledger.read(Wrote) if event.id == id), None)):
        return None
    with writer.drafting() as draft:
        writer.ledger.refresh()
        if any((later.action, later.reason) == ("undo", id) for later in writer.ledger.read(Wrote)):
            raise StilltrueError(f"write {id} was undone already")
        made = asked.edits_of(writer.store, writer.state, id)
        indexes = [edit for edit in made if asked.is_index(edit.path) and len(made) > 1]
        for edit in (edit for edit in made if edit not in indexes):
            _check(writer, edit, id)
            _take_back(draft, edit, id, had_a_pointer=bool(indexes))
        for edit in indexes:  # nobody has touched it since, so it can be just as it was
            if on_disk(writer.store.root / edit.path) == edit.after:
                draft.put(edit.path, edit.before)
        written = writer.apply(draft, event.paths[0], "undo", id)
    reason = f"`stilltrue review undo {written.id}` does it again" if written.id else written.reason
    return Decision(id, writer.store.name, "undone", reason, f"{event.action.capitalize()} {event.paths[0]}")


def _check(writer: Writer, edit: FileEdit, id: str) -> None:
    for memory in (Memory.of(edit.path, raw) for raw in (edit.before, edit.after) if raw):
        if not writer.can_see(memory):
            raise StilltrueError(f"write {id} is of a memory that is not for this audience")
        if ruling := writer.protection(memory):
            raise StilltrueError(ruling.reason)


def _take_back(draft: Draft, made: FileEdit, id: str, *, had_a_pointer: bool) -> None:
    """A file that the write created goes even if it was edited since: history keeps it."""
    now = draft.memory(made.path)
    if made.before is None:
        return draft.remove(now) if now else None
    if made.after is None and not now:
        return (draft.create if had_a_pointer else draft.put)(made.path, made.before)
    if now and now.file.raw == made.before:
        return None
    if not now or not (edit := made.undone().carried_onto(now.file.raw)) or edit.after is None:
        where = f"`stilltrue history {made.path}`"
        raise StilltrueError(f"the words that {id} wrote were edited since; {where} has the old ones")
    return draft.change(now, edit.after)
