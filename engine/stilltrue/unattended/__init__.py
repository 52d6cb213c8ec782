"""A night that nobody watches: its lock, its pull requests, its report and who is told."""
