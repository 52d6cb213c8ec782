"""Wiring stilltrue into agents' settings files, and taking it out again."""
