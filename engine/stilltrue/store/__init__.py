"""Memories as they lie on disk: reading them, finding their stores, and linting them."""
