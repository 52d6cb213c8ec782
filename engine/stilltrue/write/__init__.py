"""New memories and asked-for edits: screened by the barrier, drafted as edits, and applied through `changes`."""
