"""Checking what memories assert against the evidence."""
