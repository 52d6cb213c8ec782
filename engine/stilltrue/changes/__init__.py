"""A proposal, and how it is recorded, applied and undone."""
