"""Keeping a store in order from within: audit, conflicts, tidy, dreams and the log."""
